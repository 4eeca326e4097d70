package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/recorder"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

func (f *factory) recordReader() script.Reader {
	return script.Reader{Dir: f.Dir, Env: os.Environ()}
}

// record appends the running command to a script, in place of its transaction.
func (f *factory) record(cmd *cobra.Command, flags *writeFlags, targets []locate.Target, propose proposer) error {
	sides, err := recorder.Sides(f.Session, targets)
	if err != nil {
		return err
	}
	path := f.InputPath(flags.record)
	content, err := textenc.MaxScript.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil {
		if err := recorder.CheckPending(cmd.Context(), f.Session, f.recordReader(), path); err != nil {
			return err
		}
	}
	operands := cmd.Flags().Args()
	if cmdline.Given(cmd.Flags(), "infer") {
		operands, err = f.inferredOperands(cmd, *flags, targets, propose)
		if err != nil || len(operands) == 0 {
			return err
		}
	} else if from := flagText(cmd, "from"); from != "" {
		if operands, err = f.listedOperands(cmd.Context(), from); err != nil {
			return err
		}
	}
	words := verb.Words{Flags: cmdline.Words(cmd.Flags(), script.ActionFlags(cmd.Name())), Operands: operands}
	if flags.filtered != nil {
		// The filters apply to the state as the script's earlier actions leave it, and a stand-in makes even a new script whole.
		standIn := script.ActionWords(cmd.Name(), verb.Words{Operands: []string{"*"}})
		_, draft, err := f.recordReader().Append(path, content, sides, standIn)
		if err != nil {
			return err
		}
		words, err = recorder.ByAddress(cmd.Context(), f.Session, draft.Actions[:len(draft.Actions)-1], targets[0], *flags.filtered)
		if err != nil {
			return err
		}
	}
	content, recorded, err := f.recordReader().Append(path, content, sides, script.ActionWords(cmd.Name(), words))
	if err != nil {
		return err
	}
	action := recorded.Actions[len(recorded.Actions)-1]
	if len(action.Secrets) > 0 && flagText(cmd, "value-file") == "" {
		return recorder.ErrSecret
	}
	notes, err := recorder.Rehearse(cmd.Context(), f.Session, recorded, targets, flags.policy != verify.Off)
	if err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(f.screen(), termtext.Text(note))
	}
	return f.saveRecording(flags, path, content, action.Text)
}

func (f *factory) listedOperands(ctx context.Context, file string) (operands []string, err error) {
	pairs, err := f.readMoves(ctx, file)
	for _, pair := range pairs {
		operands = append(operands, pair.From, pair.To)
	}
	return operands, err
}

// inferredOperands finds the moves by a dry run.
func (f *factory) inferredOperands(cmd *cobra.Command, flags writeFlags, targets []locate.Target, propose proposer) (operands []string, err error) {
	flags.record = ""
	flags.dryRun = true
	err = f.writeTo(cmd, &flags, targets, func(ctx context.Context, w *write) error {
		if err := propose(ctx, w); err != nil {
			return err
		}
		state, err := w.State(w.Sides[0])
		if result, ok := w.document.(*movefinder.Result); ok && err == nil {
			for _, move := range result.Relocations(state) {
				operands = append(operands, move.From.String(), move.To.String())
			}
		}
		return err
	})
	return operands, err
}

func (f *factory) saveRecording(flags *writeFlags, path string, content []byte, action string) error {
	verb := "Would record"
	if !flags.dryRun {
		if err := script.Save(path, content); err != nil {
			return err
		}
		f.Written.Add(journal.SomethingWritten)
		verb = "Recorded"
	}
	fmt.Fprintf(f.screen(), "%s in %s: %s\nNo state was written.\n", verb, termtext.Line(path), termtext.Line(action))
	return f.result(writeDocument{}, struct {
		Recorded bool   `json:"recorded"`
		Script   string `json:"script"`
		Action   string `json:"action"`
	}{!flags.dryRun, path, action})
}
