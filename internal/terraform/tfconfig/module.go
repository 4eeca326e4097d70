package tfconfig

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Module is the outline of one module's files.
type Module struct {
	Dir       string               // absolute
	Resources map[string]*Resource // managed resources, by TYPE.NAME
	Variables map[string]bool
	// SensitiveVariables are those whose block says so.
	SensitiveVariables []string
	Imports            []Import
	// ComputedImports means that an import block, left out of Imports, has a target that is no constant.
	ComputedImports bool
	// UsesPlanTime means that a file mentions plantimestamp, which gives each plan another known value.
	UsesPlanTime bool

	calls     map[string]*moduleCall
	providers map[ProviderRef]bool // provider blocks; true unless the block is an empty proxy
	sources   map[string]string    // required_providers, by local name
	// dataProviders has the provider of each data block, by TYPE.NAME.
	dataProviders map[string]ProviderRef
	parent        *Module
	call          *moduleCall
	path          []string
}

// Calls lists the names of the module's module blocks.
func (m *Module) Calls() []string { return slices.Sorted(maps.Keys(m.calls)) }

// HasCall reports whether the module has a module block of this name.
func (m *Module) HasCall(name string) bool { return m.calls[name] != nil }

// Resource is the outline of a resource block.
type Resource struct {
	File           string // absolute
	Line           int
	Overrides      []string // the names of the override files that change it
	Count, ForEach bool
	Provider       ProviderRef // its provider argument, or the type's default
	Ignored        []string    // the arguments that ignore_changes covers, even in part, or IgnoreAll
}

// IgnoreAll is the keyword by which ignore_changes covers every argument.
const IgnoreAll = "all"

// JSON reports whether the block is written in Terraform's JSON syntax.
func (r *Resource) JSON() bool { return strings.HasSuffix(r.File, ".json") }

// Import is an import block whose target is a constant address.
type Import struct {
	To       string
	ID       string // "" unless it is a constant
	File     string
	Provider string // "" unless it names one
}

type moduleCall struct {
	source    string
	repeated  bool
	providers map[ProviderRef]ProviderRef // the child's name to the parent's
	module    *Module
}

func (c *moduleCall) local() bool {
	return tffile.IsLocalSource(c.source)
}

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "terraform"},
	{Type: "import"},
}}

func loadModule(dir string, openTofu bool) (*Module, error) {
	names, err := configFiles(dir, openTofu)
	if err != nil {
		return nil, err
	}
	m := &Module{
		Dir: dir, Resources: map[string]*Resource{}, Variables: map[string]bool{},
		calls: map[string]*moduleCall{}, providers: map[ProviderRef]bool{}, sources: map[string]string{},
		dataProviders: map[string]ProviderRef{},
	}
	for _, name := range names {
		if err := m.readFile(filepath.Join(dir, name)); err != nil {
			return nil, fmt.Errorf("reading the configuration: %w", err)
		}
	}
	return m, nil
}

// configFiles lists a module's files in the order Terraform merges them: override files last.
func configFiles(dir string, openTofu bool) ([]string, error) {
	names, err := tffile.List(dir)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	return tffile.LoadOrder(names, openTofu), nil
}

func (m *Module) readFile(path string) error {
	src, err := tffile.Read(path)
	if err != nil {
		return err
	}
	file, diags := tffile.Parse(path, src)
	if diags.HasErrors() {
		return diags
	}
	m.UsesPlanTime = m.UsesPlanTime || bytes.Contains(src, []byte("plantimestamp"))
	content, _, diags := file.Body.PartialContent(fileSchema)
	if diags.HasErrors() {
		return diags
	}
	for _, block := range content.Blocks {
		m.readBlock(block)
	}
	return nil
}

func (m *Module) readBlock(block *hcl.Block) {
	args := arguments(block.Body)
	switch block.Type {
	case "resource":
		m.readResource(block, args)
	case "data":
		m.readData(block, args)
	case "module":
		m.readCall(block.Labels[0], args)
	case "provider":
		m.readProvider(block, args)
	case "variable":
		m.Variables[block.Labels[0]] = true
		if args["sensitive"] != nil || args["ephemeral"] != nil {
			m.SensitiveVariables = append(m.SensitiveVariables, block.Labels[0])
		}
	case "terraform":
		m.readRequirements(block)
	case "import":
		if to := args["to"]; to != nil {
			if traversal, diags := hcl.AbsTraversalForExpr(to.Expr); !diags.HasErrors() {
				m.Imports = append(m.Imports, Import{traversalText(traversal), constant(args["id"]), block.DefRange.Filename, addressIn(args["provider"])})
			} else {
				m.ComputedImports = true
			}
		}
	}
}

func (m *Module) readResource(block *hcl.Block, args hcl.Attributes) {
	key := block.Labels[0] + "." + block.Labels[1]
	r := m.Resources[key]
	if r == nil {
		r = &Resource{File: block.DefRange.Filename, Line: block.DefRange.Start.Line, Provider: DefaultProvider(block.Labels[0])}
		m.Resources[key] = r
	} else if name := filepath.Base(block.DefRange.Filename); tffile.IsOverride(name) {
		r.Overrides = append(r.Overrides, name)
	}
	r.Count = r.Count || args["count"] != nil
	r.ForEach = r.ForEach || args["for_each"] != nil
	if provider := args["provider"]; provider != nil {
		r.Provider = providerRef(provider.Expr)
	}
	r.Ignored = append(r.Ignored, ignoredArguments(block.Body)...)
}

func (m *Module) readData(block *hcl.Block, args hcl.Attributes) {
	key := block.Labels[0] + "." + block.Labels[1]
	if provider := args["provider"]; provider != nil {
		m.dataProviders[key] = providerRef(provider.Expr)
	} else if _, isOverride := m.dataProviders[key]; !isOverride {
		m.dataProviders[key] = DefaultProvider(block.Labels[0])
	}
}

var lifecycleSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "lifecycle"}}}

func ignoredArguments(resource hcl.Body) (names []string) {
	content, _, _ := resource.PartialContent(lifecycleSchema)
	for _, lifecycle := range content.Blocks {
		ignore := arguments(lifecycle.Body)["ignore_changes"]
		if ignore == nil {
			continue
		}
		entries, diags := hcl.ExprList(ignore.Expr)
		if diags.HasErrors() {
			return []string{IgnoreAll}
		}
		for _, entry := range entries {
			traversal, diags := hcl.AbsTraversalForExpr(entry)
			if diags.HasErrors() { // Terraform still takes a path in quotes.
				traversal, diags = hclsyntax.ParseTraversalAbs([]byte(tffile.Text(entry)), "", hcl.InitialPos)
			}
			if diags.HasErrors() {
				return []string{IgnoreAll}
			}
			names = append(names, traversal.RootName())
		}
	}
	return names
}

func (m *Module) readCall(name string, args hcl.Attributes) {
	call := m.calls[name]
	if call == nil {
		call = &moduleCall{}
		m.calls[name] = call
	}
	if source := constant(args["source"]); source != "" {
		call.source = source
	}
	call.repeated = call.repeated || args["count"] != nil || args["for_each"] != nil
	if providers := args["providers"]; providers != nil {
		call.providers = map[ProviderRef]ProviderRef{}
		pairs, _ := hcl.ExprMap(providers.Expr)
		for _, pair := range pairs {
			call.providers[providerRef(pair.Key)] = providerRef(pair.Value)
		}
	}
}

// arguments returns a body's arguments. Its complaint about nested blocks is of no interest here.
func arguments(body hcl.Body) hcl.Attributes {
	attrs, _ := body.JustAttributes()
	return attrs
}

func constant(attr *hcl.Attribute) string {
	if attr == nil {
		return ""
	}
	return tffile.Text(attr.Expr)
}

func traversalText(traversal hcl.Traversal) string {
	var text strings.Builder
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			text.WriteString(step.Name)
		case hcl.TraverseAttr:
			text.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				text.WriteString("[" + Quote(step.Key.AsString()) + "]")
			} else if step.Key.Type() == cty.Number {
				text.WriteString("[" + step.Key.AsBigFloat().Text('f', -1) + "]")
			}
		}
	}
	return text.String()
}
