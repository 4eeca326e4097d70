package stage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/recorder"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
)

var errConflict = errors.New("a staged edit is in conflict; keep it or drop it first")

// fits fails with backend.ErrChanged unless w read what s did.
func (s *Stage) fits(w *pipeline.Write) error {
	switch {
	case !bytes.Equal(w.Sides[0].Stored, s.Stored):
		return backend.ErrChanged
	case s.Conflicts() > 0:
		return errConflict
	}
	return nil
}

// Propose proposes the Steps, in a Write on Target by a fork of Session. It fails with backend.ErrChanged unless that read what s did.
func (s *Stage) Propose(ctx context.Context, w *pipeline.Write) error {
	if err := s.fits(w); err != nil {
		return err
	}
	_, err := w.Apply(ctx, w.Sides[0], s.Ops()...)
	return err
}

// statedBy names the first step that some other form of the edits has no way to state.
func (s *Stage) statedBy(form string, states func(op.Op) bool) error {
	if s.Conflicts() > 0 {
		return errConflict
	} else if len(s.Steps) == 0 {
		return errors.New("nothing is staged")
	}
	for _, step := range s.Steps {
		if slices.ContainsFunc(step.Ops, func(edit op.Op) bool { return !states(edit) }) {
			return fmt.Errorf("%s cannot state this edit: %s. Drop it, or commit instead", form, step.Label)
		}
	}
	return nil
}

// Blocks states the Steps as moved and removed blocks. The Draft has their notes and their purpose.
func (s *Stage) Blocks() ([]tfconfig.Block, *op.Draft, error) {
	if err := s.statedBy("moved and removed blocks", op.HasBlocks); err != nil {
		return nil, nil, err
	}
	draft, err := s.DraftOfBase()
	if err != nil {
		return nil, nil, err
	}
	blocks, err := draft.Blocks(s.Ops()...)
	if err != nil {
		return nil, nil, fmt.Errorf("%w. You can commit instead", err)
	}
	return blocks, draft, nil
}

// ProposeBlocks is Propose for Blocks, which it appends to a file of the root module.
func (s *Stage) ProposeBlocks(ctx context.Context, w *pipeline.Write, name string) error {
	if err := s.fits(w); err != nil {
		return err
	}
	blocks, draft, err := s.Blocks()
	if err != nil {
		return err
	}
	if _, err := w.State(w.Sides[0]); err != nil {
		return err
	}
	return w.Emit(ctx, w.Sides[0], name, draft, blocks)
}

// SaveScript writes the Steps to a new script, which reads each secret from a variable.
func (s *Stage) SaveScript(path string) ([]recorder.SecretInput, error) {
	if err := s.statedBy("a script", func(edit op.Op) bool { return script.OpWords(edit, nil, "") != nil }); err != nil {
		return nil, err
	}
	draft, err := s.DraftOfBase()
	if err != nil {
		return nil, err
	}
	return recorder.Save(s.Session, s.Session.InputPath(path), s.Target, draft, s.Ops())
}
