package scriptrun

import (
	"context"
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/upgrade"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// State is one state's part in a Group.
type State struct {
	Dir, Workspace string // as the first script names them
	Target         locate.Target
	Side           *txn.Side // set by Propose

	run       *Run
	gates     []gate
	secrets   secret.Policy
	converter op.Converter
	stored    *statefile.State
	draft     *op.Draft
	// rebased means that the draft no longer starts from the stored state.
	rebased   bool
	waiting   []script.Action // imports and adoptions, which share a plan
	files     []txn.File
	receivers []*State
	written   bool // an interrupted run has stored all that the scripts make of it
	judged    bool // that run planned this very candidate
	due       bool // an interrupted run had yet to write it
	overtaken bool // it holds neither what that run read nor what it meant to write
	doubted   bool // it may or may not hold the scripts' work, so only a clean plan will do
}

// Hidden lists the attributes that a preview must mask.
func (s *State) Hidden() (paths []statefile.Path) {
	listed := map[string]bool{} // Each is looked for in every object.
	for _, g := range s.gates {
		for _, action := range g.script.Actions {
			if len(action.Hidden) > 0 && !listed[action.Hidden.String()] {
				listed[action.Hidden.String()] = true
				paths = append(paths, action.Hidden)
			}
		}
	}
	return paths
}

// ops are those of all the state's scripts.
func (s *State) ops() (ops []op.Op) {
	for _, g := range s.gates {
		for _, action := range g.script.Actions {
			ops = append(ops, action.Ops...)
		}
	}
	return ops
}

// Notes tell what the preview does not.
func (s *State) Notes() []string {
	if s.draft == nil {
		return nil
	}
	return s.draft.Notes
}

func (s *State) reset() (err error) {
	if s.stored, err = s.Side.State(); err != nil {
		return err
	}
	s.run.Protect(s.Target, s.stored)
	s.draft = &op.Draft{Secrets: s.secrets, Stepwise: true, Converter: s.converter}
	s.Side.Purpose = verify.Purpose{Expects: s.draft.Expects}
	s.rebased = false
	s.waiting = nil
	s.files = nil
	s.receivers = nil
	for i := range s.gates {
		s.gates[i].then = nil
	}
	s.draft.Editor, err = s.stored.Edit()
	return err
}

// current is the state so far. It keeps the stored serial, so that an engine which raises
// that by one plans the very bytes that will be proposed.
func (s *State) current() (*statefile.State, error) {
	if !s.draft.Editor.Changed() {
		return s.draft.Editor.Base(), nil
	}
	data, err := s.draft.Editor.Bytes()
	if err != nil {
		return nil, err
	}
	return s.draft.Editor.Base().Reparse(data)
}

func (s *State) rebase(state *statefile.State) error {
	editor, err := state.Edit()
	if err != nil {
		return err
	}
	editor.SetSerial(s.stored.Serial())
	s.draft.Editor = editor
	s.rebased = true
	s.run.Protect(s.Target, state)
	return nil
}

func (s *State) upgrade(ctx context.Context, u *script.Upgrade) error {
	old, err := s.current()
	if err != nil {
		return err
	}
	opts := upgrade.Options{Sources: u.Sources, KeepFlat: u.Flat, RootDir: s.Target.ModuleDir()}
	if len(s.checkpoints()) > 0 && s.run.Policy != verify.Off {
		if u.Flat {
			return errors.New("a flat upgrade needs skip_plan: a planned one chooses the form of each object")
		}
		opts.Runner = s.run.Runner(s.Target)
	}
	result, err := upgrade.Run(ctx, old, opts)
	if err != nil || result.State == old {
		return err
	}
	for _, note := range result.Notes {
		if note.Subject != "" {
			note.Text = note.Subject + ": " + note.Text
		}
		s.draft.Notes = append(s.draft.Notes, note.Text)
	}
	s.Side.Purpose.Upgrades = true
	return s.rebase(result.State)
}

func (s *State) propose() (err error) {
	proposal := txn.Proposal{Files: s.files}
	if editor := s.draft.Editor; s.rebased || editor.Changed() {
		serial, err := txn.SerialAbove(s.stored.Serial())
		if err != nil {
			return err
		}
		editor.SetSerial(serial)
		if proposal.State, err = editor.Bytes(); err != nil {
			return err
		}
	}
	if err := s.Side.Propose(proposal); err != nil {
		return err
	}
	if candidate := s.Side.Candidate; candidate != nil && s.run.DryRun {
		s.run.imagined[s.Target.Store.Location()] = candidate.Bytes()
	}
	return nil
}
