package rescue

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Fork says how errored.tfstate and the stored state parted.
type Fork struct {
	// Superseded means that the file can take the stored state's place and lose no object. A higher
	// serial does not prove that: each failed write raises it, so it can overtake a colleague's.
	Superseded bool
	// Base is for the merge that is needed otherwise. It is nil if nothing is known.
	Base *statefile.State
}

// Fork compares the file with stored. ancestor is a state that both descend from, or nil.
// A refresh has the last word on an object that only one side has: a stored one that it finds is
// never taken for removed, and one that it finds gone was removed by the other side.
func (e *Errored) Fork(ctx context.Context, runner *tfrun.Runner, stored, ancestor *statefile.State, secrets secret.Policy) (Fork, error) {
	if e.State.Lineage() != stored.Lineage() {
		return Fork{Base: ancestor}, nil
	}
	ahead := e.State.Serial() > stored.Serial() && (ancestor == nil || ancestor.Serial() == stored.Serial())
	if ancestor == nil && len(SecretsAmong(loss.Between(stored, e.State, secrets))) > 0 {
		ahead = false // The stored value may be the newer one, and no refresh would bring it back.
	}
	ours := lacking(stored, e.State)
	theirs := lacking(e.State, stored)
	if ahead && len(ours) == 0 && !moved(stored, e.State) {
		return Fork{Superseded: true}, nil
	}
	seen := sightings{missing: map[*statefile.Object]bool{}, doomed: map[*statefile.Object]bool{}, answering: map[string]bool{}}
	var err error
	if slices.ContainsFunc(slices.Concat(ours, theirs), refreshable) {
		err = errors.Join(seen.refresh(ctx, runner, stored), seen.refresh(ctx, runner, e.State))
	} else if ancestor != nil && len(ours) > 0 {
		err = seen.refresh(ctx, runner, stored)
	}
	if err != nil {
		return Fork{}, err
	}
	base, err := seen.correct(ancestor, stored, ours, theirs)
	if err != nil {
		return Fork{}, err
	}
	if ahead && base != nil && (ancestor != nil || !moved(stored, e.State)) {
		removed := identities(base)
		ahead = !slices.ContainsFunc(ours, func(o *statefile.Object) bool { return !removed[identify(o)] })
		return Fork{ahead, base}, nil
	}
	return Fork{Base: base}, nil
}

// SecretsAmong returns the losses that are values, and not records of objects. Fork lets an object go only on evidence of its own.
func SecretsAmong(losses []loss.Loss) []loss.Loss {
	return slices.DeleteFunc(slices.Clone(losses), func(l loss.Loss) bool { return l.Kind == loss.Object })
}

// realObject follows an object through moves.
type realObject struct{ resourceType, mark, address string }

func identify(o *statefile.Object) realObject {
	if mark := identity.Mark(o); mark != "" {
		return realObject{resourceType: o.Addr().Type, mark: mark}
	}
	return realObject{address: o.Addr().String()}
}

func identities(state *statefile.State) map[realObject]bool {
	all := map[realObject]bool{}
	for _, o := range state.Objects() {
		if o.Addr().Mode == statefile.Managed {
			all[identify(o)] = true
		}
	}
	return all
}

// lacking returns the managed objects of state that other has at no address.
func lacking(state, other *statefile.State) []*statefile.Object {
	held := identities(other)
	return slices.DeleteFunc(slices.Clone(state.Objects()), func(o *statefile.Object) bool {
		return o.Addr().Mode == statefile.Data || held[identify(o)]
	})
}

// moved reports whether other has some ID of state's only at another address. It may be a namesake.
func moved(state, other *statefile.State) bool {
	held := identities(other)
	return slices.ContainsFunc(state.Objects(), func(o *statefile.Object) bool {
		return o.Addr().Mode == statefile.Managed && held[identify(o)] &&
			!slices.ContainsFunc(other.Select(o.Addr()), func(kept *statefile.Object) bool { return identify(kept) == identify(o) })
	})
}

func refreshable(o *statefile.Object) bool {
	return o.Addr().Mode == statefile.Managed && !existsOnlyInState(o.Provider())
}

// sightings are what refreshes found.
type sightings struct {
	missing map[*statefile.Object]bool
	// doomed are those that an apply would destroy or replace.
	doomed map[*statefile.Object]bool
	// answering holds the provider configurations that found something. In the wrong account, everything looks gone.
	answering map[string]bool
}

func (s sightings) refresh(ctx context.Context, runner *tfrun.Runner, state *statefile.State) error {
	plan, err := runner.Plan(ctx, tfrun.Input{State: state.Text()})
	if err != nil {
		return err
	}
	gone := map[statefile.Ref]bool{}
	unsure := map[string]bool{}
	for _, g := range goneEntries(state, plan) {
		gone[g.ref] = true
	}
	for _, change := range slices.Concat(plan.Changes, plan.Drift) {
		unsure[change.PreviousAddress] = true // goneEntries says nothing of what moves.
	}
	doomed := map[statefile.Addr]bool{}
	for _, change := range plan.Changes {
		if change.Deposed == "" && (change.Kind == tfplan.KindDestroy || change.Kind == tfplan.KindReplace) {
			doomed[change.StoredAddr] = true
		}
	}
	for _, o := range state.Objects() {
		s.doomed[o] = o.Ref().Deposed != "" || doomed[o.Addr()]
		if gone[o.Ref()] {
			s.missing[o] = true
		} else if refreshable(o) && o.Ref().Deposed == "" && !unsure[o.Addr().String()] {
			s.answering[o.Provider()] = true
		}
	}
	return nil
}

func (s sightings) gone(o *statefile.Object) bool { return s.missing[o] && s.answering[o.Provider()] }

// correct returns ancestor with the one-sided objects that are gone, and without the stored ones that may not be.
func (s sightings) correct(ancestor, stored *statefile.State, ours, theirs []*statefile.Object) (*statefile.State, error) {
	gone := slices.DeleteFunc(slices.Concat(ours, theirs), func(o *statefile.Object) bool { return !s.gone(o) })
	if ancestor == nil && len(gone) == 0 {
		return nil, nil
	}
	unwanted := map[realObject]bool{}
	for _, o := range ours {
		unwanted[identify(o)] = refreshable(o) || !s.doomed[o] // A write with -lock=false can pass for an ancestor.
	}
	for _, o := range gone {
		unwanted[identify(o)] = true // Its own record goes in, so that it counts as unchanged.
	}
	start := ancestor
	if start == nil {
		start = stored // For its lineage and format; it is emptied.
	}
	editor, err := start.Edit()
	if err != nil {
		return nil, err
	}
	var problems []error
	for _, o := range start.Objects() {
		if ancestor == nil || unwanted[identify(o)] {
			problems = append(problems, editor.Remove(o.Ref()))
		}
	}
	if ancestor == nil {
		for _, output := range start.Outputs() {
			problems = append(problems, editor.RemoveOutput(output.Name))
		}
	}
	for _, o := range gone {
		if editor.Object(o.Ref()) == nil {
			_ = editor.Add(o.Ref(), o) // One that does not fit is only left for a person to settle.
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return parse(editor)
}
