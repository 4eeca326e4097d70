package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// namedState is a state that an argument names.
type namedState struct {
	name   string
	target locate.Target    // has no Store for a copy in the journal
	state  *statefile.State // nil where there was none, as before a first write
}

func (n namedState) orEmpty() *statefile.State {
	if n.state == nil {
		return statefile.New()
	}
	return n.state
}

var historyEntry = lazy.Regexp(`^([\w-]+):(before|after)(?::(\d+))?$`)

// readNamed reads a location, workspace:NAME, version:ID, ID:before or ID:after. A file of that name comes first.
func (f *factory) readNamed(ctx context.Context, arg string) (namedState, error) {
	if arg == "" {
		return namedState{}, usageErrorf("an empty argument names no state")
	}
	opts := locate.Options{State: arg}
	info, err := os.Stat(f.InputPath(arg))
	workspace, isWorkspace := strings.CutPrefix(arg, "workspace:")
	switch entry := historyEntry().FindStringSubmatch(arg); {
	case err == nil:
		if info.IsDir() {
			opts.Workspace = f.Workspace
		}
	case isWorkspace && workspace == "":
		return namedState{}, usageErrorf("workspace: needs a name after it")
	case isWorkspace:
		opts = locate.Options{State: f.State, Workspace: workspace}
	case strings.HasPrefix(arg, versionPrefix):
		target, err := f.Target(ctx)
		if err != nil {
			return namedState{}, err
		}
		state, err := f.readVersion(ctx, target, arg)
		return namedState{arg, target, state}, err
	case entry != nil:
		return f.readHistoryEntry(ctx, entry[1], entry[2], entry[3])
	}
	return f.readLocated(ctx, opts)
}

func (f *factory) readLocated(ctx context.Context, opts locate.Options) (namedState, error) {
	target, err := f.Locate(ctx, opts)
	if err != nil {
		return namedState{}, err
	}
	state, err := f.ReadState(ctx, target)
	return namedState{f.ShortPath(target.Store.Location()), target, state}, err
}

// readHistoryEntry reads a transaction's copy. position chooses among several states, from 1.
func (f *factory) readHistoryEntry(ctx context.Context, id, moment, position string) (namedState, error) {
	j, err := f.Journal()
	if err != nil {
		return namedState{}, err
	}
	r, err := j.Find(id)
	if err != nil {
		return namedState{}, err
	}
	n, _ := strconv.Atoi(position) // none, or too large, is refused below
	if position == "" && len(r.States) == 1 {
		n = 1
	}
	if n < 1 || n > len(r.States) {
		choices := ""
		for i, state := range r.States {
			choices += fmt.Sprintf("\n  %s:%s:%d  %s", id, moment, i+1, state.Location)
		}
		return namedState{}, fmt.Errorf("choose one of the states of transaction %s:%s", r.ID, choices)
	}
	recorded := r.States[n-1]
	if recorded.After == nil {
		return namedState{}, fmt.Errorf("transaction %s did not write %s, so it keeps no copy", r.ID, recorded.Location)
	}
	named := namedState{name: r.ID + ":" + moment, target: locate.Target{RootDir: recorded.RootDir, Workspace: recorded.Workspace}}
	stored := recorded.After
	if moment == "before" {
		stored = recorded.Before
	}
	if stored == nil {
		return named, nil
	}
	if named.state, err = history.RecordedState(ctx, f.Session, j, r, recorded, stored); err != nil {
		return named, fmt.Errorf("%s: %w", named.name, err)
	}
	f.Protect(named.target, named.state)
	return named, nil
}
