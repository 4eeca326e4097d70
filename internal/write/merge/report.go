package merge

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Report is a merge's outcome, with secrets masked.
type Report struct {
	Base      string     `json:"base,omitempty"`
	Conflicts []Conflict `json:"conflicts"`
	Dropped   []*Object  `json:"dropped"`

	// Unagreed is what the stored state loses, and no answer to a conflict has agreed to.
	Unagreed []loss.Loss `json:"-"`
}

// Conflict is a place where the two sides disagree.
type Conflict struct {
	Address string            `json:"address"`
	Kind    diff.ConflictKind `json:"kind"`
	Ours    *Object           `json:"ours,omitempty"`
	Theirs  *Object           `json:"theirs,omitempty"`
	Kept    diff.Side         `json:"kept,omitempty"`
	// Changes lead from ours to theirs.
	Changes *preview.Preview `json:"changes"`

	// MayKeepBoth means that the two may be different objects that only share an ID.
	MayKeepBoth bool `json:"-"`
}

// Object is one side of a Conflict.
type Object struct {
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
	ID      string `json:"id,omitempty"`
	// Namesake, for a dropped object, is a kept one of its type and ID. They may be one object.
	Namesake string `json:"namesake,omitempty"`

	label string
	// generated is a password or a key, which exists only in a state.
	generated bool
}

func newObject(o *statefile.Object, policy secret.Policy) *Object {
	if o == nil {
		return nil
	}
	return &Object{Address: o.Addr().String(), Deposed: o.Ref().Deposed, ID: policy.For(o).ID(), label: o.Ref().String(), generated: identity.Generated(o)}
}

func (o *Object) String() string {
	if o.generated {
		return o.label + " (a generated value)"
	}
	return fmt.Sprintf("%s (ID %s)", o.label, cmp.Or(o.ID, "not recorded"))
}

func newReport(base string, result *diff.MergeResult, policy secret.Policy) *Report {
	r := &Report{Base: base}
	for _, c := range result.Conflicts {
		r.Conflicts = append(r.Conflicts, newConflict(c, policy))
	}
	namesakes := namesakesIn(result.State, result.Dropped)
	for _, o := range result.Dropped {
		dropped := newObject(o, policy)
		dropped.Namesake = namesakes[o]
		r.Dropped = append(r.Dropped, dropped)
	}
	return r
}

// namesakesIn gives, for each of objects, an address in state with the same type and ID.
func namesakesIn(state *statefile.State, objects []*statefile.Object) map[*statefile.Object]string {
	if state == nil || len(objects) == 0 {
		return nil
	}
	type name struct{ resourceType, id string }
	wanted := map[name][]*statefile.Object{}
	found := map[*statefile.Object]string{}
	for _, o := range objects {
		if key := (name{o.Addr().Type, identity.Unique(o)}); key.id != "" {
			wanted[key] = append(wanted[key], o)
		}
	}
	for _, kept := range state.Objects() {
		key := name{kept.Addr().Type, identity.Unique(kept)}
		for _, o := range wanted[key] {
			found[o] = kept.Ref().String()
		}
		delete(wanted, key)
	}
	return found
}

func newConflict(c diff.Conflict, policy secret.Policy) Conflict {
	kind := diff.Changed
	switch {
	case c.Ours == nil && c.OurOutput == nil:
		kind = diff.Added
	case c.Theirs == nil && c.TheirOutput == nil:
		kind = diff.Removed
	case c.Ours != nil && c.Ours.Ref() != c.Theirs.Ref():
		kind = diff.Moved
	}
	var difference diff.Result
	if output := cmp.Or(c.OurOutput, c.TheirOutput); output != nil {
		difference.Outputs = []diff.OutputChange{{Kind: kind, Name: output.Name, Before: c.OurOutput, After: c.TheirOutput}}
	} else {
		difference.Objects = []diff.ObjectChange{{Kind: kind, Before: c.Ours, After: c.Theirs, Attributes: c.Attributes, Fields: c.Fields}}
	}
	return Conflict{
		Address: conflictAddresses(c)[0], Kind: c.Kind, Kept: c.Kept, Changes: preview.New(&difference, policy),
		Ours: newObject(c.Ours, policy), Theirs: newObject(c.Theirs, policy), MayKeepBoth: c.Allows(diff.Both),
	}
}

func (c Conflict) reason() string {
	switch c.Kind {
	case diff.ConflictObjects:
		if c.Ours.generated {
			return "each side generated a value of its own"
		}
		return fmt.Sprintf("two different objects; ours is %s, and theirs is %s", c.Ours, c.Theirs)
	case diff.ConflictAddresses:
		return fmt.Sprintf("one object at two addresses; theirs is %s", c.Theirs)
	case diff.ConflictRemoved:
		return "one side removed what the other changed or moved"
	}
	return "the two sides hold different values"
}

// Print shows the two sides.
func (c Conflict) Print(out io.Writer, style termtext.Style) error {
	fmt.Fprintf(out, "%s %s. From ours to theirs:\n", style.Bold(termtext.Line("Conflict at "+c.Address+":")), termtext.Line(c.reason()))
	err := c.Changes.Text(out, style, preview.Full)
	switch {
	case c.Kind == diff.ConflictObjects && c.Ours.generated:
		fmt.Fprintln(out, "  Keep the one that is in use: the other cannot be read from anywhere again.")
	case c.Kind == diff.ConflictObjects:
		fmt.Fprintln(out, "  The one that is not kept will be managed by nothing.")
	case c.MayKeepBoth:
		fmt.Fprintln(out, "  If these are two objects that only share an ID, answer both.")
	}
	return err
}

func (r *Report) printUnsettled(out io.Writer, style termtext.Style) (count int, err error) {
	for _, c := range r.Conflicts {
		if c.Kept != "" {
			continue
		}
		count++
		if err := c.Print(out, style); err != nil {
			return count, err
		}
	}
	return count, nil
}

func (r *Report) basis() string {
	if r.Base == "" {
		return "Two-way merge, with no base: what only one side has is kept, even if the other removed it."
	}
	return "Three-way merge. The base is " + r.Base + "."
}

// notes tell of every choice, and of every object that the result does not record.
func (r *Report) notes(sess *session.Session) []string {
	notes := []string{termtext.Line(r.basis())}
	for _, c := range r.Conflicts {
		notes = append(notes, termtext.Line(fmt.Sprintf("Kept %s at %s: %s.", c.Kept, c.Address, c.reason())))
		if c.MayKeepBoth && c.Kept != diff.Both {
			notes = append(notes, termtext.Line("  If they are two objects that only share an ID, the other is no longer recorded. "+
				sess.Hintf("To keep it: %s", hint.Keep.To(c.Address+"=both"))))
		}
	}
	for _, o := range r.Dropped {
		notes = append(notes, termtext.Line("No longer recorded: "+o.String()))
		if o.Namesake != "" {
			notes = append(notes, termtext.Line("  The result has that ID at "+o.Namesake+". If that is the same object, it is still managed: do not delete it."))
		}
	}
	if slices.ContainsFunc(r.Dropped, func(o *Object) bool { return !o.generated }) {
		notes = append(notes, "If such an object still exists, nothing manages it: delete it, or bring it back with `tfsurgeon adopt`.")
	}
	return notes
}
