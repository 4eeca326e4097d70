package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/copyreport"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/write/legacyupgrade"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/setwrite"
)

// extendReplaceProvider adds --states.
func extendReplaceProvider(f *factory, cmd *cobra.Command, flags *writeFlags, v *verb.ReplaceProvider) {
	addSetWriteFlags(cmd, f, flags)
	cmd.Example += "\n  tfsurgeon replace-provider hashicorp/aws example.com/acme/aws --states 'live/**'"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !f.NamesSet() {
			return f.runVerb(cmd, flags, v, args)
		}
		if _, err := v.Read(args, verb.Input{}); err != nil {
			return err
		}
		replace := op.ReplaceProvider{From: args[0], To: args[1], Addresses: args[2:], IfPresent: true}
		return f.writeEach(cmd, flags, func(ctx context.Context, run *setwrite.Run, sess *session.Session, m stateset.Member) (setwrite.Change, error) {
			return run.EditState(ctx, sess, m, func(ctx context.Context, w *pipeline.Write) (any, error) {
				_, err := w.Apply(ctx, w.Sides[0], replace)
				return nil, err
			})
		})
	}
}

func (f *factory) upgradeSet(cmd *cobra.Command, flags *writeFlags, opts legacyupgrade.Options) error {
	return f.writeEach(cmd, flags, func(ctx context.Context, run *setwrite.Run, sess *session.Session, m stateset.Member) (setwrite.Change, error) {
		upgrade, err := legacyupgrade.OpenAt(ctx, sess, m.Target, opts)
		if err != nil {
			return setwrite.Change{}, err
		}
		m.Target = upgrade.Target
		return run.EditState(ctx, sess, m, func(ctx context.Context, w *pipeline.Write) (any, error) { return upgrade.Propose(ctx, w) })
	})
}

func (r *repairCommand) runSet(cmd *cobra.Command, flags *writeFlags) error {
	return r.f.writeEach(cmd, flags, func(ctx context.Context, run *setwrite.Run, sess *session.Session, m stateset.Member) (setwrite.Change, error) {
		return run.Repair(ctx, sess, m, r.schemas)
	})
}

func (c *migrateCommand) runSet(cmd *cobra.Command, opts statecopy.Options, destination string) error {
	f := c.f
	set := statecopy.Set{Destination: destination, Options: opts, Flags: flagsForOneState(cmd), Parallelism: c.parallelism}
	set.Report = func(ctx context.Context, sess *session.Session, m *statecopy.Migration, change *setwrite.Change) {
		copyreport.InSet(ctx, sess, m, change)
		change.Document = new(migrationDocumentOf(m))
	}
	c.write.releaseDeadLocks = true
	return f.writeSet(cmd, c.write, func(ctx context.Context, run *setwrite.Run) ([]*setwrite.Part, int, error) {
		return set.Parts(ctx, f.Session, run)
	})
}

func (f *factory) undoRun(cmd *cobra.Command, flags *writeFlags, undo setwrite.Undo) error {
	if f.State != "" || f.Workspace != "" {
		return cmdline.Errorf("a run is undone in all of its states; for one of them, give the transaction that `tfsurgeon history %s` lists", undo.ID)
	}
	undo.Flags = flagsForOneState(cmd)
	return f.writeSet(cmd, flags, func(ctx context.Context, run *setwrite.Run) ([]*setwrite.Part, int, error) {
		parts, err := run.UndoParts(ctx, undo)
		return parts, 0, err
	})
}
