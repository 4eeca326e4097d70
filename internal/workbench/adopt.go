package workbench

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
)

// PrepareAdoption works out how to adopt objects into the first side, which may have no state yet.
func (w *Write) PrepareAdoption(ctx context.Context, opts adopt.Options) (*adopt.Proposal, error) {
	state, err := w.State(w.Sides[0])
	if err == nil && opts.Emit {
		err = w.needConfiguration(w.Sides[0])
	}
	if err != nil {
		return nil, err
	}
	// The transaction verifies with the same Runner, which remembers the last plan.
	return adopt.Prepare(tfrun.NewContext(ctx, w.Bench.Runner(w.Sides[0].Target)), state, opts)
}

// ProposeAdoption hands the transaction the objects that converged.
func (w *Write) ProposeAdoption(proposal *adopt.Proposal, opts adopt.Options) error {
	side := w.Sides[0]
	objects := slices.DeleteFunc(slices.Clone(proposal.Objects), func(o adopt.Object) bool { return o.Err != nil })
	if len(objects) == 0 {
		return nil
	}
	// Adoption plans even a bare state, so the verdict costs nothing.
	w.Intent.Policy = verify.NoWorse
	if opts.Emit {
		w.Intent.Policy = verify.Off
		w.Intent.Expected = func(c tfrun.Change) bool {
			return c.Kind == tfrun.KindImport && slices.Contains(w.Intent.MustBeNoOp, c.Address)
		}
	}
	for _, o := range objects {
		w.Intent.MustBeNoOp = append(w.Intent.MustBeNoOp, o.Address)
	}
	if !opts.Emit {
		w.QualifyVerdict(objects)
	}
	dir, err := filepath.Abs(w.Bench.Runner(side.Target).Root().Dir)
	if err != nil {
		return err
	}
	files := make([]txn.File, len(proposal.Files))
	for i, file := range proposal.Files {
		files[i] = txn.File{Path: filepath.Join(dir, file.Path), Content: file.Content, Mode: file.Mode, Secret: file.Secret, Base: file.Base}
	}
	return side.Propose(txn.Proposal{State: proposal.State, Files: files})
}

// QualifyVerdict makes the write's verdict say what adoption itself did and did not show.
func (w *Write) QualifyVerdict(objects []adopt.Object) {
	check := w.Verifier
	w.Verifier = func(ctx context.Context, side *txn.Side, runner *tfrun.Runner, request verify.Request) (*verify.Verdict, error) {
		verdict, err := check(ctx, side, runner, request)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			if !o.Verified {
				verdict.Unverified = append(verdict.Unverified, o.Address)
			}
			if verdict.Outcome == verify.Skipped {
				verdict.PlannedAlone = append(verdict.PlannedAlone, o.Address)
			}
		}
		return verdict, nil
	}
}

var roundSteps = map[string]string{"import": "Importing", "skeleton": "Building skeletons", "read": "Reading what the import left out", "validate": "Validating", "correct": "Correcting"}

// DescribeRound says on one line how far an adoption has come.
func DescribeRound(style render.Style, r adopt.Round) string {
	heading := fmt.Sprintf("%s, round %d:", cmp.Or(roundSteps[r.Step], r.Step), r.Number)
	return fmt.Sprintf("%s %d to go, %d settled, %d failed", style.Bold(heading), r.Unsettled, r.Settled, r.Failed)
}
