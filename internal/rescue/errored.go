package rescue

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Errored is the state that an apply could not store.
type Errored struct {
	Path  string
	State *statefile.State
}

// ReadErrored returns nil if the root module in dir has no errored.tfstate.
func ReadErrored(dir string) (*Errored, error) {
	path := filepath.Join(dir, "errored.tfstate")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nIt may be the only record of some objects. Repair it, or move it away to rescue without it", path, err)
	}
	return &Errored{path, state}, nil
}

// AsidePath is named after the content, so that it overwrites no earlier one, and ends as ignore files expect.
func (e *Errored) AsidePath() string {
	sum := sha256.Sum256(e.State.Bytes())
	return filepath.Join(filepath.Dir(e.Path), fmt.Sprintf("errored.rescued-%x.tfstate", sum[:6]))
}

// SetAside renames the file, as part of a transaction.
func (e *Errored) SetAside() []txn.File {
	return []txn.File{
		{Path: e.AsidePath(), Content: e.State.Bytes(), Mode: 0o600, Secret: true},
		{Path: e.Path, Base: e.State.Bytes(), Secret: true},
	}
}

// Supersedes reports whether the file can take stored's place and lose no object. A higher serial
// does not prove that: each failed write raises it, so it can overtake a colleague's.
func (e *Errored) Supersedes(ctx context.Context, runner *tfrun.Runner, stored *statefile.State) (bool, error) {
	if e.State.Lineage() != stored.Lineage() || e.State.Serial() <= stored.Serial() {
		return false, nil
	}
	lost := slices.DeleteFunc(slices.Clone(stored.Objects()), func(o *statefile.Object) bool {
		return o.Addr().Mode == statefile.Data || slices.ContainsFunc(e.State.Select(o.Addr()), func(kept *statefile.Object) bool { return kept.ID() == o.ID() })
	})
	if len(lost) == 0 {
		return true, nil
	}
	plan, err := runner.Plan(ctx, tfrun.Input{State: stored.Text()})
	if err != nil {
		return false, err
	}
	gone := map[statefile.Ref]bool{}
	for _, g := range goneEntries(stored, plan) {
		gone[g.ref] = true
	}
	return !slices.ContainsFunc(lost, func(o *statefile.Object) bool { return !gone[o.Ref()] }), nil
}
