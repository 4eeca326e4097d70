package scriptrun

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Intent is what a run is about to write. The history holds it until the scripts are recorded,
// because states alone cannot tell whether a swap, say, has happened.
type Intent struct {
	Files   []string `json:"files"`
	Actions string   `json:"actions_sha256"`
	// States are those that change, by directory and workspace.
	States map[string]Digests `json:"states"`
}

// Digests identify a state's bytes on either side of a write.
type Digests struct {
	Before string `json:"before_sha256"`
	After  string `json:"after_sha256"`
	// Subjects identifies the objects that the write changes, and outlasts a write to others.
	Subjects string `json:"subjects_sha256,omitempty"`
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// name is the same in every checkout, as a local state's location is not.
func (s *State) name() string { return filepath.ToSlash(filepath.Clean(s.Dir)) + ":" + s.Workspace }

func (g *Group) actionsDigest() string {
	var text []byte
	for _, s := range g.Scripts {
		for _, action := range s.Actions {
			text = fmt.Appendf(text, "%q\n", action.Text)
		}
	}
	return digest(text)
}

// Intent describes the proposals.
func (g *Group) Intent() *Intent {
	intent := &Intent{Actions: g.actionsDigest(), States: map[string]Digests{}}
	for _, s := range g.Scripts {
		intent.Files = append(intent.Files, s.Key)
	}
	for _, state := range g.States {
		if state.written {
			intent.States[state.name()] = Digests{After: digest(state.Side.Stored)}
		} else if candidate := state.Side.Candidate; candidate != nil {
			intent.States[state.name()] = Digests{digest(state.Side.Stored), digest(candidate.Bytes()), state.subjects()}
		}
	}
	return intent
}

// untouched reports that an interrupted run is known to have written nothing.
func (r *Run) untouched(ctx context.Context, scripts []*script.Script, intent *Intent) bool {
	g, err := r.Group(scripts)
	return err == nil && !slices.ContainsFunc(g.States, func(state *State) bool {
		digests, changes := intent.States[state.name()]
		data, err := state.Target.Store.Read(ctx)
		return changes && ((err != nil && !errors.Is(err, backend.ErrNoState)) || digest(data) != digests.Before)
	})
}

// approved reports that the proposal is the very one that the interrupted run passed through its gates.
func (s *State) approved(intent *Intent) bool {
	if intent == nil || s.doubted {
		return false
	}
	digests, changes := intent.States[s.name()]
	if s.Side.Candidate == nil {
		return !changes
	}
	return digests.After == digest(s.Side.Candidate.Bytes())
}

// resume marks the states that an interrupted run wrote, and reports whether it wrote them all.
func (g *Group) resume(intent *Intent) (complete bool) {
	if intent == nil {
		return false
	}
	written := 0
	sameActions := intent.Actions == g.actionsDigest()
	for _, state := range g.States {
		digests, changes := intent.States[state.name()]
		switch now := digest(state.Side.Stored); {
		case !changes || now == digests.Before:
			state.due = changes
		case now == digests.After && sameActions:
			written++
			state.written = true
			g.Notes = append(g.Notes, fmt.Sprintf("An interrupted run has written %s already.", state.Target.Store.Location()))
		default:
			g.Notes = append(g.Notes, fmt.Sprintf("An interrupted run may have written %s, so its plan must be clean.", state.Target.Store.Location()))
			state.doubted = true
			state.overtaken = true
		}
	}
	complete = written > 0 && written == len(intent.States)
	if complete {
		for _, state := range g.States {
			state.written = true
		}
	}
	return complete
}

// presumeDone takes scripts that failed for done. A mistyped source, or a move written
// backwards, looks just the same, so that takes a clean plan or the user's word for these very files.
func (g *Group) presumeDone(done []*script.Script, failure error) error {
	var keys []string
	for _, s := range done {
		keys = append(keys, s.Key)
	}
	condition := "Only a clean plan lets it be recorded."
	if g.run.Policy == verify.Off {
		condition = "It is recorded on your word, with no plan."
		if !g.run.Named {
			return fmt.Errorf("%w\nThe states look as if this had been applied, but with no plan that cannot be told from a mistake in the file. If it has been, record it with: %s",
				failure, termtext.Command(append([]string{"tfsurgeon", "run", "--verify=off"}, keys...)...))
		}
	}
	for _, key := range keys {
		g.Notes = append(g.Notes, key+" is not in the history, but the states show its work, unless a source is mistyped or a move is backwards. "+condition)
	}
	for _, state := range g.States {
		state.doubted = true
	}
	return nil
}

// alreadyDone counts the leading scripts whose work the stored states show, as
// they do after tfmigrate, which keeps no intent, has been interrupted.
// Traceless, unless nil, is one of them that only swaps objects, and so may just as well not have run.
func (g *Group) alreadyDone() (count int, traceless *script.Script) {
	for count = len(g.Scripts); count > 0 && g.reset() == nil; count-- {
		if done, traceless := g.reversible(g.Scripts[:count]); done {
			return count, traceless
		}
	}
	return 0, nil
}

// reversible takes actions back on the drafts, last first. What is merely absent proves
// nothing, as a typo is absent too, so each script must have left something in place.
func (g *Group) reversible(scripts []*script.Script) (done bool, traceless *script.Script) {
	for _, s := range slices.Backward(scripts) {
		state := g.sides[s][0]
		shown := false
		refs := state.refs()
		for _, action := range slices.Backward(s.Actions) {
			present, possible := reverse(g.sides[s], action)
			if !possible {
				return false, nil
			}
			shown = shown || present
		}
		if !shown {
			return false, nil
		}
		if !state.written && slices.Equal(refs, state.refs()) {
			traceless = s
		}
	}
	return true, traceless
}

// importedBy reports whether id gives this object. A generated value is imported by itself, and stored with no ID.
func importedBy(o *statefile.Object, id string) bool {
	if stored := identity.ID(o); stored != "" || !identity.Generated(o) {
		return identity.Same(stored, id)
	}
	return slices.ContainsFunc([]string{"result", "base64"}, func(name string) bool {
		value := jsonspan.Value(o.Attributes()).Key(name)
		return value != nil && value.Scalar() == id
	})
}

func reverse(sides []*State, action script.Action) (present, possible bool) {
	from := sides[0].draft
	to := sides[len(sides)-1].draft
	named := operands(action)
	absent := func(addr statefile.Addr) bool { return len(from.Editor.Select(addr)) == 0 }
	switch {
	case action.Import != nil || action.Adopt != nil:
		request := requestOf(action)
		addr, err := statefile.ParseAddr(request.Address)
		ref := statefile.Ref{Addr: addr}
		o := from.Editor.Object(ref)
		return true, err == nil && o != nil && importedBy(o, request.ID) && from.Editor.Remove(ref) == nil
	case action.Verb == "mv" && len(named) == 2:
		back := []op.Pair{{From: named[1].String(), To: named[0].String()}}
		if from == to {
			return true, from.Apply(op.Move{Pairs: back}) == nil
		}
		return true, absent(named[0]) && len(to.Editor.Select(named[1])) > 0 && op.Transfer{Pairs: back}.Apply(to, from) == nil
	case action.Verb == "rm" && named != nil:
		return false, !slices.ContainsFunc(named, func(addr statefile.Addr) bool { return !absent(addr) })
	}
	// Any other action is done if it has nothing left to do.
	trial := &op.Draft{Editor: from.Editor.Clone(), Secrets: from.Secrets}
	if from != to {
		groups, err := action.Pairs(trial.Editor)
		return false, err == nil && len(slices.Concat(groups...)) == 0
	}
	before, _ := trial.Editor.Bytes()
	if action.Upgrade != nil || trial.Apply(action.Ops...) != nil {
		return false, false
	}
	after, err := trial.Editor.Bytes()
	return false, err == nil && slices.Equal(before, after)
}
