package op

import (
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Transfer moves objects from one state to another. An object that the destination holds
// already only leaves the source, so repeating a transfer that was cut short completes it.
type Transfer struct {
	// Pairs are taken in order, each from what the earlier ones left. Dependencies
	// survive only among the objects of one Transfer, so give it all that belong together.
	Pairs []Pair
	// Resume counts a pair as done if its source is gone and its destination is there.
	Resume bool
}

// Apply makes the transfer, and puts its notes in from. After an error neither Draft must be
// written. The destination must be stored before the source, which txn's Gives sees to.
func (t Transfer) Apply(from, to *Draft) error {
	if from.Editor == to.Editor {
		return errors.New("a transfer needs two different states")
	}
	source, err := edited(from.Editor)
	if err != nil {
		return err
	}
	moves, err := t.resolve(source, from, to)
	if err != nil || len(moves) == 0 {
		return err
	}
	parcel, err := pack(source, moves)
	if err != nil {
		return err
	}
	added, err := deliver(parcel, moves, from, to)
	if err != nil {
		return err
	}
	from.noteCutDependencies(source, moves)
	from.noteArrivals(to, added)
	return nil
}

// edited returns the state as its edits leave it, since only there have dependencies followed moves.
func edited(editor *statefile.Editor) (*statefile.State, error) {
	if !editor.Changed() {
		return editor.Base(), nil
	}
	data, err := editor.Bytes()
	if err != nil {
		return nil, err
	}
	return statefile.Parse(data)
}

func (t Transfer) resolve(source *statefile.State, from, to *Draft) ([]statefile.Move, error) {
	editor, err := source.Edit()
	if err != nil {
		return nil, err
	}
	left := &Draft{Editor: editor, Secrets: from.Secrets}
	var moves []statefile.Move
	var done []string
	var all problems
	for _, pair := range t.Pairs {
		taken, err := pair.across(left)
		if isMissing(err) && pair.arrived(to) {
			// Under one name, no slip of the keyboard could have found the destination.
			if t.Resume || pair.From == pair.To {
				done = append(done, pair.From)
				continue
			}
			err = fmt.Errorf("%w\nThe destination has %s, so if an earlier run moved it there, nothing is left to do", err, pair.To)
		}
		if err != nil && pair.Origin != "" {
			err = fmt.Errorf("%s: %w", pair.Origin, err)
		}
		for _, move := range taken {
			all.add(editor.Remove(move.From))
			moves = append(moves, move)
		}
		all.add(err)
		if all.full() {
			break
		}
	}
	if len(done) > 0 {
		from.note("Gone from the source and present in the destination, so taken as done: %s.", termtext.Some(done, mostListed))
	}
	return moves, all.err()
}

// across says where the pair's objects go in another state.
func (p Pair) across(d *Draft) (moves []statefile.Move, err error) {
	add := func(o *statefile.Object, to statefile.Addr, _ tfconfig.Relocation) {
		moves = append(moves, statefile.Move{From: o.Ref(), To: statefile.Ref{Addr: to, Deposed: o.Ref().Deposed}})
	}
	// Within one state, the root's move into a module passes over that module's own objects. Here they go too.
	if target, err := statefile.ParseAddr(p.To); p.From == RootModule && err == nil && target.IsModule() {
		found, err := d.lookUp("*")
		for _, m := range found {
			addr, relocation, _ := place(m.Object.Addr(), statefile.Addr{}, target)
			add(m.Object, addr, relocation)
		}
		return moves, err
	}
	if err := p.resolve(d, add); err != nil {
		return nil, err
	}
	return moves, nil
}

// pack returns a state of only the moved objects, at their new addresses. Making it
// rewrites the dependencies among them, and drops those on what stays.
func pack(source *statefile.State, moves []statefile.Move) (*statefile.State, error) {
	editor, err := source.Edit()
	if err != nil {
		return nil, err
	}
	var all problems
	moving := leaving(moves)
	for _, o := range source.Objects() {
		if !moving[o.Ref()] {
			all.add(editor.Remove(o.Ref()))
		}
	}
	all.add(editor.Move(moves...))
	if len(all) > 0 {
		return nil, all.err()
	}
	return edited(editor)
}

func leaving(moves []statefile.Move) map[statefile.Ref]bool {
	refs := make(map[statefile.Ref]bool, len(moves))
	for _, move := range moves {
		refs[move.From] = true
	}
	return refs
}

// deliver takes each object out of from and puts it in to. It returns the moves that added one.
func deliver(parcel *statefile.State, moves []statefile.Move, from, to *Draft) (added []statefile.Move, err error) {
	ours := parcel.Version()
	theirs := to.Editor.Base().Version()
	if (ours < 4) != (theirs < 4) {
		return nil, fmt.Errorf("objects cannot move from a state of format version %d to one of version %d; run `tfsurgeon upgrade` on the older one first", ours, theirs)
	}
	var all problems
	var present []string
	for _, move := range moves {
		o := parcel.Object(move.To)
		if o == nil {
			all.add(fmt.Errorf("%s cannot be stored as %s in a state of format version %d; upgrade it first", move.From, move.To, parcel.Version()))
		} else if there := to.Editor.Object(move.To); there == nil {
			all.add(to.Editor.Add(move.To, o))
			added = append(added, move)
		} else if doubt := whyNotSame(o, there, from.Secrets); doubt != "" {
			all.add(fmt.Errorf("%s cannot become %s, which is %w that it would move to: %s", move.From, move.To, statefile.ErrOccupied, doubt))
		} else {
			present = append(present, move.To.String())
		}
		all.add(from.Editor.Remove(move.From))
		if all.full() {
			break
		}
	}
	if len(present) > 0 {
		from.note("Already in the destination, whose record is kept, so only removed from the source: %s.", termtext.Some(present, mostListed))
	}
	return added, all.err()
}
