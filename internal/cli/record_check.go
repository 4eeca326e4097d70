package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/recorder"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// checkPending refuses a script that the history has, since no run would look at it again.
func (f *factory) checkPending(ctx context.Context, path string) error {
	settings, err := f.recordReader().Settings("")
	if err == nil && settings.History == nil {
		return nil
	}
	var records *script.Records
	if err == nil {
		for _, secret := range settings.Secrets {
			f.AddSecret(secret)
		}
		records, err = settings.History.Read(ctx)
	}
	if err != nil {
		f.Warnf("cannot tell whether %s has been applied already: %s", path, f.Scrub(err.Error()))
		return nil
	}
	absolute, err := filepath.Abs(path)
	if _, applied := records.Applied(absolute); applied {
		return fmt.Errorf("%s has been applied already, so an action added to it would never run; record in a new file", path)
	}
	return err
}

// rehearse tries a script on its states in memory, without a lock or a plan. If strict, it must apply.
// Either way, its last action must not hold what the state knows to be a secret.
func (f *factory) rehearse(ctx context.Context, s *script.Script, targets []locate.Target, strict bool) error {
	var drafts []*op.Draft
	for _, target := range targets {
		state, err := f.ReadState(ctx, target)
		if errors.Is(err, backend.ErrNoState) {
			state = statefile.New()
			err = nil
			if len(drafts) > 0 {
				state = statefile.NewLike(drafts[0].Editor.Base())
			}
		}
		if err != nil {
			return err
		}
		editor, err := state.Edit()
		if err != nil {
			return err
		}
		drafts = append(drafts, &op.Draft{Editor: editor, Secrets: f.Secrets(target)})
	}
	last := s.Actions[len(s.Actions)-1]
	var failure error
	for _, action := range s.Actions {
		for _, value := range action.Secrets {
			f.AddSecret(value)
		}
		if action.Ops == nil && last.Ops != nil && strict {
			f.Warnf("what %s on line %d makes is not known yet, so the new action is not checked", action.Verb, action.Line)
			strict = false
		}
		drafts[0].Notes = nil // Only the new action's are shown.
		if err := rehearseAction(action, drafts); failure == nil {
			failure = action.Wrap(err)
		}
	}
	if len(last.Secrets) == 0 && slices.ContainsFunc(last.Ops, func(edit op.Op) bool { return recorder.SetsSecret(f.Session, drafts[0], edit) }) {
		return errSecretRecorded
	}
	if failure != nil && strict {
		return fmt.Errorf("%w\nIf this builds on a script that has not run yet, --verify=off records it unchecked", failure)
	}
	for _, note := range drafts[0].Notes {
		fmt.Fprintln(f.screen(), termtext.Text(note))
	}
	return nil
}

func rehearseAction(action script.Action, drafts []*op.Draft) error {
	if len(drafts) == 1 {
		return drafts[0].Apply(action.Ops...)
	}
	groups, err := action.Pairs(drafts[0].Editor)
	for i := 0; err == nil && i < len(groups); i++ {
		err = op.Transfer{Pairs: groups[i]}.Apply(drafts[0], drafts[1])
	}
	return err
}
