package propose

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// PrepareUnshared is engine.Prepare, except that it refuses each object which another workspace of target's
// root module manages. No plan shows that. A workspace that cannot be read is only warned of.
func PrepareUnshared(ctx context.Context, sess *session.Session, target locate.Target, state *statefile.State, opts engine.Options) (*engine.Proposal, error) {
	siblings, unread := otherstates.Siblings(ctx, sess, target)
	for _, err := range unread {
		sess.Warnf("cannot tell whether another workspace manages what is adopted: %s", sess.Scrub(err.Error()))
	}
	return prepareWithout(ctx, sess.Runner(target), holdersIn(siblings), state, opts)
}

// prepareWithout prepares again without the objects that turn out to have a holder, so that they leave no trace.
func prepareWithout(ctx context.Context, runner *tfrun.Runner, held holders, state *statefile.State, opts engine.Options) (*engine.Proposal, error) {
	proposal, err := engine.Prepare(ctx, runner, state, opts)
	if err != nil || len(held) == 0 {
		return proposal, err
	}
	adopted := statefile.New()
	if proposal.State != nil {
		adopted, err = statefile.Parse(proposal.State)
		if err != nil {
			return nil, err
		}
	}

	objects := slices.Clone(proposal.Objects)
	var remaining []engine.Request
	var places []int
	for i, o := range objects {
		other, isHeld := held.find(o, adopted)
		if isHeld {
			objects[i] = engine.Object{Address: o.Address, ID: o.ID, Provider: o.Provider, Err: other.refusal()}
			continue
		}
		remaining = append(remaining, opts.Requests[i])
		places = append(places, i)
	}
	if len(remaining) == len(objects) {
		return proposal, nil
	}

	proposal = &engine.Proposal{}
	if len(remaining) > 0 {
		opts.Requests = remaining
		proposal, err = prepareWithout(ctx, runner, held, state, opts)
		if err != nil {
			return nil, err
		}
	}
	for i, o := range proposal.Objects {
		objects[places[i]] = o
	}
	proposal.Objects = objects
	return proposal, nil
}

// holder is another workspace's record of an object.
type holder struct {
	workspace string
	object    *statefile.Object
}

func (h holder) refusal() error {
	err := fmt.Errorf("%w: %s has the same object at %s, and destroying it from either workspace would delete it", engine.ErrManaged, h.workspace, h.object.Addr())
	return hint.With(err, "If they are two objects, as in two accounts, adopt it with %s.", hint.AllowDuplicate)
}

type typeAndID struct{ resourceType, id string }

type holders map[typeAndID][]holder

func holdersIn(siblings []otherstates.Other) holders {
	held := holders{}
	for _, sibling := range siblings {
		for _, o := range sibling.State.Objects() {
			// Each state has its own copy of a generated value, which no other can destroy.
			id := identity.Unique(o)
			if id != "" && !identity.Generated(o) {
				key := typeAndID{o.Addr().Type, id}
				held[key] = append(held[key], holder{workspace: sibling.Name, object: o})
			}
		}
	}
	return held
}

// find returns the holder of an object that was adopted. An import block stores nothing yet, so there the ID decides alone.
func (held holders) find(o engine.Object, adopted *statefile.State) (holder, bool) {
	addr, err := statefile.ParseAddr(o.Address)
	if err != nil || o.Err != nil {
		return holder{}, false
	}
	stored := adopted.Object(statefile.Ref{Addr: addr})
	id := o.ID
	if stored != nil {
		id = stored.ID()
	}
	for _, candidate := range held[typeAndID{addr.Type, id}] {
		if stored == nil || identity.OneObject(stored, candidate.object) {
			return candidate, true
		}
	}
	return holder{}, false
}
