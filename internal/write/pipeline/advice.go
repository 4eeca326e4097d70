package pipeline

import (
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Advised adds to a verdict's refusal how to go on. It returns any other error as it is.
func (w *Write) Advised(err error) error {
	if _, refused := errors.AsType[*verify.RefusedError](err); !refused {
		return err
	}
	worst := w.worstSide()
	averts := worst.Purpose.Averts
	blocksFallShort := averts != nil && slices.ContainsFunc(worst.Verdict.Objections(), func(f verify.Finding) bool { return averts(f.Change) })
	if blocksFallShort {
		return hint.With(err, "The blocks do not save every object that they name, so do not apply. Check their addresses, and the moved and removed blocks that the configuration has already.")
	}
	if w.Advise != nil && worst.Verdict.Failed() {
		if advice := w.Advise(worst.Verdict); advice != "" {
			return hint.With(err, "%s", advice)
		}
	}
	return AdviseOn(err, w.Session, worst.Verdict, worst.Target)
}

// worstSide is the first that has Failed or, without one, the last that is refused.
func (w *Write) worstSide() *txn.Side {
	var worst *txn.Side
	for _, side := range w.Sides {
		if side.Verdict.Err() != nil && (worst == nil || !worst.Verdict.Failed()) {
			worst = side
		}
	}
	return worst
}

// AdviseOn adds to err the narrowest way past a verdict on target's state.
func AdviseOn(err error, sess *session.Session, verdict *verify.Verdict, target locate.Target) error {
	failsInSharer := func(other *verify.Verdict) bool { return other.Failed() && other.IsElsewhere() }
	failsInReader := func(other *verify.Verdict) bool { return other.Failed() && other.ReadsOutputs }
	failsOnlyElsewhere := len(verdict.Objections()) == 0
	switch {
	case verdict.Level == verify.NotVerified:
		return hint.Repeat(err, "To write it all the same", hint.AllowUnverified.On())
	case verdict.OnlyOutputsObject():
		return hint.Repeat(err, "If the outputs are meant to change", hint.AllowOutputChanges.On())
	case failsOnlyElsewhere && slices.ContainsFunc(verdict.Workspaces, failsInReader):
		return hint.With(err, "Others read the outputs that this changes. Change those first, or keep the outputs.")
	case failsOnlyElsewhere && slices.ContainsFunc(verdict.Workspaces, failsInSharer):
		return adviseOnSharing(err, target.Unit)
	case failsOnlyElsewhere && slices.ContainsFunc(verdict.Workspaces, (*verify.Verdict).Failed):
		err = hint.With(err, "Every workspace shares the configuration. Write blocks that suit them all yourself.")
		return hint.With(err, "Moved and removed blocks are not needed if you leave out %s, and change the state of each workspace in turn.", hint.Emit)
	}
	off := hint.Verify.To(string(verify.Off))
	for _, finding := range verdict.Objections() {
		if finding.Duplicates != "" {
			err = hint.With(err, "If its block was renamed, move the object instead:\n  %s", sess.Command(target, "mv", finding.Duplicates, finding.Address))
			return hint.With(err, "If you mean to have a second one, %s writes without a plan.", off)
		}
	}
	return hint.With(err, "Correct the command or the configuration, and try again. If you mean that plan, %s writes without one.", off)
}

// adviseOnSharing is for new blocks that suit this state, and not another that uses the same module. unit is nil for a plain root module.
func adviseOnSharing(err error, unit *terragrunt.Unit) error {
	switch {
	case unit == nil || unit.ModuleDir() == unit.Dir:
		return hint.With(err, "Others use this module too. Write blocks that suit them all by hand, as with count, and try again.")
	case terragrunt.InStack(terragrunt.ConfigOf(unit.Dir)):
		return hint.With(err, "Other units share this module, and a stack generates this one. %s, and try again.", terragrunt.StackAdvice(unit.Dir, "the new blocks"))
	}
	return hint.Repeat(err, "Others share this module. To keep the new blocks to this unit", hint.InUnit.On())
}
