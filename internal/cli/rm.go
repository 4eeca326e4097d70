package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// removeRun is one rm. As an op, it keeps what it looked up for the report.
type removeRun struct {
	remove  op.Remove
	emit    *emitFlags
	removal op.Removal
	blocks  []tfconfig.Block
}

func newRemoveCommand(f *factory) *cobra.Command {
	run := &removeRun{}
	cmd := &cobra.Command{
		Use:     "rm ADDR...",
		GroupID: groupChange,
		Short:   "Forget objects or outputs, without destroying anything",
		Long: `Forget instances, resources, modules or outputs. The real objects go on existing,
so their IDs are listed. Delete their blocks from the configuration first.`,
		Example: `  tfsurgeon rm aws_instance.old 'module.legacy_*' output.password
  tfsurgeon rm aws_instance.web --deposed 1a2b3c4d
  tfsurgeon rm module.network --emit`,
		Args:              arguments(1, -1),
		ValidArgsFunction: f.completeAddresses,
	}
	flags := addWriteFlags(cmd)
	run.emit = addEmitFlags(cmd, f, "removed")
	cmd.Flags().StringVar(&run.remove.Deposed, "deposed", "", "forget only the deposed object with this `KEY`")
	cmd.Flags().BoolVar(&run.remove.AllDeposed, "all-deposed", false, "forget only deposed objects")
	exclusive(cmd, "deposed", "all-deposed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run.remove.Addresses = args
		return f.write(cmd, flags, run.propose)
	}
	return cmd
}

func (r *removeRun) Apply(d *op.Draft) (err error) {
	if r.removal, err = r.remove.Resolve(d); err != nil {
		return err
	}
	if r.emit.emit {
		r.blocks, err = r.removal.Blocks(d)
		return err
	}
	return r.removal.Apply(d)
}

func (r *removeRun) propose(ctx context.Context, w *write) error {
	draft, err := w.Apply(ctx, w.Sides[0], r)
	if err != nil {
		return err
	}
	w.Advise = r.advise
	w.document = struct {
		Unmanaged []op.Unmanaged `json:"unmanaged"`
	}{r.removal.Unmanaged}
	if r.emit.emit {
		return w.Emit(ctx, w.Sides[0], r.emit.out, draft, r.blocks)
	}
	return nil
}

// advise names the usual cause of a failed verification: the configuration still has what is removed.
func (r *removeRun) advise(verdict *verify.Verdict) string {
	if r.emit.emit && verdict.AfterUnplannable {
		return "A removed block needs Terraform 1.7 or OpenTofu 1.10, and what it names must first be deleted from the configuration."
	}
	removed := map[string]bool{}
	for _, u := range r.removal.Unmanaged {
		removed[u.Address] = true
	}
	var declared []string
	for _, finding := range verdict.Objections() {
		if finding.Kind == tfplan.KindCreate && removed[finding.Address] {
			declared = append(declared, finding.Address)
		}
	}
	if len(declared) == 0 {
		return ""
	}
	if actions := closeGap(verdict, declared); actions != nil {
		return "If you took an element out of the middle of a list, the objects after it must move down in the same write.\n" +
			"Stage these in the TUI, or make them the actions of one script for `tfsurgeon run`:\n  " + strings.Join(actions, "\n  ")
	}
	return "Still in the configuration, so Terraform would create it again: " + termtext.Some(declared, 5) + ".\n" +
		"Delete the block, or the key from its count or for_each, and try again. If you mean to create or adopt it anew, pass --verify=off."
}

// closeGap lists the actions that forget one instance of a count and move the later ones down. It is nil unless the plan destroys a later one.
func closeGap(verdict *verify.Verdict, forgotten []string) []string {
	gap, err := statefile.ParseAddr(forgotten[0])
	first, counted := gap.Key.Int()
	if err != nil || !counted || len(forgotten) > 1 {
		return nil
	}
	last := first
	for _, finding := range verdict.Findings {
		if finding.Kind == tfplan.KindDestroy && finding.Addr.Resource() == gap.Resource() {
			index, _ := finding.Addr.Key.Int()
			last = max(last, index)
		}
	}
	if last == first {
		return nil
	}
	instance := func(index int) string { return fmt.Sprintf("%s[%d]", gap.Resource(), index) }
	actions := []string{termtext.Command("rm", gap.String())}
	for index := first; index < last; index++ {
		actions = append(actions, termtext.Command("mv", instance(index+1), instance(index)))
	}
	return actions
}
