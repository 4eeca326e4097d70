package history

import (
	"bytes"
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// VersionWrite is the write that made one of a store's own versions, whoever made it.
type VersionWrite struct {
	Version backend.Version
	Target  locate.Target
	// Transaction is nil unless the journal has this write.
	Transaction *journal.Record
	// After has no State if the write deleted or damaged the state. Damage then says which.
	After  Named
	Damage error
	// Before has no State if the version before is not kept or cannot be read. NoBefore then says why.
	Before   Named
	NoBefore error
}

// FindVersionWrite reads a version of target, by its ID or the start of that, and the version before it.
func FindVersionWrite(ctx context.Context, sess *session.Session, target locate.Target, prefix string) (*VersionWrite, error) {
	keeper, err := backend.KeeperOf(target.Store)
	if err != nil {
		return nil, err
	}
	versions, err := keeper.Versions(ctx)
	if err != nil {
		return nil, err
	}
	i, err := backend.FindVersion(versions, prefix)
	if err != nil {
		return nil, err
	}
	w := &VersionWrite{Version: versions[i], Target: target}
	data, err := versionBytes(ctx, keeper, versions[i])
	if err != nil {
		return nil, err
	}
	w.After, w.Damage = parseVersion(sess, target, versions[i], data)
	if i == len(versions)-1 {
		w.NoBefore = fmt.Errorf("no version is kept from before %s", w.After.Name)
		w.Transaction = w.writer(ctx, sess, nil)
		return w, nil
	}
	data, err = versionBytes(ctx, keeper, versions[i+1])
	if err != nil {
		return nil, err
	}
	w.Before, w.NoBefore = parseVersion(sess, target, versions[i+1], data)
	w.Transaction = w.writer(ctx, sess, &data)
	return w, nil
}

func versionBytes(ctx context.Context, keeper backend.VersionKeeper, version backend.Version) ([]byte, error) {
	if version.Deleted {
		return nil, nil
	}
	return keeper.ReadVersion(ctx, version.ID)
}

// parseVersion names the version even if it holds no state.
func parseVersion(sess *session.Session, target locate.Target, version backend.Version, data []byte) (Named, error) {
	named := Named{Name: backend.VersionPrefix + version.ID, Target: target}
	if version.Deleted {
		return named, fmt.Errorf("%s marks the deletion of the state", named.Name)
	}
	return parseNamed(sess, named, data)
}

// parseNamed gives named its State.
func parseNamed(sess *session.Session, named Named, data []byte) (Named, error) {
	state, err := statefile.Parse(data)
	if err != nil {
		return named, fmt.Errorf("%s: %w", named.Name, err)
	}
	sess.Protect(named.Target, state)
	named.State = state
	return named, nil
}

// writer returns the transaction that stored the version, or nil. Someone may have stored its bytes a second time,
// so it must also have started from the bytes before, where those are known.
func (w *VersionWrite) writer(ctx context.Context, sess *session.Session, before *[]byte) *journal.Record {
	j, err := sess.Journal()
	if err != nil || w.After.State == nil {
		return nil
	}
	location := w.Target.Store.Location()
	records, _ := j.List(location) // Without its record, a write is taken for someone else's.
	for _, record := range records {
		recorded, _ := record.StateAt(location)
		if record.Status != journal.Committed || recorded.SerialAfter != w.After.State.Serial() {
			continue
		}
		holds := func(stored *journal.Copy, data []byte) bool {
			held, err := txn.LoadState(ctx, j, record, recorded, stored, sess.LocateOptions(ctx, locate.Options{}))
			return err == nil && bytes.Equal(held, data)
		}
		startedThere := before == nil || holds(recorded.Before, *before)
		if startedThere && holds(recorded.After, w.After.State.Bytes()) {
			return record
		}
	}
	return nil
}

// Change is what the write did, masked. Without the version before, all that it holds counts as added.
func (w *VersionWrite) Change(sess *session.Session) (*preview.Preview, error) {
	if w.Damage != nil && !w.Version.Deleted {
		return nil, w.Damage
	}
	if w.NoBefore != nil {
		sess.Warnf("%v, so this is compared with an empty state", w.NoBefore)
	}
	return preview.New(diff.Compare(w.Before.OrEmpty(), w.After.OrEmpty()), sess.Secrets(w.Target)), nil
}
