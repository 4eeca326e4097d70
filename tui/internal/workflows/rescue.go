package workflows

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/rescue"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/adoption"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Rescue is the menu's entry for `rescue`.
func Rescue(host *ui.Host, press string) ui.Action {
	return entry(host, press, "rescue", "recover from an interrupted apply", askRescue)
}

// rescuing is one review's rescue. Its tries run one after another.
type rescuing struct {
	opts    rescue.Options
	logFile string
	merging merging
	// since and unlock are the form's, so only the program's goroutine may touch them.
	since, unlock *ui.Field

	run *rescue.Run
}

func askRescue(host *ui.Host) {
	logFile := ui.TextSetting(hint.Log, "A file with the apply's output, plain or JSON, to take IDs from.")
	since := ui.TextSetting(hint.Since, "When the apply began, as 2026-03-01T14:30:00Z. Left empty, its lock tells.")
	unlock := ui.TextSetting(hint.Unlock, "The ID of a lock whose holder you know to have ended.")
	checked := ui.TextSetting(hint.Checked, "The names of the doubts that you have settled, with spaces between.")
	base := ui.TextSetting(hint.Base, "The state that the apply began from, to merge errored.tfstate against.")
	also := ui.TextSetting(hint.Also, "Further states whose objects are to be left alone, with spaces between.")
	forgetGone := ui.Switch(hint.ForgetGone, "Forget the entries whose objects are gone.")
	fromNothing := ui.Switch(hint.FromNothing, "Go on with no stored state, although a backup has objects.")
	ignoreLineage := ui.Switch(hint.IgnoreLineage, "Accept an errored.tfstate of another lineage.")
	fields := []*ui.Field{logFile, since, unlock, checked, base, also, forgetGone, fromNothing, ignoreLineage}
	intro := introduce(host, "Find what an interrupted apply left. Every field may stay empty.")
	host.Form("Rescue", intro, fields, func(form *ui.Form) (err error) {
		r := &rescuing{
			opts:    rescue.Options{Unlock: unlock.Text(), Checked: strings.Fields(checked.Text()), ForgetGone: forgetGone.On(), FromNothing: fromNothing.On()},
			merging: merging{base: base.Text(), ignoreLineage: ignoreLineage.On()},
			logFile: logFile.Text(), since: since, unlock: unlock,
		}
		r.opts.Others.Also = strings.Fields(also.Text())
		if r.logFile == "-" || r.merging.base == "-" || slices.Contains(r.opts.Others.Also, "-") {
			return errStandardInput
		}
		if since.Text() != "" {
			r.opts.Since, err = rescue.ParseSince(since.Text())
			if err != nil {
				return fmt.Errorf("--since %w", err)
			}
		}
		review.Open(host, review.Request{
			Title: "Rescue", Command: "rescue" + form.Switches(), Settings: form.Settings(), FollowsPolicy: true,
			Propose: r.propose, Conclude: func() { r.run.Conclude() },
		})
		return nil
	})
}

func (r *rescuing) propose(ctx context.Context, job *ui.Job, s *stage.Stage, w *pipeline.Write) error {
	noteStaged(s, w)
	opts, err := r.options(ctx, job, w)
	if err != nil {
		return err
	}
	r.run, err = rescue.Open(ctx, w.Session, w.Options, opts)
	if err != nil {
		return err
	}
	if err := checkSameState(w.Sides[0].Target, r.run.Target); err != nil {
		return err
	}
	err = r.run.ClearLock(ctx)
	r.rememberLock(job)
	if err != nil {
		return err
	}
	return r.run.Propose(ctx, w)
}

func (r *rescuing) options(ctx context.Context, job *ui.Job, w *pipeline.Write) (opts rescue.Options, err error) {
	opts = r.opts
	opts.Matching = adoption.Matching(job, w)
	opts.Matching.Adopt.ConfirmUnread = propose.AskAboutUnread(w.Ask)
	opts.Merge, err = r.merging.options(ctx, job, w)
	if err != nil || r.logFile == "" {
		return opts, err
	}
	data, err := textenc.MaxState.ReadFile(w.Session.InputPath(r.logFile))
	if err == nil {
		opts.Log, err = applylog.Parse(data)
	}
	if err != nil {
		return opts, fmt.Errorf("--log: %w", err)
	}
	return opts, nil
}

// rememberLock offers a held lock's ID to the form. Of one that was released it keeps the time, which the next try could not find.
func (r *rescuing) rememberLock(job *ui.Job) {
	report := &r.run.Report
	var ids []string
	for _, lock := range report.Locks {
		ids = append(ids, lock.ID)
	}
	job.Post(func() { r.unlock.Suggest(ids) })
	if !report.Released {
		return
	}
	r.opts.Unlock = ""
	r.opts.Since = report.Since
	since := ""
	if !report.Since.IsZero() {
		since = report.Since.UTC().Format(time.RFC3339)
	}
	job.Post(func() {
		r.unlock.SetText("")
		r.since.SetText(since)
	})
}
