package workflows

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/merge"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Merge is the menu's entry for `merge`.
func Merge(host *ui.Host, press string) ui.Action {
	return entry(host, press, "merge", "join a forked state into this one", askMerge)
}

// errStandardInput refuses "-", which would take the keys away from the TUI.
var errStandardInput = errors.New("standard input cannot be read here; name a file")

// merging is what the user has said of a merge.
type merging struct {
	other, base           string
	twoWay, ignoreLineage bool
	// rest, unless it is "", settles every conflict without a question.
	rest diff.Side
}

func askMerge(host *ui.Host) {
	other := ui.Operand("other state", "A file, a directory, a URL, workspace:NAME or version:ID. It is only read.")
	base := ui.TextSetting(hint.Base, "A state that both descend from. Left empty, it is looked for in history.")
	twoWay := ui.Switch(hint.TwoWay, "Use no base, so that nothing counts as removed.")
	ignoreLineage := ui.Switch(hint.IgnoreLineage, "Accept a state of another lineage.")
	ours := ui.Switch(hint.Ours, "Settle every conflict for this state.")
	theirs := ui.Switch(hint.Theirs, "Settle every conflict for the other state.")
	intro := introduce(host, `Join another state ("theirs") into this one ("ours"). You settle each conflict.`)
	host.Form("Merge", intro, []*ui.Field{other, base, twoWay, ignoreLineage, ours, theirs}, func(form *ui.Form) error {
		m := merging{other: other.Text(), base: base.Text(), twoWay: twoWay.On(), ignoreLineage: ignoreLineage.On()}
		switch {
		case m.other == "":
			return errors.New("name the other state")
		case m.other == "-" || m.base == "-":
			return errStandardInput
		case m.base != "" && m.twoWay:
			return errors.New("--base cannot go with --two-way")
		case ours.On() && theirs.On():
			return errors.New("--ours cannot go with --theirs")
		case ours.On():
			m.rest = diff.Ours
		case theirs.On():
			m.rest = diff.Theirs
		}
		command := termtext.Command("merge", secret.WithoutCredentials(m.other)) + form.Switches()
		review.Open(host, review.Request{Title: "Merge", Command: command, Settings: form.Settings(), Propose: m.propose})
		return nil
	})
}

func (m merging) propose(ctx context.Context, job *ui.Job, s *stage.Stage, w *pipeline.Write) error {
	noteStaged(s, w)
	opts, err := m.options(ctx, job, w)
	if err != nil {
		return err
	}
	other, err := history.ReadExisting(ctx, w.Session, m.other)
	if err != nil {
		return err
	}
	_, err = merge.Propose(ctx, w, other, opts)
	return err
}

func (m merging) options(ctx context.Context, job *ui.Job, w *pipeline.Write) (opts merge.Options, err error) {
	opts = merge.Options{TwoWay: m.twoWay, IgnoreLineage: m.ignoreLineage}
	opts.Rest = m.rest
	opts.Ask = askAboutConflicts(job)
	if m.base == "" {
		return opts, nil
	}
	opts.Base, err = history.ReadExisting(ctx, w.Session, m.base)
	if err != nil {
		return opts, fmt.Errorf("--base: %w", err)
	}
	return opts, nil
}

// askAboutConflicts puts "leave it" under the cursor, so that Enter by habit gives up neither side. Esc stops the merge.
func askAboutConflicts(job *ui.Job) func(context.Context, merge.Conflict) (diff.Side, error) {
	asked := 0
	return func(ctx context.Context, conflict merge.Conflict) (diff.Side, error) {
		var text strings.Builder
		if err := conflict.Print(&text, ui.Colours); err != nil {
			return "", err
		}
		sides := []diff.Side{"", diff.Ours, diff.Theirs}
		choices := []string{"leave it open, so that nothing is written", "ours     as this state has it", "theirs   as the other state has it"}
		if conflict.MayKeepBoth {
			sides = append(sides, diff.Both)
			choices = append(choices, "both     they are two objects")
		}
		asked++
		i, err := job.Ask(ctx, fmt.Sprintf("Conflict %d: keep which?", asked), text.String(), choices)
		if err != nil {
			return "", err
		}
		if i < 0 {
			job.Cancel()
			return "", context.Canceled
		}
		return sides[i], nil
	}
}
