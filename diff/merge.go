package diff

import (
	"errors"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Side is one of the two states of a merge. The zero Side is neither.
type Side string

// The sides.
const (
	Ours   Side = "ours"
	Theirs Side = "theirs"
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
	// State is nil while a conflict is unsettled.
	State     *statefile.State
	Conflicts []Conflict
	// Dropped are the objects of either side that State no longer records.
	Dropped []*statefile.Object
}

// ErrLineage is the cause of a refusal to merge unrelated states, for errors.Is.
var ErrLineage = errors.New("the lineages differ")

// Merge joins two states by object. The result has the layout of ours, and a serial above both.
func Merge(ours, theirs *statefile.State, opts MergeOptions) (*MergeResult, error) {
	return nil, errors.ErrUnsupported
}
