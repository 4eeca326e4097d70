package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func newPushCommand(f *factory) *cobra.Command {
	var push txn.Push
	var replaceSerial uint64
	var create bool
	var discards loss.Discards
	cmd := &cobra.Command{
		Use:     "push FILE",
		GroupID: groupChange,
		Short:   "Store a hand-edited state, without losing anyone's write",
		Long: `Store FILE, or standard input for -, under the stored lineage and the next serial.
Its other bytes stay as they are, in plain UTF-8.

Say which state you edited: give the serial that you pulled to --replace-serial,
or raise the file's serial by exactly one. Any other file is refused, with a list
of what it would change. So is one that Terraform would not load whole.

A file that lacks a stored object, or overwrites a secret or a generated value,
may be older than its serial says. Agree at the terminal, or with --discard.`,
		Example: `  tfsurgeon pull > edited.tfstate     # serial 41
  tfsurgeon push edited.tfstate --replace-serial 41
  tfsurgeon pull | jq '.serial += 1 | del(.outputs.old)' | tfsurgeon push - --yes`,
		Args: arguments(1, 1),
	}
	flags := addWriteFlags(cmd)
	cmd.Flags().Uint64Var(&replaceSerial, "replace-serial", 0, "replace the stored state if its serial is `N`, whatever the file's own")
	cmd.Flags().BoolVar(&push.IgnoreLineage, "ignore-lineage", false, "accept a file of another lineage, or of none; needs --replace-serial")
	cmd.Flags().BoolVar(&create, "create", false, "create the file or workspace that --state or --workspace names")
	addDiscardFlag(cmd, &discards)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("replace-serial") {
			push.ReplaceSerial = &replaceSerial
		}
		// Before the lock: FILE may be a pipe from a command that needs it.
		data, err := f.readInput(cmd.Context(), args[0], textenc.MaxState)
		if err != nil {
			return err
		}
		if push.File, err = statefile.Parse(data); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		target, err := f.Locate(cmd.Context(), locate.Options{State: f.State, Workspace: f.Workspace, Create: create})
		if err != nil {
			return err
		}
		f.Protect(target, push.File)
		return f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) error {
			return w.proposePush(ctx, push, discards)
		})
	}
	return cmd
}

func (w *write) proposePush(ctx context.Context, push txn.Push, discards loss.Discards) error {
	side := w.Sides[0]
	losses := discards.Unnamed(w.Losses(side, push.File))
	notes, err := side.ProposePush(push)
	if refusal, ok := errors.AsType[*txn.PushRefusal](err); ok {
		return w.refusePush(side, refusal, losses)
	}
	if err != nil {
		return err
	}
	w.Notes = append(w.Notes, notes...)
	if encoding := push.File.Encoding(); encoding != "" && side.Changed() {
		w.Notes = append(w.Notes, "The file is "+encoding+", and is stored as plain UTF-8.")
	}
	return w.ConsentToLose(ctx, "Pushing this file", losses)
}

// refusePush shows what an override would do to the stored state, and gives the command that overrides.
func (w *write) refusePush(side *txn.Side, refusal *txn.PushRefusal, losses []loss.Loss) error {
	var overrides []string
	if refusal.OtherLineage {
		overrides = append(overrides, "--ignore-lineage")
	}
	advice := "What is stored does not parse, so it cannot be compared whole. To push all the same"
	if refusal.Difference != nil {
		overrides = append(overrides, "--replace-serial", strconv.FormatUint(*refusal.StoredSerial, 10))
		changes := preview.New(refusal.Difference, w.f.Secrets(side.Target))
		w.document = struct {
			StoredSerial uint64           `json:"stored_serial"`
			WouldChange  *preview.Preview `json:"would_change"`
		}{*refusal.StoredSerial, changes}
		fmt.Fprintln(w.Screen(), w.Style.Bold("Pushing this file would make these changes. Any that you did not make takes back someone's work:"))
		if err := changes.Text(w.Screen(), w.Style, preview.Full); err != nil {
			return err
		}
		fmt.Fprintf(w.Screen(), "%s: %s.\n", termtext.Line(w.f.ShortPath(side.Target.Store.Location())), changes.Summary())
		advice = "Pull again and repeat your edit. Or, if you mean every change that is listed"
	}
	reason := refusal.Error()
	if len(losses) > 0 {
		reason += "\n" + loss.Choice("Pushing this file", losses).Stake
		overrides = append(overrides, hint.Words(loss.Answers(losses)...)...)
	}
	err := hint.With(errors.New(reason), "%s", advice+", run:\n  "+w.f.repeatWith(overrides...))
	if refusal.Outdated {
		return errkind.Transient.Mark(err)
	}
	return err
}
