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
	if strings.HasPrefix(name, VersionPrefix) {
		target, err := sess.Target(ctx)
		if err != nil {
			return Named{}, err
		}
		state, err := ReadVersion(ctx, sess, target, name)
		return Named{Name: name, Target: target, State: state}, err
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
	recorded := record.States[n-1]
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
	named.State, err = RecordedState(ctx, sess, j, record, recorded, stored)
	if err != nil {
		return named, fmt.Errorf("%s: %w", named.Name, err)
	}
	sess.Protect(named.Target, named.State)
	return named, nil
}

// ReadVersion reads one of the store's own versions, named with or without its prefix.
func ReadVersion(ctx context.Context, sess *session.Session, target locate.Target, name string) (*statefile.State, error) {
	id := strings.TrimPrefix(name, VersionPrefix)
	if id == "" { // A store would take that for its current version.
		return nil, errors.New("a version needs its ID, as `tfsurgeon history` lists it")
	}
	keeper, ok := target.Store.(backend.VersionKeeper)
	if !ok {
		return nil, fmt.Errorf("%s has no versions of its own to read; `tfsurgeon history` lists the journal's transactions, which `tfsurgeon undo` takes back", target.Store.Location())
	}
	data, err := keeper.ReadVersion(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("cannot read version %q (`tfsurgeon history` lists them): %w", id, err)
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("version %q: %w", id, err)
	}
	sess.Protect(target, state)
	return state, nil
}
