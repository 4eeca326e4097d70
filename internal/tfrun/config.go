package tfrun

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

func syntaxExt(name string) string { return filepath.Ext(strings.TrimSuffix(name, ".json")) }

func isTofuFile(name string) bool { return syntaxExt(name) == ".tofu" }

func isVarFile(name string) bool { return syntaxExt(name) == ".tfvars" }

func isConfigFile(name string) bool {
	return (syntaxExt(name) == ".tf" || isTofuFile(name)) && !strings.HasPrefix(name, ".") && filepath.Base(name) == name
}

func isOverrideFile(name string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".json"), syntaxExt(name))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// readModule returns a directory's configuration files and terraform.tfvars.
func readModule(dir string) (map[string][]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, e := range entries {
		name := e.Name()
		if e.IsDir() || !isConfigFile(name) && strings.TrimSuffix(name, ".json") != "terraform.tfvars" {
			continue
		}
		if files[name], err = os.ReadFile(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// parseBody returns as much of a file as parses; Terraform reports the rest.
func parseBody(name string, src []byte) (body hcl.Body, ok bool) {
	var file *hcl.File
	var diags hcl.Diagnostics
	if strings.HasSuffix(name, ".json") {
		file, diags = hcljson.Parse(src, name)
	} else {
		file, diags = hclsyntax.ParseConfig(src, name, hcl.InitialPos)
	}
	return file.Body, !diags.HasErrors()
}

type variable struct {
	structured bool // a value given as text is HCL, not a plain string
}

// outline is the little that a scratch copy must know about a module.
type outline struct {
	variables   map[string]variable
	localCalls  []string
	readsStates bool
	broken      bool
}

var outlineSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
}}

func outlineOf(files map[string][]byte, binary Binary) outline {
	o := outline{variables: map[string]variable{}}
	for _, name := range loadOrder(files, binary.OpenTofu) {
		o.readsStates = o.readsStates || bytes.Contains(files[name], []byte("terraform_remote_state"))
		body, ok := parseBody(name, files[name])
		o.broken = o.broken || !ok
		content, _, _ := body.PartialContent(outlineSchema)
		for _, block := range content.Blocks {
			if block.Type == "variable" {
				o.declare(block, binary.Legacy())
			} else if source := stringOf(argument(block, "source")); strings.HasPrefix(source, ".") {
				o.localCalls = append(o.localCalls, source)
			}
		}
	}
	return o
}

func (o *outline) declare(block *hcl.Block, legacy bool) {
	v := o.variables[block.Labels[0]]
	if typ := argument(block, "type"); typ != nil {
		keyword := cmp.Or(hcl.ExprAsKeyword(typ), stringOf(typ))
		v.structured = keyword != "string" && keyword != "number" && keyword != "bool"
	} else if fallback := argument(block, "default"); fallback != nil && legacy {
		value, _ := fallback.Value(nil)
		v.structured = value.Type().IsTupleType() || value.Type().IsObjectType()
	}
	o.variables[block.Labels[0]] = v
}

// loadOrder names the files that the tool reads, overrides last.
func loadOrder(files map[string][]byte, tofu bool) []string {
	var primary, overrides []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch {
		case files[name] == nil || !isConfigFile(name):
		case isTofuFile(name) && !tofu:
		case tofu && !isTofuFile(name) && files[tofuTwin(name)] != nil:
		case isOverrideFile(name):
			overrides = append(overrides, name)
		default:
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...)
}

func tofuTwin(name string) string {
	i := strings.LastIndex(name, ".tf")
	return name[:i] + ".tofu" + name[i+len(".tf"):]
}

func argument(block *hcl.Block, name string) hcl.Expression {
	content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	if attr := content.Attributes[name]; attr != nil {
		return attr.Expr
	}
	return nil
}

func stringOf(expr hcl.Expression) string {
	if expr == nil {
		return ""
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.IsNull() || !value.IsKnown() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}
