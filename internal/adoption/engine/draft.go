package engine

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/naming"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// variable stands for a secret in a generated block.
type variable struct {
	name  string
	path  statefile.Path
	value any
	unset bool // no file holds the value
}

// placeDraft decides where a block that has yet to be generated can be planned.
func (b *batch) placeDraft(o *object) error {
	if index, counted := o.addr.Key.Int(); counted && index > 0 {
		return fmt.Errorf("%w: a generated block with count = %d would also create the instances before this one", report.ErrNeedsBlock, index+1)
	}
	if reason := b.config.Shared(o.module); reason != "" {
		return o.handBackBecause(reason)
	}
	return nil
}

// handBackBecause moves the object to the root module, where its block can be
// perfected for the user to place.
func (o *object) handBackBecause(reason string) error {
	if len(o.provider.Module) > 0 {
		return fmt.Errorf("%w: %s", report.ErrNeedsBlock, reason)
	}
	o.handBack, o.at = reason, rootAddr(o.addr.Type, o.scratchName())
	return nil
}

// draftFile is the path of the named file in the module where the object is planned.
func (b *batch) draftFile(o *object, name string) string {
	if o.handBack != "" {
		return b.config.Destination(b.config.Root, name)
	}
	return b.relative(filepath.Join(o.module.Dir, b.config.Destination(o.module, name)))
}

// providerArgument is what a block at addr must say to get the object's provider, or "" for nothing.
func (o *object) providerArgument(at statefile.Addr) string {
	ref := o.ref
	if at.Module != o.addr.Module {
		ref = o.provider.Ref
	}
	if ref == tfconfig.DefaultProvider(at.Type) {
		return ""
	}
	return ref.String()
}

// header is the object's block at an address, with only its meta-arguments.
func (o *object) header(at statefile.Addr) tfconfig.Block {
	block := tfconfig.Block{Type: "resource", Labels: []string{at.Type, at.Name}}
	if provider := o.providerArgument(at); provider != "" {
		block.Meta = append(block.Meta, tfconfig.Attr{Name: "provider", Value: tfconfig.Expr(provider)})
	}
	if key, keyed := at.Key.Text(); keyed {
		block.Meta = append(block.Meta, tfconfig.Attr{Name: "for_each", Value: tfconfig.Expr("toset([" + tfconfig.Quote(key) + "])")})
	} else if _, counted := at.Key.Int(); counted {
		block.Meta = append(block.Meta, tfconfig.Attr{Name: "count", Value: json.Number("1")})
	}
	return block
}

// body is the object's block without its header. It notes a variable for each secret. The scope may be nil.
func (o *object) body(names *naming.Pool, in *scope) tfconfig.Block {
	o.variables = nil
	substitute := o.substitute(in)
	key, _ := o.addr.Key.Text()
	return o.draft.BlockWith(func(path statefile.Path, v any) (tfconfig.Expr, bool) {
		if !o.secrets.holds(path, v) {
			return substitute(path, v)
		}
		name := names.Claim(naming.Identifier(o.addr.Name + "_" + key + "_" + path.String()))
		o.variables = append(o.variables, variable{name: name, path: path, value: v})
		return tfconfig.Expr("var." + name), true
	}, o.asBlocks)
}

// declarations are those of the variables in the last body.
func (o *object) declarations() []byte {
	var blocks []tfconfig.Block
	for _, v := range o.variables {
		attrs := []tfconfig.Attr{{Name: "description", Value: fmt.Sprintf("%s of %s", v.path, resourceKey(o.addr))}}
		if _, isText := v.value.(string); isText {
			attrs = append(attrs, tfconfig.Attr{Name: "type", Value: tfconfig.Expr("string")})
		}
		attrs = append(attrs, tfconfig.Attr{Name: "sensitive", Value: true})
		blocks = append(blocks, tfconfig.Block{Type: "variable", Labels: []string{v.name}, Attrs: attrs})
	}
	return tfconfig.Render(blocks...)
}

// render writes a variable for each of the object's secrets, and its block at an address. The scope may be nil.
func (o *object) render(at statefile.Addr, names *naming.Pool, in *scope) (declarations, resource []byte) {
	body := o.body(names, in)
	block := o.header(at)
	block.Attrs = body.Attrs
	block.Blocks = body.Blocks
	return o.declarations(), tfconfig.Render(block)
}

func variableNames(module *tfconfig.Module) *naming.Pool {
	return naming.NewPool(func(name string) bool { return module.Variables[name] })
}

// keepSecretsAtRoot hands back a child module's block that needs a variable:
// passing one down would mean rewriting the user's module call.
func (o *object) keepSecretsAtRoot() error {
	if len(moduleNames(o.at)) == 0 {
		return nil
	}
	o.render(o.at, variableNames(o.module), nil)
	if len(o.variables) == 0 {
		return nil
	}
	return o.handBackBecause("it holds a secret, which has to be passed in through the module's call")
}

func (o *object) reportDraft() {
	if o.handBack != "" {
		o.report.Block = string(tfconfig.Append(o.render(o.addr, variableNames(o.module), nil)))
	}
	for _, note := range o.draft.Ignored() {
		o.retract("configuration", note.Path)
		o.correct("ignore_changes", note.Path, note.Reason)
	}
	for _, path := range o.draft.Placeholders() {
		o.correct("placeholder", path, "set the real value before the object is ever created again")
	}
	for _, v := range o.variables {
		reason := fmt.Sprintf("a secret, so it is var.%s, whose value is in %s", v.name, files.Secrets)
		if o.handBack != "" {
			reason = fmt.Sprintf("a secret, so it is var.%s, which needs the real value", v.name)
		} else if v.unset {
			reason = fmt.Sprintf("a secret, so it is var.%s, which is left unset", v.name)
			o.report.Warnings = append(o.report.Warnings, fmt.Sprintf(
				"var.%s needs a value: set TF_VAR_%[1]s to the real %s before you plan, since any other value would overwrite it", v.name, v.path))
		}
		o.correct("variable", v.path, reason)
	}
}
