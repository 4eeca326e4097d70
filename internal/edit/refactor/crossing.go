package refactor

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// crossing takes blocks from one module to another.
type crossing struct {
	from, to *module
	names    renames
	// travels has the blocks that are written into to. leaves has those of them that are deleted in from.
	travels, leaves map[*block]bool
	// present has those that travel, and that to has already.
	present map[*block]bool
	paths   rebasing
	// edits are more splices for the travelling copy of a block.
	edits map[*block][]splice
	// gains are more arguments for it.
	gains map[*block][]string
}

// passer lets an expression read a block of the other module. It returns the splices for the reference.
type passer func(r *reference, target *block) []splice

func newCrossing(from, to *module, names renames) (*crossing, error) {
	if err := checkBlocks(from, to, names); err != nil {
		return nil, err
	}
	for key := range names {
		if names.renamedReadings(key) != nil {
			return nil, fmt.Errorf("%s changes its attributes along with its type. Change the type first, and then move it", key)
		}
	}
	c := &crossing{
		from: from, to: to, names: names,
		travels: map[*block]bool{}, leaves: map[*block]bool{}, present: map[*block]bool{},
		edits: map[*block][]splice{}, gains: map[*block][]string{},
	}
	for key, newKey := range names {
		c.travels[from.first(key)] = true
		c.leaves[from.first(key)] = true
		to.taken[newKey] = true
	}
	return c, nil
}

// readsBehind lists the references from what travels to what does not.
func (c *crossing) readsBehind() []*reference {
	return c.referencesWhere(func(owner, target *block) bool { return c.travels[owner] && !c.present[owner] && !c.travels[target] })
}

// readsAhead lists the references from what stays to what leaves.
func (c *crossing) readsAhead() []*reference {
	return c.referencesWhere(func(owner, target *block) bool { return !c.leaves[owner] && c.leaves[target] })
}

func (c *crossing) referencesWhere(crosses func(owner, target *block) bool) (found []*reference) {
	for _, b := range c.from.blocks {
		for _, r := range b.references {
			if target := c.from.first(r.key); target != nil && crosses(b, target) {
				found = append(found, r)
			}
		}
	}
	return found
}

// carry moves the blocks. behind passes a value to the destination, and ahead one from it.
func (c *crossing) carry(behind, ahead passer) error {
	var errs []error
	for _, r := range slices.Concat(c.readsBehind(), c.readsAhead()) {
		if r.argument == "replace_triggered_by" || strings.HasPrefix(r.key, "action.") {
			errs = append(errs, fmt.Errorf("%s in %s, which cannot name a block of another module; move the two together", r, r.argument))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	for _, r := range c.readsBehind() {
		c.edits[r.owner] = append(c.edits[r.owner], behind(r, c.from.first(r.key))...)
	}
	for _, r := range c.readsAhead() {
		r.owner.file.splices = append(r.owner.file.splices, ahead(r, c.from.first(r.key))...)
	}
	locals := map[*hclsyntax.Block]int{} // where each one's copy is among its file's additions
	for _, b := range c.from.blocks {
		if c.travels[b] && !c.present[b] {
			c.write(b, locals)
		}
		if c.leaves[b] {
			c.remove(b)
		}
	}
	return nil
}

// write adds a block to the destination's file of the same name.
func (c *crossing) write(b *block, locals map[*hclsyntax.Block]int) {
	splices := slices.Concat(c.edits[b], c.names.header(b), c.paths.splices(b), b.file.argumentSplices(b.syntax, 0, c.gains[b]))
	for _, r := range b.references {
		splices = append(splices, c.names.follow(r)...)
	}
	newline := b.file.newline()
	text := b.file.spliced(b.file.withComments(b.span()), splices)
	if !strings.HasSuffix(text, "\n") {
		text += newline
	}
	f := c.to.configFile(filepath.Base(b.file.path))
	if b.local == nil {
		f.added = append(f.added, text)
		return
	}
	if !strings.HasPrefix(text, " ") && !strings.HasPrefix(text, "\t") {
		text = "  " + text
	}
	end := "}" + newline
	if i, begun := locals[b.syntax]; begun {
		f.added[i] = strings.TrimSuffix(f.added[i], end) + text + end
		return
	}
	locals[b.syntax] = len(f.added)
	f.added = append(f.added, "locals {"+newline+text+end)
}

func (c *crossing) remove(b *block) {
	if b.local != nil {
		for name := range b.syntax.Body.Attributes {
			if !c.leaves[c.from.first("local."+name)] {
				b.file.replace(b.file.withComments(b.span()), "")
				return
			}
		}
	}
	b.file.removeBlock(b.syntax)
}

// outputs passes values out of a module.
type outputs struct {
	module *module
	// byExpr has the name of the output that gives each expression.
	byExpr map[string]string
	// sensitive has the names of those that are.
	sensitive map[string]bool
	added     []string
}

// outputsOf offers those of a module's outputs that stay for use again.
func outputsOf(m *module, leaves map[*block]bool, sensitive []string) *outputs {
	o := &outputs{module: m, byExpr: map[string]string{}, sensitive: map[string]bool{}}
	for _, name := range sensitive {
		o.sensitive[name] = true
	}
	for _, b := range m.blocks {
		if b.syntax.Type != "output" || leaves[b] || b.argument("value") == nil || len(m.declared[b.key]) > 1 {
			continue
		}
		name := b.syntax.Labels[0]
		o.byExpr[b.file.text(spanOf(b.argument("value").Expr.Range()))] = name
		if marked := b.argument("sensitive"); marked != nil {
			o.sensitive[name] = b.file.text(spanOf(marked.Expr.Range())) != "false"
		}
	}
	return o
}

// OutputsFile takes new outputs.
const OutputsFile = "outputs.tf"

// give returns the name of an output that has the value.
func (o *outputs) give(v value) string {
	if name := o.byExpr[v.expr]; name != "" {
		return name
	}
	name := o.module.claim("output.", v.name)
	block := tfconfig.Block{Type: "output", Labels: []string{name}, Attrs: []tfconfig.Attr{{Name: "value", Value: tfconfig.Expr(v.expr)}}}
	block.Attrs = append(block.Attrs, v.marks()...)
	if o.sensitive[name] {
		block.Attrs = append(block.Attrs, tfconfig.Attr{Name: "sensitive", Value: true})
	}
	o.module.add(OutputsFile, block)
	o.byExpr[v.expr] = name
	o.added = append(o.added, name)
	return name
}
