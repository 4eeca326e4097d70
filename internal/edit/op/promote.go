package op

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// mostListed bounds the alternatives that an error offers.
const mostListed = 10

// Promote makes a deposed object its instance's current one. The current one takes its place and its key.
type Promote struct {
	Address, Deposed string
}

// Apply implements Op.
func (p Promote) Apply(d *Draft) error {
	objects, err := d.findAll([]string{p.Address})
	if err != nil {
		return err
	}
	var promoted *statefile.Object
	for _, o := range objects {
		if p.Deposed == "" || o.Ref().Deposed != p.Deposed {
			continue
		}
		if promoted != nil {
			return fmt.Errorf("%s and %s both have the deposed key %s; name one instance", promoted.Addr(), o.Addr(), p.Deposed)
		}
		promoted = o
	}
	if promoted == nil {
		return errNoSuchDeposed(p.Address, p.Deposed, objects)
	}
	current := statefile.Ref{Addr: promoted.Addr()}
	moves := []statefile.Move{{From: promoted.Ref(), To: current}}
	if o := d.Editor.Object(current); o != nil {
		moves = append(moves, statefile.Move{From: current, To: promoted.Ref()})
		d.note("The current object (id = %s) becomes deposed, so the next apply destroys it. To keep it, then run: %s",
			display.String(d.Secrets.For(o).ID()), termtext.Command("tfsurgeon", "rm", current.Addr.String(), "--deposed", p.Deposed))
	}
	if promoted.Tainted() {
		d.note("The promoted object is tainted, so the next apply replaces it. To keep it, then run: %s", termtext.Command("tfsurgeon", "untaint", current.Addr.String()))
	}
	d.expect(func(c tfplan.Change) bool {
		if c.Kind == tfplan.KindOutputOnly {
			return true // A state does not record what these depend on.
		}
		demoted := c.Kind == tfplan.KindDestroy && c.Deposed == p.Deposed
		tainted := c.Kind == tfplan.KindReplace && promoted.Tainted()
		return c.StoredAddr == current.Addr && (demoted || tainted)
	})
	return d.Editor.Move(moves...)
}

// errNoSuchDeposed says which deposed objects arg does select.
func errNoSuchDeposed(arg, key string, objects []*statefile.Object) error {
	var deposed []string
	for _, o := range objects {
		if o.Ref().Deposed != "" {
			deposed = append(deposed, o.Ref().String())
		}
	}
	switch {
	case len(deposed) == 0:
		return fmt.Errorf("%s has no deposed objects", arg)
	case key == "":
		return hint.With(fmt.Errorf("choose a deposed object: %s", termtext.Some(deposed, mostListed)), "Name it with %s.", hint.Deposed.To("KEY"))
	}
	return fmt.Errorf("%s has no deposed object with the key %s, only %s", arg, key, termtext.Some(deposed, mostListed))
}
