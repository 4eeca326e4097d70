package history

import (
	"context"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// mostCopiesRead bounds how many earlier states are read from each source.
const mostCopiesRead = 20

// Copy is what a state held at some time. Its bytes are fetched only when they are needed.
type Copy struct {
	Name string
	Time time.Time
	Load func() ([]byte, error)

	size    int64
	current bool
}

// listVersions lists the store's own versions. It only warns of a failure: listing them often takes a right that using the state does not.
func listVersions(ctx context.Context, sess *session.Session, target locate.Target) []backend.Version {
	keeper, ok := target.Store.(backend.VersionKeeper)
	if !ok {
		return nil
	}
	versions, err := keeper.Versions(ctx)
	if err != nil {
		sess.Warnf("the store's own versions cannot be listed, and may be newer than any copy named here: %s", sess.Describe(ctx, err))
	}
	return versions
}

// storeCopies returns the store's own versions, newest first.
func storeCopies(ctx context.Context, sess *session.Session, target locate.Target) []Copy {
	keeper, _ := target.Store.(backend.VersionKeeper)
	var copies []Copy
	for _, version := range listVersions(ctx, sess, target) {
		if version.Deleted {
			continue
		}
		copies = append(copies, Copy{
			Name: backend.VersionPrefix + version.ID, Time: version.Time, size: version.Size, current: version.Current,
			Load: func() ([]byte, error) { return keeper.ReadVersion(ctx, version.ID) },
		})
	}
	sortNewestFirst(copies)
	return copies
}

func sortNewestFirst(copies []Copy) {
	slices.SortStableFunc(copies, func(a, b Copy) int { return b.Time.Compare(a.Time) })
}

// Past returns what the store and the journal know a state to have held, in no order.
func Past(ctx context.Context, sess *session.Session, target locate.Target) []Copy {
	past := storeCopies(ctx, sess, target)
	j, err := sess.Journal()
	if err != nil {
		return past
	}
	records, _ := j.List("") // One that cannot be read only leaves an older copy, or none.
	for _, record := range records {
		for _, state := range record.States {
			wasStored := record.Status == journal.Committed && state.After != nil
			if wasStored && state.Location == target.Store.Location() {
				load := func() ([]byte, error) { return j.Load(record, state.After) }
				past = append(past, Copy{Name: record.ID + ":after", Time: record.Time, Load: load})
			}
		}
	}
	return past
}

// NewestBy returns the last copy that was stored by the deadline and fits. Without one, its State is nil.
func NewestBy(deadline time.Time, past []Copy, fits func(*statefile.State) bool) Named {
	past = slices.DeleteFunc(past, func(c Copy) bool { return c.Time.After(deadline) })
	sortNewestFirst(past)
	for _, c := range past[:min(len(past), mostCopiesRead)] {
		data, err := c.Load()
		if err != nil {
			continue
		}
		state, err := statefile.Parse(data)
		if err == nil && fits(state) {
			return Named{Name: c.Name, State: state}
		}
	}
	return Named{}
}
