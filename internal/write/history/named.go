package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Named is a state with the name that the user knows it by.
type Named struct {
	Name   string
	Target locate.Target    // has no Store for a copy in the journal
	State  *statefile.State // nil where there was none, as before a first write
}

// OrEmpty is the state, or an empty one where there was none.
func (n Named) OrEmpty() *statefile.State {
	if n.State == nil {
		return statefile.New()
	}
	return n.State
}

var journalEntry = lazy.Regexp(`^([\w-]+):(before|after)(?::(\d+))?$`)

// ReadNamed reads a location, workspace:NAME, version:ID, ID:before or ID:after. A file of that name comes first.
func ReadNamed(ctx context.Context, sess *session.Session, name string) (Named, error) {
	if name == "" {
		return Named{}, errors.New("an empty argument names no state")
	}
	if info, err := os.Stat(sess.InputPath(name)); err == nil {
		opts := locate.Options{State: name}
		if info.IsDir() {
			opts.Workspace = sess.Workspace
		}
		return ReadLocated(ctx, sess, opts)
	}
	if workspace, ok := strings.CutPrefix(name, "workspace:"); ok {
		if workspace == "" {
			return Named{}, errors.New("workspace: needs a name after it")
		}
		return ReadLocated(ctx, sess, locate.Options{State: sess.State, Workspace: workspace})
	}
	if id, ok := strings.CutPrefix(name, backend.VersionPrefix); ok {
		target, err := sess.Target(ctx)
		if err != nil {
			return Named{}, err
		}
		return ReadVersion(ctx, sess, target, id)
	}
	if entry := journalEntry().FindStringSubmatch(name); entry != nil {
		return readJournalEntry(ctx, sess, entry[1], entry[2], entry[3])
	}
	return ReadLocated(ctx, sess, locate.Options{State: name})
}

// ReadExisting is ReadNamed for a name that must lead to a state.
func ReadExisting(ctx context.Context, sess *session.Session, name string) (Named, error) {
	named, err := ReadNamed(ctx, sess, name)
	if err == nil && named.State == nil {
		return named, errors.New("there was no state before that transaction")
	}
	return named, err
}

// ReadLocated reads a state, and names it by its location.
func ReadLocated(ctx context.Context, sess *session.Session, opts locate.Options) (Named, error) {
	target, err := sess.Locate(ctx, opts)
	if err != nil {
		return Named{}, err
	}
	state, err := sess.ReadState(ctx, target)
	return Named{Name: sess.ShortPath(target.Store.Location()), Target: target, State: state}, err
}

// readJournalEntry reads a transaction's copy. position chooses among several states, from 1.
func readJournalEntry(ctx context.Context, sess *session.Session, id, moment, position string) (Named, error) {
	j, err := sess.Journal()
	if err != nil {
		return Named{}, err
	}
	record, err := j.Find(id)
	if err != nil {
		return Named{}, err
	}
	n, _ := strconv.Atoi(position) // none, or too large, is refused below
	if position == "" && len(record.States) == 1 {
		n = 1
	}
	if n < 1 || n > len(record.States) {
		choices := ""
		for i, state := range record.States {
			choices += fmt.Sprintf("\n  %s:%s:%d  %s", id, moment, i+1, state.Location)
		}
		return Named{}, fmt.Errorf("choose one of the states of transaction %s:%s", record.ID, choices)
	}
	return readCopy(ctx, sess, j, record, record.States[n-1], moment)
}

// readCopy reads what a state held "before" or "after" a transaction.
func readCopy(ctx context.Context, sess *session.Session, j *journal.Journal, record *journal.Record, recorded journal.State, moment string) (Named, error) {
	if recorded.After == nil {
		return Named{}, fmt.Errorf("transaction %s did not write %s, so it keeps no copy", record.ID, recorded.Location)
	}
	named := Named{Name: record.ID + ":" + moment, Target: locate.Target{RootDir: recorded.RootDir, Workspace: recorded.Workspace}}
	stored := recorded.After
	if moment == "before" {
		stored = recorded.Before
	}
	if stored == nil {
		return named, nil
	}
	state, err := RecordedState(ctx, sess, j, record, recorded, stored)
	if err != nil {
		return named, fmt.Errorf("%s: %w", named.Name, err)
	}
	named.State = state
	sess.Protect(named.Target, named.State)
	return named, nil
}

// ReadVersion reads one of the store's own versions, by its ID or the start of that.
func ReadVersion(ctx context.Context, sess *session.Session, target locate.Target, id string) (Named, error) {
	id, data, err := backend.ReadVersion(ctx, target.Store, id)
	if err != nil {
		return Named{}, err
	}
	return parseVersion(sess, target, backend.Version{ID: id}, data)
}
