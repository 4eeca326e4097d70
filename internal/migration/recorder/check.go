package recorder

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ErrSecret refuses an action that holds a secret.
var ErrSecret = errors.New("this would put a secret into the script. " +
	"Record set with --value-file FILE, or write the action by hand with --value-env NAME")

// CheckPending refuses a script that the history has, since no run would look at it again.
func CheckPending(ctx context.Context, sess *session.Session, reader script.Reader, path string) error {
	settings, err := reader.Settings("")
	if err == nil && settings.History == nil {
		return nil
	}
	var records *script.Records
	if err == nil {
		for _, secret := range settings.Secrets {
			sess.AddSecret(secret)
		}
		records, err = settings.History.Read(ctx)
	}
	if err != nil {
		sess.Warnf("cannot tell whether %s has been applied already: %s", path, sess.Scrub(err.Error()))
		return nil
	}
	absolute, err := filepath.Abs(path)
	if _, applied := records.Applied(absolute); applied {
		return fmt.Errorf("%s has been applied already, so an action added to it would never run; record in a new file", path)
	}
	return err
}

// Rehearse tries a script on its states in memory, without a lock or a plan. If strict, it must apply.
// Either way, its last action must not hold what the state knows to be a secret. It returns that action's notes.
func Rehearse(ctx context.Context, sess *session.Session, s *script.Script, targets []locate.Target, strict bool) (notes []string, err error) {
	drafts, err := readDrafts(ctx, sess, targets)
	if err != nil {
		return nil, err
	}
	last := s.Actions[len(s.Actions)-1]
	var failure error
	for _, action := range s.Actions {
		for _, value := range action.Secrets {
			sess.AddSecret(value)
		}
		if action.Ops == nil && last.Ops != nil && strict {
			sess.Warnf("what %s on line %d makes is not known yet, so the new action is not checked", action.Verb, action.Line)
			strict = false
		}
		drafts[0].Notes = nil // Only the new action's are shown.
		if err := rehearseAction(action, drafts); failure == nil {
			failure = action.Wrap(err)
		}
	}
	if len(last.Secrets) == 0 && slices.ContainsFunc(last.Ops, func(edit op.Op) bool { return SetsSecret(sess, drafts[0], edit) }) {
		return nil, ErrSecret
	}
	if failure != nil && strict {
		return nil, hint.With(failure, "If this builds on a script that has not run yet, %s records it unchecked.", hint.Verify.To(string(verify.Off)))
	}
	return drafts[0].Notes, nil
}

// ByAddress spells a filtered removal by the addresses that it selects once the earlier actions have run.
func ByAddress(ctx context.Context, sess *session.Session, earlier []script.Action, target locate.Target, remove op.Remove) (verb.Words, error) {
	drafts, err := readDrafts(ctx, sess, []locate.Target{target})
	if err != nil {
		return verb.Words{}, err
	}
	for _, action := range earlier {
		for _, value := range action.Secrets {
			sess.AddSecret(value)
		}
		if err := rehearseAction(action, drafts); err != nil {
			return verb.Words{}, action.Wrap(err)
		}
	}
	plain, err := remove.ByAddress(drafts[0])
	_, words := verb.Spell(plain)
	return words, err
}

func readDrafts(ctx context.Context, sess *session.Session, targets []locate.Target) (drafts []*op.Draft, _ error) {
	for _, target := range targets {
		state, err := sess.ReadState(ctx, target)
		if errors.Is(err, backend.ErrNoState) {
			state = statefile.New()
			err = nil
			if len(drafts) > 0 {
				state = statefile.NewLike(drafts[0].Editor.Base())
			}
		}
		if err != nil {
			return nil, err
		}
		editor, err := state.Edit()
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, &op.Draft{Editor: editor, Secrets: sess.Secrets(target)})
	}
	return drafts, nil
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
