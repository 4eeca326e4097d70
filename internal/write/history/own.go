package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// ReadOwn reads an earlier copy of target: version:ID, ID:before, ID:after, a backup file, or the bare ID of a version or
// a transaction. A transaction's bare ID gives what it wrote, and then what it found. Any other name gives one copy.
func ReadOwn(ctx context.Context, sess *session.Session, target locate.Target, name string) ([]Named, error) {
	one := func(named Named, err error) ([]Named, error) { return []Named{named}, err }
	if info, err := os.Stat(sess.InputPath(name)); err == nil && info.Mode().IsRegular() {
		return one(readBackup(ctx, sess, target, name))
	}
	if id, ok := strings.CutPrefix(name, backend.VersionPrefix); ok {
		return one(ReadVersion(ctx, sess, target, id))
	}
	j, err := sess.Journal()
	if err != nil {
		return nil, err
	}
	if entry := journalEntry().FindStringSubmatch(name); entry != nil {
		record, err := j.Find(entry[1])
		if err != nil {
			return nil, err
		}
		return ownCopies(ctx, sess, j, record, target, entry[2])
	}

	record, err := j.Find(name)
	_, keepsVersions := target.Store.(backend.VersionKeeper)
	isOwn := err == nil && record.Touches(target.Store.Location())
	isAmbiguous := err != nil && !errors.Is(err, journal.ErrNotFound)
	if keepsVersions && !isOwn && !isAmbiguous {
		return one(ReadVersion(ctx, sess, target, name))
	}
	if err != nil {
		return nil, err
	}
	if _, err := backend.FindVersion(listVersions(ctx, sess, target), name); !errors.Is(err, backend.ErrNoVersion) {
		return nil, fmt.Errorf("%q starts the ID of a transaction and of a version. Give %s or %s%s", name, record.ID, backend.VersionPrefix, name)
	}
	if record.Status != journal.Committed {
		return nil, fmt.Errorf("transaction %s is %s, so what it meant to write may never have been stored. Give %[1]s:before or %[1]s:after", record.ID, record.Status)
	}
	return ownCopies(ctx, sess, j, record, target, "after", "before")
}

func readBackup(ctx context.Context, sess *session.Session, target locate.Target, name string) (Named, error) {
	data, err := ReadBackupFile(ctx, target, sess.InputPath(name))
	if err != nil {
		return Named{}, err
	}
	return parseNamed(sess, Named{Name: name, Target: target}, data)
}

// ownCopies reads a transaction's copies of target. Only the first must be there.
func ownCopies(ctx context.Context, sess *session.Session, j *journal.Journal, record *journal.Record, target locate.Target, moments ...string) ([]Named, error) {
	recorded, touched := record.StateAt(target.Store.Location())
	if !touched {
		return nil, onAnotherState(record, target)
	}
	var copies []Named
	for i, moment := range moments {
		named, err := readCopy(ctx, sess, j, record, recorded, moment)
		if err == nil && named.State == nil {
			err = fmt.Errorf("there was no state before transaction %s", record.ID)
		}
		if err == nil {
			copies = append(copies, named)
		} else if i == 0 {
			return nil, err
		}
	}
	return copies, nil
}

func onAnotherState(record *journal.Record, target locate.Target) error {
	return fmt.Errorf("transaction %s was on %s, not on %s", record.ID, record.States[0].Location, target.Store.Location())
}
