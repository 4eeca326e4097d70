package locate

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// block is a root module's backend, cloud or state_store block.
type block struct {
	file        string
	backendType string
	config      settings // of a local backend only
	hash        string   // as init would record it
	// constants are the arguments of a remote backend.
	constants map[string]cty.Value
	// computed means that an argument needs a variable, a local or a function.
	computed bool
	// variable names the arguments that are no constants.
	variable []string
	// doubt says why the block is not fully known, or is "".
	doubt string
}

// configuration is what a directory's files say about its backend.
type configuration struct {
	files int
	// The block that each tool sees, or nil. They differ only through .tofu files.
	terraform, tofu *block
}

var mentionsBlock = lazy.Regexp(`(?m)(^|\{)\s*((backend|state_store)\s+"?\w+"?|cloud)\s*\{|"(backend|cloud|state_store)"\s*:\s*[{\[]`)

func readConfig(dir string) (configuration, error) {
	names, err := tffile.List(dir)
	if err != nil {
		return configuration{}, err
	}
	files := map[string][]byte{}
	for _, name := range names {
		if files[name], err = tffile.Read(filepath.Join(dir, name)); err != nil {
			return configuration{}, err
		}
	}
	return configOf(files), nil
}

func configOf(files map[string][]byte) configuration {
	names := slices.Collect(maps.Keys(files))
	blocks := map[string]*block{}
	for name, src := range files {
		blocks[name] = findBlock(name, src)
	}
	seenBy := func(openTofu bool) (seen *block) {
		for _, name := range tffile.LoadOrder(names, openTofu) {
			if found := blocks[name]; found != nil {
				seen = supersede(seen, found, tffile.IsOverride(name))
			}
		}
		return seen
	}
	return configuration{files: len(names), terraform: seenBy(false), tofu: seenBy(true)}
}

// supersede lets a block in an override file replace the earlier one, as a whole.
func supersede(earlier, later *block, override bool) *block {
	if earlier == nil || override {
		return later
	}
	return &block{file: later.file, doubt: "both " + earlier.file + " and " + later.file + " configure a backend"}
}

var (
	fileSchema      = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "terraform"}}}
	terraformSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "backend", LabelNames: []string{"type"}},
		{Type: "state_store", LabelNames: []string{"type"}},
		{Type: "cloud"},
	}}
	localSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "path"}, {Name: "workspace_dir"}}}
)

// findBlock tolerates errors in the rest of the file: a broken configuration must
// not keep anyone from their state.
func findBlock(name string, src []byte) *block {
	// Dropping zero bytes makes UTF-16, which Terraform rejects, searchable.
	text := bytes.ReplaceAll(src, []byte{0}, nil)
	if !bytes.Contains(text, []byte("terraform")) {
		return nil
	}
	file, diags := tffile.Parse(name, src)
	content, _, _ := file.Body.PartialContent(fileSchema)
	var found *block
	for _, terraform := range content.Blocks {
		inner, _, _ := terraform.Body.PartialContent(terraformSchema)
		for _, b := range inner.Blocks {
			found = supersede(found, readBlock(name, b), false)
			if damaged(b, diags) {
				found.doubt = name + " has a syntax error in its backend block"
				found.computed = false
			}
		}
	}
	if found == nil && diags.HasErrors() && mentionsBlock().Match(text) {
		return &block{file: name, doubt: name + " does not parse, and seems to configure a backend"}
	}
	return found
}

func damaged(b *hcl.Block, diags hcl.Diagnostics) bool {
	body, ok := b.Body.(*hclsyntax.Body)
	return slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool {
		return !ok || d.Subject == nil || d.Subject.Overlaps(hcl.RangeOver(b.DefRange, body.SrcRange))
	})
}

func readBlock(file string, source *hcl.Block) *block {
	b := &block{file: file, backendType: source.Type, config: settings{}}
	if len(source.Labels) > 0 {
		b.backendType = source.Labels[0]
	}
	if b.backendType != localType {
		b.constants, b.computed = arguments(source.Body)
		b.variable = variableArguments(source.Body)
		return b
	}
	content, _, _ := source.Body.PartialContent(localSchema)
	values := map[string]cty.Value{}
	for _, key := range localSchema.Attributes {
		values[key.Name] = cty.NullVal(cty.String)
		attr := content.Attributes[key.Name]
		if attr == nil {
			continue
		}
		value, diags := attr.Expr.Value(&hcl.EvalContext{})
		value, err := convert.Convert(value, cty.String)
		if diags.HasErrors() || err != nil || !value.IsKnown() {
			b.doubt = "the backend's " + key.Name + " in " + file + " is not a constant"
			b.computed = true
		} else if !value.IsNull() {
			values[key.Name] = value
			b.config[key.Name], _ = json.Marshal(value.AsString())
		}
	}
	b.hash = strconv.Itoa(cty.TupleVal([]cty.Value{cty.StringVal(localType), cty.ObjectVal(values)}).Hash())
	return b
}

func variableArguments(body hcl.Body) (names []string) {
	attributes, _ := body.JustAttributes() // Nested blocks are complained of, and skipped.
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if len(attributes[name].Expr.Variables()) > 0 {
			names = append(names, name)
		}
	}
	return names
}
