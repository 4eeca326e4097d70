package rescue

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Tainted is an object that exists, and that an apply would replace unless it is untainted.
type Tainted struct {
	Address string `json:"address"`
	// Matches means that a plan would leave it alone but for the mark.
	Matches   bool     `json:"matches_configuration"`
	Differing []string `json:"differing,omitempty"`
	Untainted bool     `json:"untainted"`
}

// Gone is an entry whose object a refresh did not find.
type Gone struct {
	Address   string `json:"address"`
	ID        string `json:"id,omitempty"`
	Forgotten bool   `json:"forgotten"`

	ref statefile.Ref
	// planned is where moved blocks take it, and so where its successor is looked for.
	planned string
}

// judgeTainted plans with no object tainted, since a replacement hides whether anything differs.
func (p *Plan) judgeTainted(ctx context.Context, runner *tfrun.Runner, ask func(context.Context, Tainted) (bool, error)) error {
	var tainted, cleared []statefile.Ref
	for _, o := range p.State.Objects() {
		if o.Tainted() && o.Ref().Deposed == "" {
			tainted = append(tainted, o.Ref())
		}
	}
	if len(tainted) == 0 {
		return nil
	}
	trial, err := untaint(p.State, tainted)
	if err != nil {
		return err
	}
	plan, err := runner.Plan(ctx, tfrun.Input{State: trial.Text()})
	if err != nil {
		return err
	}
	changes := map[statefile.Addr]tfplan.Change{}
	for _, change := range plan.Changes {
		if change.Deposed == "" {
			changes[change.StoredAddr] = change
		}
	}
	for _, ref := range tainted {
		t := Tainted{Address: ref.Addr.String()}
		change := changes[ref.Addr]
		switch change.Kind {
		case tfplan.KindCreate, tfplan.KindDestroy, tfplan.KindForget:
			continue // The mark makes no difference.
		case "", tfplan.KindMove, tfplan.KindSensitivityOnly:
			t.Matches = true
			if t.Untainted, err = ask(ctx, t); err != nil {
				return err
			} else if t.Untainted {
				cleared = append(cleared, ref)
			}
		default:
			t.Differing = change.Paths
		}
		p.Tainted = append(p.Tainted, t)
	}
	p.State, err = untaint(p.State, cleared)
	return err
}

func untaint(state *statefile.State, refs []statefile.Ref) (*statefile.State, error) {
	return editEach(state, refs, func(e *statefile.Editor, ref statefile.Ref) error { return e.SetTainted(ref, false) })
}

func goneEntries(state *statefile.State, plan *tfplan.Plan) (gone []Gone) {
	movedAway := map[statefile.Addr]bool{}
	for _, change := range plan.Changes {
		if change.Moves() {
			movedAway[change.StoredAddr] = true
		}
	}
	seen := map[statefile.Addr]bool{}
	add := func(change tfplan.Change) {
		stored := change.StoredAddr
		reusesAddress := !change.Moves() && movedAway[stored]
		o := state.Object(statefile.Ref{Addr: stored})
		if o == nil || change.Deposed != "" || seen[stored] || reusesAddress {
			return
		}
		seen[stored] = true
		gone = append(gone, Gone{Address: stored.String(), ID: o.ID(), ref: o.Ref(), planned: change.Address})
	}
	for _, change := range plan.Changes {
		if change.Kind == tfplan.KindCreate {
			add(change)
		}
	}
	for _, change := range plan.Drift {
		if change.Kind == tfplan.KindDestroy {
			add(change)
		}
	}
	return gone
}

func forget(state *statefile.State, gone []Gone) (*statefile.State, error) {
	refs := make([]statefile.Ref, len(gone))
	for i, g := range gone {
		refs[i] = g.ref
	}
	return editEach(state, refs, (*statefile.Editor).Remove)
}
