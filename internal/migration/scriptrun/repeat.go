package scriptrun

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// subjects is a digest of the stored objects that the proposal moves, changes or forgets, or "" for none.
// The lineage salts it, since the history is kept less privately than a generated value.
func (s *State) subjects() string {
	var lines []string
	for _, change := range s.Side.Difference().Objects {
		if o := change.Before; o != nil {
			lines = append(lines, fmt.Sprintf("%q %q", o.Ref(), cmp.Or(identity.Mark(o), string(o.Attributes()))))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Sort(lines)
	return digest(fmt.Append(nil, s.stored.Lineage(), lines))
}

// checkNotRepeated refuses to take an interrupted run's scripts to other objects than it did. A swap
// applies twice, and so does anything at an address that an apply has filled again, often with a clean plan.
func (s *State) checkNotRepeated(intent *Intent) error {
	if !s.overtaken {
		return nil
	}
	if subjects := s.subjects(); subjects == "" || subjects == intent.States[s.name()].Subjects {
		return nil
	}
	return s.afterInterruption(intent, errors.New("the files would change other objects than they did before, so they may be applied twice"))
}

// afterInterruption adds the way on from a failure on an overtaken state.
func (s *State) afterInterruption(intent *Intent, failure error) error {
	return fmt.Errorf("%w\nA run of %s was interrupted, and may have written %s. Look at the states with `tfsurgeon show`. "+
		"Delete each file whose work they have, and give the others new names", failure, termtext.Some(intent.Files, 5), s.Target.Store.Location())
}

// refs lists where the draft has objects, in order.
func (s *State) refs() (refs []statefile.Ref) {
	for _, o := range s.draft.Editor.Select(statefile.Addr{}) {
		refs = append(refs, o.Ref())
	}
	return refs
}

// errTraceless is for a script among those that look done, which looks the same whether it has run or not.
func errTraceless(s *script.Script) error {
	return inFile(s, errors.New("other pending files look applied already, and no state can show whether this one is, since it leaves the same addresses in use. "+
		"If it is, delete it. If not, take it out of migration_dir, run the others, and put it back"))
}
