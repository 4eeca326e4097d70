package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/write/extedit"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// editSession is one text, edited until it is written or given up.
type editSession struct {
	f       *factory
	rewrite op.Rewrite

	file   *extedit.File
	stored []byte // the state that the text was taken from
	last   *write
}

func newEditCommand(f *factory) *cobra.Command {
	s := &editSession{f: f}
	cmd := &cobra.Command{
		Use:     "edit [ADDR]",
		GroupID: groupChange,
		Short:   "Change the state, or one object, in your editor",
		Long: `Open the state's JSON, or one object's, in $VISUAL or $EDITOR, with the lock held.

What you save is validated, shown and verified before it is written. Leave the serial
and the lineage as they are. If your text is not written it is kept, and you are told where,
unless the state is encrypted.`,
		Example: `  tfsurgeon edit aws_instance.web
  EDITOR='code --wait' tfsurgeon edit`,
		Args:              arguments(0, 1),
		ValidArgsFunction: f.completeFirstAddress,
	}
	flags := addWriteFlags(cmd)
	cmd.Flags().StringVar(&s.rewrite.Deposed, "deposed", "", "edit the deposed object with this `KEY`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			s.rewrite.Address = args[0]
		} else if s.rewrite.Deposed != "" {
			return cmdline.Errorf("--deposed needs ADDR")
		}
		for {
			err := f.write(cmd, flags, s.propose)
			if err == nil || !s.reopen(cmd.Context(), err) {
				return s.finish(err)
			}
		}
	}
	return cmd
}

func (s *editSession) propose(ctx context.Context, w *write) error {
	s.last = w
	side := w.Sides[0]
	if side.Stored == nil {
		return session.NoStateAt(side.Target)
	}
	if s.file != nil && !bytes.Equal(side.Stored, s.stored) {
		return fmt.Errorf("your text is from an earlier state: %w", backend.ErrChanged)
	}
	state, err := w.State(side)
	if err != nil {
		return err
	}
	if s.file == nil {
		text, err := s.rewrite.Original(state)
		if err != nil {
			return err
		}
		if s.file, err = extedit.NewFile(side.Target, text); err != nil {
			return err
		}
		s.stored = side.Stored
	}
	saved, err := s.file.Edit(ctx, s.runEditor)
	if err != nil || saved == nil {
		return err
	}
	result, notes, err := s.rewrite.Result(state, saved, w.CheckingPolicy(ctx, side))
	if err != nil {
		return err
	}
	w.Notes = notes
	return side.Propose(txn.Proposal{State: result})
}

func (s *editSession) runEditor(editor *exec.Cmd) error {
	s.f.progress.Stop()
	editor.Stdin = s.f.in
	editor.Stdout = s.f.out.w
	editor.Stderr = s.f.errOut
	if s.f.flags.json {
		editor.Stdout = s.f.errOut
	}
	return editor.Run()
}

// unsaved reports that the file holds work that the state does not.
func (s *editSession) unsaved() bool {
	return s.file != nil && s.last.Record == nil && s.file.Changed()
}

func (s *editSession) reopen(ctx context.Context, failure error) bool {
	if !s.unsaved() || !s.f.canAsk() || ctx.Err() != nil || exitCode(failure) == exitRetry {
		return false
	}
	s.f.Warnf("%s", s.f.Describe(ctx, failure))
	again, _ := s.f.confirm(ctx, "Reopen your text?")
	return again
}

func (s *editSession) finish(err error) error {
	switch {
	case s.file == nil:
		return err
	case !s.unsaved(), err == nil && !s.last.Changed():
		return errors.Join(err, s.file.Remove())
	case s.file.Path == "":
		fmt.Fprintln(s.f.errOut, "Your text is not kept, since the state is encrypted.")
		return err
	}
	// The path stays out of the error, where a secret that it happens to contain would be masked.
	fmt.Fprintf(s.f.errOut, "Your text is kept in %s. It may hold secrets; delete it when you are done.\n", termtext.Line(s.file.Path))
	return err
}
