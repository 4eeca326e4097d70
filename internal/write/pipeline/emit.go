package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Emit proposes to append blocks to a file of the root module, in place of any change to the state.
// A block that the module holds already is left out. The draft that made the blocks gives their notes and their purpose.
// files are other edits of the configuration that go with the blocks.
func (w *Write) Emit(ctx context.Context, side *txn.Side, name string, draft *op.Draft, blocks []tfconfig.Block, files ...txn.File) error {
	if err := w.NeedConfiguration(side); err != nil {
		return err
	}
	layout, err := w.Session.Runner(side.Target).Layout(ctx)
	if err != nil {
		return err
	}
	dir := layout.Dir
	openTofu := w.Session.Runner(side.Target).IsOpenTofu(ctx)
	if err := tffile.CheckDestination(dir, name, openTofu); err != nil {
		return err
	}
	config, err := tfconfig.Load(dir, openTofu)
	if err != nil {
		return err
	}
	fresh, err := config.Missing(blocks)
	if err != nil {
		return err
	}
	w.takePurpose(side, draft, blocks)
	if present := len(blocks) - len(fresh); present > 0 {
		w.Notes = append(w.Notes, "Left out "+termtext.Count(present, "block")+" that the configuration has already.")
	}
	if len(fresh) == 0 {
		return side.Propose(txn.Proposal{Files: files})
	}
	text := tfconfig.Render(fresh...)
	path, err := layout.Origin(tffile.Destination(dir, name, openTofu))
	if err != nil {
		return terragrunt.WithText(err, text)
	}
	files, err = txn.Appended(files, path, text)
	if err != nil {
		return err
	}
	return side.Propose(txn.Proposal{Files: files})
}

// NeedConfiguration keeps the blocks for a bare state out of a folder that is no root module.
func (w *Write) NeedConfiguration(side *txn.Side) error {
	dir, err := filepath.Abs(w.Session.Dir)
	if err != nil || side.Target.RootDir != "" {
		return err
	}
	if names, err := tffile.List(dir); err == nil && len(names) == 0 {
		return fmt.Errorf("blocks go into a root module, and %s has no configuration; name the state's root module with -C", dir)
	}
	return nil
}

func (w *Write) takePurpose(side *txn.Side, draft *op.Draft, blocks []tfconfig.Block) {
	for _, note := range draft.Notes {
		if !slices.Contains(w.Notes, note) {
			w.Notes = append(w.Notes, note)
		}
	}
	if expected := side.Purpose.Expects; len(blocks) > 0 {
		side.Purpose.Expects = func(c tfplan.Change) bool { return draft.Expects(c) || (expected != nil && expected(c)) }
		side.Purpose.Averts = draft.Averts
	}
}
