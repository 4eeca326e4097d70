package engine

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/files"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/report"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// variable stands for a secret in a generated block.
type variable struct {
	name  string
	path  value.Path
	value any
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
		return name
	}
	return b.relative(filepath.Join(o.module.Dir, name))
}

// providerArgument is what a block at addr must say to get the object's provider, or "" for nothing.
func (o *object) providerArgument(at statefile.Addr) string {
	ref := o.ref
	if at != o.addr {
		ref = o.provider.Ref
	}
	if ref == hcledit.DefaultProvider(at.Type) {
		return ""
	}
	return ref.String()
}

// header is the object's block at an address, with only its meta-arguments.
func (o *object) header(at statefile.Addr) hcledit.Block {
	block := hcledit.Block{Type: "resource", Labels: []string{at.Type, at.Name}}
	if provider := o.providerArgument(at); provider != "" {
		block.Meta = append(block.Meta, hcledit.Attr{Name: "provider", Value: hcledit.Expr(provider)})
	}
	if key, keyed := at.Key.Text(); keyed {
		block.Meta = append(block.Meta, hcledit.Attr{Name: "for_each", Value: hcledit.Expr("toset([" + hcledit.Quote(key) + "])")})
	} else if _, counted := at.Key.Int(); counted {
		block.Meta = append(block.Meta, hcledit.Attr{Name: "count", Value: json.Number("1")})
	}
	return block
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// render writes the object's block at an address, after a variable for each of its secrets.
func (o *object) render(at statefile.Addr, taken func(string) bool) []byte {
	o.variables = nil
	body := o.draft.Block(func(path value.Path, v any) (hcledit.Expr, bool) {
		if !o.secrets.holds(path, v) {
			return "", false
		}
		stem := strings.Trim(notInName.ReplaceAllString(strings.ToLower(o.addr.Name+"_"+path.String()), "_"), "_")
		name := stem
		for n := 2; taken(name); n++ {
			name = fmt.Sprintf("%s_%d", stem, n)
		}
		o.variables = append(o.variables, variable{name, path, v})
		return hcledit.Expr("var." + name), true
	})
	var blocks []hcledit.Block
	for _, v := range o.variables {
		attrs := []hcledit.Attr{{Name: "description", Value: fmt.Sprintf("%s of %s", v.path, resourceKey(o.addr))}, {Name: "sensitive", Value: true}}
		if _, isText := v.value.(string); isText {
			attrs = append(attrs, hcledit.Attr{Name: "type", Value: hcledit.Expr("string")})
		}
		blocks = append(blocks, hcledit.Block{Type: "variable", Labels: []string{v.name}, Attrs: attrs})
	}
	block := o.header(at)
	block.Attrs, block.Blocks = body.Attrs, body.Blocks
	return hcledit.Render(append(blocks, block)...)
}

// claimer returns a function that reports whether a variable's name is taken, and takes it if not.
func claimer(declared map[string]bool) func(string) bool {
	claimed := map[string]bool{}
	return func(name string) bool {
		taken := declared[name] || claimed[name]
		claimed[name] = true
		return taken
	}
}

// generatedFiles renders the drafts of the objects still in play.
func (b *batch) generatedFiles() (*files.Set, error) {
	set, taken := &files.Set{Dir: b.dir}, claimer(b.config.Root.Variables)
	var values hcledit.Block
	for _, o := range b.where((*object).generated) {
		text := o.render(o.at, taken)
		o.report.Block = string(text)
		if err := set.Append(b.draftFile(o, b.File), text); err != nil {
			return nil, err
		}
		for _, v := range o.variables {
			values.Attrs = append(values.Attrs, hcledit.Attr{Name: v.name, Value: v.value})
		}
	}
	if len(values.Attrs) == 0 {
		return set, nil
	}
	return set, set.AppendSecrets(hcledit.Render(values))
}

// keepSecretsAtRoot hands back a child module's block that needs a variable:
// passing one down would mean rewriting the user's module call.
func (o *object) keepSecretsAtRoot() error {
	if len(moduleNames(o.at)) == 0 {
		return nil
	}
	if o.render(o.at, claimer(nil)); len(o.variables) == 0 {
		return nil
	}
	return o.handBackBecause("it holds a secret, which has to be passed in through the module's call")
}

func (o *object) reportDraft() {
	if o.handBack != "" {
		o.report.Block = string(o.render(o.addr, claimer(o.module.Variables)))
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
		}
		o.correct("variable", v.path, reason)
	}
}
