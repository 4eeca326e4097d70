package workflows

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Infer is the menu's entry for `mv --infer`.
func Infer(host *ui.Host, press string) ui.Action {
	return entry(host, press, "infer", "find the moves that a refactor needs", askInfer)
}

func askInfer(host *ui.Host) {
	ignores := ui.TextSetting(hint.Ignore, "TYPE.PATH for each attribute that may differ, with spaces between.")
	byName := ui.Switch(hint.ByName, "Settle a tie where name and keys agree.")
	intro := introduce(host, "Pair the plan's destroys with its creates. You then tick the moves to make.")
	host.Form("Infer moves", intro, []*ui.Field{ignores, byName}, func(form *ui.Form) error {
		request := movefinder.Request{ByName: byName.On()}
		for _, text := range strings.Fields(ignores.Text()) {
			ignore, err := movefinder.ParseIgnore(text)
			if err != nil {
				return fmt.Errorf("--ignore: %s", termtext.Line(err.Error()))
			}
			request.Ignores = append(request.Ignores, ignore)
		}
		openSuggestions(host, form, request)
		return nil
	})
}

// inference is what was found for one stored state.
type inference struct {
	stored []byte
	result *movefinder.Result
	// account says why the rest did not match.
	account string
}

// infer takes no lock, and keeps nothing of the write in which it tries the moves.
func infer(ctx context.Context, job *ui.Job, sess *session.Session, target locate.Target, request movefinder.Request) (*inference, error) {
	var account strings.Builder
	opts := pipeline.Options{DryRun: true, Screen: func() io.Writer { return &account }, Style: ui.Colours, Ask: job.Consent(sess)}
	w, err := pipeline.Begin(ctx, sess, opts, target)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	result, err := moves.Survey(ctx, w, request)
	if err != nil {
		return nil, err
	}
	return &inference{stored: w.Sides[0].Stored, result: result, account: strings.TrimSpace(account.String())}, nil
}
