package rescue

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Errored is the state that an apply could not store.
type Errored struct {
	Path  string
	State *statefile.State
	// Written is no earlier than the end of that apply.
	Written time.Time
}

// ReadErrored returns nil if the root module in dir has no errored.tfstate.
func ReadErrored(dir string) (*Errored, error) {
	path := filepath.Join(dir, "errored.tfstate")
	data, err := textenc.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nIt may be the only record of some objects. Move it away to rescue without it, or cure it: %s",
			path, err, render.Command("tfsurgeon", "repair", "--state", path))
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &Errored{path, state, info.ModTime()}, nil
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
