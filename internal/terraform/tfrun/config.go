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
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// readModule returns a directory's configuration files, and the variables files that load themselves.
func readModule(dir string) (map[string][]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, e := range entries {
		name := e.Name()
		if e.IsDir() || (!tffile.IsConfig(name) && !loadsItself(name)) {
			continue
		}
		if files[name], err = tffile.Read(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// parseBody returns as much of a file as parses; Terraform reports the rest.
func parseBody(name string, src []byte) (body hcl.Body, ok bool) {
	file, diags := tffile.Parse(name, src)
	return file.Body, !diags.HasErrors()
}

type variable struct {
	structured bool // a value given as text is HCL, not a plain string
}

// outline is the little that a scratch copy must know about a module.
type outline struct {
	variables     map[string]variable
	localCalls    []string
	importTargets []string
	readsStates   bool
	broken        bool
}

var outlineSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "import"},
}}

func outlineOf(files map[string][]byte, binary Binary) outline {
	o := outline{variables: map[string]variable{}}
	for _, name := range loadOrder(files, binary.OpenTofu) {
		o.readsStates = o.readsStates || bytes.Contains(files[name], []byte("terraform_remote_state"))
		body, ok := parseBody(name, files[name])
		o.broken = o.broken || !ok
		content, _, _ := body.PartialContent(outlineSchema)
		for _, block := range content.Blocks {
			switch block.Type {
			case "variable":
				o.declare(block, binary.Legacy())
			case "module":
				if source := stringOf(argument(block, "source")); strings.HasPrefix(source, ".") {
					o.localCalls = append(o.localCalls, source)
				}
			case "import":
				if to := argument(block, "to"); to != nil {
					o.importTargets = append(o.importTargets, string(to.Range().SliceBytes(files[name])))
				}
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

// loadOrder names the files that the tool reads. A nil file is one that an Input deletes.
func loadOrder(files map[string][]byte, tofu bool) []string {
	return tffile.LoadOrder(slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return files[name] == nil }), tofu)
}

func blocksIn(body hcl.Body, blockType string, labels ...string) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: labels}}})
	return content.Blocks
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
