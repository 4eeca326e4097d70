package refactor

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// renames has the new key of each block, by its old one.
type renames map[string]string

func (names renames) keyOf(old string) string { return cmp.Or(names[old], old) }

// labelsOf gives a key as the labels of its block.
func labelsOf(key string) []string {
	names := strings.Split(key, ".")
	if names[0] == "module" {
		return names[1:]
	}
	return names[len(names)-2:]
}

// renamedArguments are those that change their name along with the type of the block that has a key.
func (names renames) renamedArguments(key string) map[string]string {
	if names[key] == "" {
		return nil
	}
	return typefacts.RenamedArguments(labelsOf(key)[0], labelsOf(names[key])[0])
}

// renamedReadings are the attributes that a reference must read under another name.
func (names renames) renamedReadings(key string) map[string]string {
	if names[key] == "" {
		return nil
	}
	return typefacts.RenamedReadings(labelsOf(key)[0], labelsOf(names[key])[0])
}

// asStrings keeps the triggers of a null_resource the strings that it made of them.
func asStrings(triggers *hclsyntax.Attribute) (splices []splice) {
	at := spanOf(triggers.Expr.Range())
	object, isObject := triggers.Expr.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		return []splice{{span{at.start, at.start}, "{ for key, value in "}, {span{at.end, at.end}, " : key => tostring(value) }"}}
	}
	for _, item := range object.Items {
		if literal, isLiteral := item.ValueExpr.(*hclsyntax.LiteralValueExpr); isLiteral {
			text, _ := convert.Convert(literal.Val, cty.String) // It is a number, a boolean or null.
			splices = append(splices, splice{spanOf(literal.SrcRange), textOrNull(text)})
		}
	}
	return splices
}

func textOrNull(text cty.Value) string {
	if text.IsNull() {
		return "tostring(null)"
	}
	return tfconfig.Quote(text.AsString())
}

// header gives a block its new labels, and its arguments their new names.
func (names renames) header(b *block) (splices []splice) {
	if names[b.key] == "" {
		return nil
	}
	for i, label := range labelsOf(names[b.key]) {
		if label != b.syntax.Labels[i] {
			splices = append(splices, splice{spanOf(b.syntax.LabelRanges[i]), tfconfig.Quote(label)})
		}
	}
	for old, name := range names.renamedArguments(b.key) {
		if argument := b.argument(old); argument != nil {
			splices = append(splices, splice{spanOf(argument.NameRange), name})
			if b.syntax.Labels[0] == "null_resource" {
				splices = append(splices, asStrings(argument)...)
			}
		}
		for _, ignored := range ignoredBy(b.syntax) {
			if ignored.RootName() == old {
				splices = append(splices, splice{spanOf(ignored[0].SourceRange()), name})
			}
		}
	}
	for _, r := range b.references {
		if name := names.renamedReadings(b.key)[strings.TrimPrefix(r.key, "self.")]; name != "" {
			splices = append(splices, splice{r.at, "self." + name})
		}
	}
	return splices
}

func ignoredBy(resource *hclsyntax.Block) []hcl.Traversal {
	for _, nested := range resource.Body.Blocks {
		if ignored := nested.Body.Attributes["ignore_changes"]; nested.Type == "lifecycle" && ignored != nil {
			return ignored.Expr.Variables()
		}
	}
	return nil
}

// follow makes a reference name its block by the new key.
func (names renames) follow(r *reference) []splice {
	if names.keyOf(r.key) == r.key {
		return nil
	}
	key := names[r.key]
	if strings.HasPrefix(r.owner.file.text(r.at), "resource.") {
		key = "resource." + key
	}
	splices := []splice{{r.at, key}}
	renamed := names.renamedReadings(r.key)
	if name := renamed[r.attribute]; name != "" {
		splices = append(splices, splice{span{r.attributeAt.end - len(r.attribute), r.attributeAt.end}, name})
	} else if len(r.steps) > 0 && renamed[nameOf(r.steps[0])] != "" {
		splices = append(splices, splice{spanOf(r.steps[0].SourceRange()), "." + renamed[nameOf(r.steps[0])]})
	}
	return splices
}

// rename gives blocks of the module new keys, and has its expressions and its tests follow.
func (m *module) rename(names renames) error {
	tests, err := m.testBlocks()
	if err != nil {
		return err
	}
	for _, b := range slices.Concat(m.blocks, tests) {
		b.file.splices = append(b.file.splices, names.header(b)...)
		for _, r := range b.references {
			b.file.splices = append(b.file.splices, names.follow(r)...)
		}
	}
	return nil
}

// testBlocks reads the files of `terraform test`, without the runs that test another module.
func (m *module) testBlocks() (blocks []*block, err error) {
	for _, pattern := range []string{"*.t*test.hcl", "tests/*.t*test.hcl"} {
		names, _ := fs.Glob(os.DirFS(m.dir), pattern) // The patterns are sound.
		for _, name := range names {
			f, err := m.open(filepath.FromSlash(name))
			if err != nil {
				return nil, err
			}
			for _, syntax := range f.body.Blocks {
				b := &block{file: f, syntax: syntax}
				if !slices.ContainsFunc(syntax.Body.Blocks, func(nested *hclsyntax.Block) bool { return nested.Type == "module" }) {
					b.readReferences()
					blocks = append(blocks, b)
				}
			}
		}
	}
	return blocks, nil
}

// redirect makes a module's import blocks, and with moves its moved blocks, lead to the new addresses.
// addresses has them by the old ones, without keys and relative to the module.
func (m *module) redirect(addresses map[string]string, moves bool) {
	for _, b := range m.blocks {
		if b.syntax.Type != "import" && (b.syntax.Type != "moved" || !moves) {
			continue
		}
		target, splices := b.redirected(addresses)
		from := b.argument("from")
		if len(splices) > 0 && from != nil && b.file.spliced(target, splices) == b.file.text(spanOf(from.Expr.Range())) {
			b.file.removeBlock(b.syntax) // The move has been taken back.
			continue
		}
		b.file.splices = append(b.file.splices, splices...)
	}
}

// redirected returns where the block's "to" stands, and the splices that take it to a new address.
func (b *block) redirected(addresses map[string]string) (span, []splice) {
	to := b.argument("to")
	if to == nil || len(to.Expr.Variables()) == 0 {
		return span{}, nil
	}
	var steps []hcl.Traverser
	var path []string
	for _, step := range to.Expr.Variables()[0] {
		if nameOf(step) == "" {
			continue
		}
		steps = append(steps, step)
		path = append(path, nameOf(step))
		address := addresses[strings.Join(path, ".")]
		if address == "" {
			continue
		}
		// What the two addresses begin with stays, and with it the keys of its modules.
		names := strings.Split(address, ".")
		for len(steps) > 1 && len(names) > 1 && nameOf(steps[0]) == names[0] {
			steps = steps[1:]
			names = names[1:]
		}
		start := steps[0].SourceRange().End.Byte - len(nameOf(steps[0]))
		return spanOf(to.Expr.Range()), []splice{{span{start, step.SourceRange().End.Byte}, strings.Join(names, ".")}}
	}
	return span{}, nil
}
