// Package forget proposes to forget objects, in the state or by removed blocks, and says what to do if the plan objects.
package forget

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Propose proposes a removal, and returns what it leaves unmanaged. Unless blocksFile is "", removed blocks go
// there and the state stays as it is. Discards name the values that a filter may lose.
func Propose(ctx context.Context, w *pipeline.Write, remove op.Remove, blocksFile string, discards loss.Discards) ([]op.Unmanaged, error) {
	r := &removal{remove: remove, blocksFile: blocksFile, frontend: w.Session.Frontend}
	draft, err := w.Apply(ctx, w.Sides[0], r)
	if err != nil {
		return nil, err
	}
	if err := r.consentToLose(ctx, w, discards); err != nil {
		return nil, err
	}
	w.Advise = r.advise
	if blocksFile != "" {
		err = w.Emit(ctx, w.Sides[0], blocksFile, draft, r.blocks)
	}
	return r.found.Unmanaged, err
}

// removal is an op that keeps what it looked up, for the report.
type removal struct {
	remove     op.Remove
	blocksFile string
	frontend   hint.Frontend
	found      op.Removal
	blocks     []tfconfig.Block
}

func (r *removal) Apply(d *op.Draft) (err error) {
	r.found, err = r.remove.Resolve(d)
	if err != nil {
		return err
	}
	if r.blocksFile == "" {
		return r.found.Apply(d)
	}
	r.blocks, err = r.found.Blocks(d)
	return err
}

// consentToLose asks about the values that a filter takes with it. An address is consent for its objects, but a filter names none.
func (r *removal) consentToLose(ctx context.Context, w *pipeline.Write, discards loss.Discards) error {
	if r.remove.Filter.IsZero() {
		return nil
	}
	side := w.Sides[0]
	stored, err := w.State(side)
	if err != nil {
		return err
	}
	named := slices.Clone(discards)
	for _, text := range r.remove.Addresses {
		if _, err := statefile.ParseAddr(text); err == nil {
			named = append(named, text)
		}
	}
	losses := loss.OfForgetting(stored, r.found.Objects, w.Session.Secrets(side.Target))
	return w.ConsentToLose(ctx, "Forgetting what passes the filters", named.Unnamed(losses))
}

// advise names the usual cause of a failed verification: the configuration still has what is removed.
func (r *removal) advise(verdict *verify.Verdict) string {
	if r.blocksFile != "" && verdict.AfterUnplannable {
		return "A removed block needs Terraform 1.7 or OpenTofu 1.10, and what it names must first be deleted from the configuration."
	}
	removed := map[string]bool{}
	for _, u := range r.found.Unmanaged {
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
		"Delete the block, or the key from its count or for_each, and try again." +
		hint.Sprintf(r.frontend, " If you mean to create or adopt it anew, pass %s.", hint.Verify.To(string(verify.Off)))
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
