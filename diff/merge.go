package diff

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Side is one of the two states of a merge. The zero Side is neither.
type Side string

// The sides.
const (
	Ours   Side = "ours"
	Theirs Side = "theirs"
	// Both says that two records which share an ID are different objects. See Conflict.Allows.
	Both Side = "both"
)

// ConflictKind says why two sides cannot both be kept. More may be added.
type ConflictKind string

// The kinds of conflict.
const (
	ConflictValues    ConflictKind = "values"    // two records of one object or output
	ConflictRemoved   ConflictKind = "removed"   // one side removed what the other changed
	ConflictAddresses ConflictKind = "addresses" // one real object at two addresses
	ConflictObjects   ConflictKind = "objects"   // two real objects for one address: the loser goes unmanaged
)

// Conflict is a choice between what the two sides hold.
type Conflict struct {
	Kind ConflictKind
	// Ours and Theirs are nil where that side has no such object, and for an output.
	Ours, Theirs *statefile.Object
	// OurOutput and TheirOutput are set instead for an output.
	OurOutput, TheirOutput *statefile.Output
	// Attributes and Fields lead from ours to theirs, as in an ObjectChange.
	Attributes, Fields []ValueChange
	// Kept is the side that was chosen, if any.
	Kept Side
}

// Allows reports whether side settles the conflict. Both does so only for records at two
// addresses that have no ID of their own or differ in attributes or provider, since not every type's IDs are unique.
func (c Conflict) Allows(side Side) bool {
	return side == Ours || side == Theirs ||
		(side == Both && c.Kind == ConflictAddresses && (len(c.Attributes) > 0 || c.Ours.Provider() != c.Theirs.Provider() || identity.Unique(c.Ours) == ""))
}

// MergeOptions adjust a merge. The zero value is a two-way merge that settles no conflict.
type MergeOptions struct {
	// Base is a state that both sides descend from. Without one nothing counts as deleted.
	Base *statefile.State
	// Choose is asked once about each conflict, and may answer with the zero Side.
	Choose func(Conflict) Side
	// IgnoreLineage accepts states of different lineages. The result has ours.
	IgnoreLineage bool
}

// MergeResult is the outcome of a merge.
type MergeResult struct {
	// State is nil while a conflict is unsettled. It is ours itself if that needs no change, even of its serial.
	State     *statefile.State
	Conflicts []Conflict
	// Dropped are the managed objects of either side that State no longer records.
	Dropped []*statefile.Object
}

// ErrLineage is the cause of a refusal to merge unrelated states, for errors.Is.
var ErrLineage = errors.New("the lineages differ")

// Merge joins two states by object. The result has the layout of ours, and a serial above both
// unless they are the same text.
func Merge(ours, theirs *statefile.State, opts MergeOptions) (*MergeResult, error) {
	if err := checkMergeable(ours, theirs, opts); err != nil {
		return nil, err
	}
	editor, err := ours.Edit()
	if err != nil {
		return nil, err
	}
	m := merger{comparison: comparison{legacy: ours.Version() < 4}, ours: ours, theirs: theirs, base: opts.Base, choose: opts.Choose}
	if m.base == nil {
		m.base = statefile.New()
	}
	m.trace()
	m.decide()
	if err := m.mergeOutputs(editor); err != nil {
		return nil, err
	}
	if m.unsettled {
		return &MergeResult{Conflicts: m.result.Conflicts}, nil
	}
	if err := m.apply(editor); err != nil {
		return nil, err
	}
	if !editor.Changed() && (ours.Serial() > theirs.Serial() || bytes.Equal(ours.Text(), theirs.Text())) {
		m.result.State = ours
		return &m.result, nil
	}
	serial := max(ours.Serial(), theirs.Serial())
	if serial == math.MaxUint64 {
		return nil, fmt.Errorf("no serial lies above %d", serial)
	}
	editor.SetSerial(serial + 1)
	data, err := editor.Bytes()
	if err == nil {
		m.result.State, err = ours.Reparse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("the two sides' changes do not fit together: %w", err)
	}
	return &m.result, nil
}

func checkMergeable(ours, theirs *statefile.State, opts MergeOptions) error {
	check := func(name string, other *statefile.State) error {
		if other.Lineage() != ours.Lineage() && !opts.IgnoreLineage {
			return fmt.Errorf("%w: ours is %q, and that of %s is %q", ErrLineage, ours.Lineage(), name, other.Lineage())
		}
		if (other.Version() < 4) != (ours.Version() < 4) {
			return fmt.Errorf("ours has format version %d, and %s has %d; upgrade the older one first", ours.Version(), name, other.Version())
		}
		if _, err := other.Edit(); err != nil { // It stores something twice.
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	if err := check("the other state", theirs); err != nil || opts.Base == nil {
		return err
	}
	return check("the base", opts.Base)
}

type merger struct {
	comparison
	base, ours, theirs *statefile.State
	choose             func(Conflict) Side

	shared    []*statefile.Object // the same on both sides
	strands   []*strand           // all the rest
	result    MergeResult
	unsettled bool
}

// settle records a conflict, and returns the side that is chosen, if any.
func (m *merger) settle(c Conflict) Side {
	if c.Ours != nil && c.Theirs != nil {
		c.Attributes, c.Fields = m.objects(c.Ours, c.Theirs)
	}
	if m.choose != nil {
		if side := m.choose(c); c.Allows(side) {
			c.Kept = side
		}
	}
	m.unsettled = m.unsettled || c.Kept == ""
	m.result.Conflicts = append(m.result.Conflicts, c)
	return c.Kept
}

func (m *merger) mergeOutputs(editor *statefile.Editor) error {
	base := map[string]*statefile.Output{}
	for _, output := range m.base.Outputs() {
		base[output.Name] = &output
	}
	same := func(a, b *statefile.Output) bool { return a == b || (a != nil && b != nil && m.sameOutput(a, b)) }
	var problems []error
	for _, change := range m.outputs(m.ours.Outputs(), m.theirs.Outputs()) {
		conflict := Conflict{Kind: ConflictRemoved, OurOutput: change.Before, TheirOutput: change.After}
		if change.Kind == Changed {
			conflict.Kind = ConflictValues
		}
		switch old := base[change.Name]; {
		case same(old, change.After), !same(old, change.Before) && m.settle(conflict) != Theirs:
		case change.After == nil:
			problems = append(problems, editor.RemoveOutput(change.Name))
		default:
			problems = append(problems, editor.SetOutput(*change.After))
		}
	}
	return errors.Join(problems...)
}
