package setcheck

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var errChanged = errors.New("it changed while the set was being checked; run this again")

// label names a record in a finding.
type label struct {
	ref statefile.Ref
	id  string
}

// original is all that later findings need of the first record of an object.
type original struct {
	address  string
	isSecret bool
}

// reportRepeats reads the states that share an object once more. It returns those that could not be.
func (c Checker) reportRepeats(ctx context.Context, sess *session.Session, states []*summary) ([]session.Problem, error) {
	repeats := slices.DeleteFunc(findRepeats(states), func(r repeat) bool { return c.NoNotes && !r.isProbable })
	if len(repeats) == 0 {
		return nil, nil
	}
	wanted := make([][]int32, len(states))
	originals := map[position]original{}
	for _, r := range repeats {
		wanted[r.again.state] = append(wanted[r.again.state], r.again.object)
		if _, isWanted := originals[r.first]; !isWanted {
			originals[r.first] = original{address: "an object", isSecret: true} // Until its state has been read.
			wanted[r.first.state] = append(wanted[r.first.state], r.first.object)
		}
	}
	var involved stateset.Set
	numbers := map[string]int32{}
	for i, s := range states {
		if len(wanted[i]) > 0 {
			involved.Members = append(involved.Members, s.Member)
			numbers[s.Location()] = int32(i)
		}
	}
	coverage, err := session.Visit(ctx, sess, involved, session.Visitor[map[int32]label]{
		Work: func(ctx context.Context, sess *session.Session, m stateset.Member) (map[int32]label, error) {
			number := numbers[m.Location()]
			return readLabels(ctx, sess, states[number], wanted[number])
		},
		Take: func(m stateset.Member, labels map[int32]label) error {
			number := numbers[m.Location()]
			for object, l := range labels {
				if _, isFirst := originals[position{number, object}]; isFirst {
					originals[position{number, object}] = original{l.ref.String(), l.id == secret.Mask}
				}
			}
			var findings []Finding
			for ; len(repeats) > 0 && repeats[0].again.state <= number; repeats = repeats[1:] {
				if r := repeats[0]; r.again.state == number {
					findings = append(findings, r.finding(states, originals[r.first], labels[r.again.object]))
				}
			}
			return c.report(m, findings...)
		},
	})
	return coverage.Problems, err
}

func readLabels(ctx context.Context, sess *session.Session, s *summary, wanted []int32) (map[int32]label, error) {
	state, err := sess.ReadMember(ctx, s.Member)
	if errors.Is(err, backend.ErrNoState) || stateset.IsOtherFile(s.Member, err) {
		return nil, errChanged
	}
	if err != nil {
		return nil, err
	}
	objects := state.Objects()
	if len(objects) != len(s.objects.Keys) {
		return nil, errChanged
	}
	setting := crosscheck.Setting{Secrets: sess.Secrets(s.Target)}
	labels := map[int32]label{}
	for _, i := range wanted {
		if identity.Key(objects[i]) != s.objects.Keys[i] {
			return nil, errChanged
		}
		labels[i] = label{objects[i].Ref(), setting.ShownID(objects[i])}
	}
	return labels, nil
}

func (r repeat) finding(states []*summary, first original, again label) Finding {
	if first.isSecret {
		again.id = secret.Mask
	}
	s := states[r.again.state]
	otherState := states[r.first.state].Name()
	other := first.address + " in " + otherState
	setting := crosscheck.Setting{Flags: s.flags, RootDir: s.Target.RootDir}
	if r.isProbable {
		return Finding{Finding: setting.Elsewhere(again.ref, other, again.id), OtherState: otherState}
	}
	return Finding{Finding: setting.Namesake(again.ref, other, again.id), OtherState: otherState}
}
