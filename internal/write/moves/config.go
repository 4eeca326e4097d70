package moves

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/refactor"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// followingFiles are the edits that make a side's configuration follow moves.
func followingFiles(ctx context.Context, w *pipeline.Write, side *txn.Side, relocations []tfconfig.Relocation, keepMoved bool) ([]txn.File, error) {
	if err := NeedRootModule(side.Target); err != nil {
		return nil, err
	}
	runner := w.Session.Runner(side.Target)
	layout, err := runner.Layout(ctx)
	if err != nil {
		return nil, err
	}
	config, err := tfconfig.Load(layout.Dir, runner.IsOpenTofu(ctx))
	if err != nil {
		return nil, err
	}
	result, err := refactor.Follow(config, relocations, keepMoved)
	if err != nil {
		return nil, err
	}
	files := Files(result.Files)
	for i, file := range files {
		name, _ := filepath.Rel(layout.Dir, file.Path) // Both are absolute.
		files[i].Path, err = layout.Origin(name)
		if err != nil {
			return nil, err
		}
	}
	w.Notes = append(w.Notes, result.Notes...)
	return files, nil
}

// NeedRootModule refuses to write the configuration of a bare state.
func NeedRootModule(target locate.Target) error {
	if target.RootDir != "" {
		return nil
	}
	return hint.With(fmt.Errorf("%s has no root module whose configuration could follow", target.Store.Location()), "Name its directory with %s.", hint.RootDir)
}

// Files gives edits of a configuration as a transaction takes them.
func Files(edits []refactor.File) []txn.File {
	files := make([]txn.File, len(edits))
	for i, edit := range edits {
		files[i] = txn.File{Path: edit.Path, Content: edit.After, Base: edit.Before, Secret: edit.Secret}
	}
	return files
}
