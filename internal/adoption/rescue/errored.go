package rescue

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Errored is the state that an apply could not store.
type Errored struct {
	Path  string
	State *statefile.State
	// Written is no earlier than the end of that apply.
	Written time.Time

	asideIn string
}

// FindErrored returns nil if the target's root module has no errored.tfstate. Under Terragrunt that is left in the working copy.
func FindErrored(ctx context.Context, target locate.Target) (*Errored, error) {
	errored, err := readErrored(target.RootDir)
	if errored == nil && err == nil && target.Unit != nil {
		workDir, err := target.WorkDir(ctx)
		if err != nil {
			return nil, err
		}
		if errored, err = readErrored(workDir); err != nil {
			return nil, err
		}
	}
	if errored != nil {
		errored.asideIn = target.RootDir
	}
	return errored, err
}

func readErrored(dir string) (*Errored, error) {
	path := filepath.Join(dir, "errored.tfstate")
	data, err := textenc.MaxState.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nIt may be the only record of some objects. Move it away to rescue without it, or cure it: %s",
			path, err, termtext.Command("tfsurgeon", "repair", "--state", path))
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &Errored{Path: path, State: state, Written: info.ModTime()}, nil
}

// AsidePath is named after the content, so that it overwrites no earlier one, and ends as ignore files expect.
func (e *Errored) AsidePath() string {
	sum := sha256.Sum256(e.State.Bytes())
	return filepath.Join(e.asideIn, fmt.Sprintf("errored.rescued-%x.tfstate", sum[:6]))
}

// SetAside renames the file, as part of a transaction.
func (e *Errored) SetAside() []txn.File {
	return []txn.File{
		{Path: e.AsidePath(), Content: e.State.Bytes(), Mode: 0o600, Secret: true},
		{Path: e.Path, Base: e.State.Bytes(), Secret: true},
	}
}
