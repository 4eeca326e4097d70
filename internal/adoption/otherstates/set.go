package otherstates

import (
	"context"
	"fmt"
	"maps"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// setState is what is kept of a state of the set.
type setState struct {
	records cloudlist.Records
	// whole is nil unless it has the lineage that the caller asked for.
	whole *statefile.State
}

// readSet adds the states that choices.States name. It fails unless all can be read.
func readSet(ctx context.Context, sess *session.Session, others *Others) error {
	set, err := sess.FindStates(ctx, others.choices.States, "")
	if err != nil {
		return err
	}
	// The user's own state is among those seen, and may be locked.
	seen := maps.Clone(others.seen)
	coverage, err := session.Visit(ctx, sess, set, session.Visitor[*setState]{
		Work: func(ctx context.Context, sess *session.Session, m stateset.Member) (*setState, error) {
			if seen[m.Target.Store.Location()] || seen[m.Location()] {
				return nil, nil
			}
			state, err := sess.ReadMember(ctx, m)
			if err != nil {
				return nil, err
			}
			kept := &setState{records: cloudlist.RecordsOf(m.Name(), state)}
			if lineage := others.choices.KeepLineage; lineage != "" && lineage == state.Lineage() {
				kept.whole = state
			}
			return kept, nil
		},
		Take: func(m stateset.Member, kept *setState) error {
			if kept == nil {
				return nil
			}
			location := m.Target.Store.Location()
			others.seen[location] = true
			others.inSet[location] = true
			others.Managed.AddRecords(kept.records)
			others.Read = append(others.Read, m.Name())
			if kept.whole != nil {
				others.States = append(others.States, Other{Name: m.Name(), Workspace: m.Target.Workspace, State: kept.whole, location: location})
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	if err := coverage.Err(); err != nil {
		return fmt.Errorf("%w\nAn object that one of them manages would pass for unmanaged. Make them readable, or narrow the pattern", err)
	}
	return nil
}
