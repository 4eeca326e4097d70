// Package propose turns an adoption into a write, and reports what became of each object.
package propose

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Prepare works out how to adopt objects into the first side, which may have no state yet.
func Prepare(ctx context.Context, w *pipeline.Write, opts engine.Options) (*engine.Proposal, error) {
	state, err := w.State(w.Sides[0])
	if err == nil && opts.Emit {
		err = w.NeedConfiguration(w.Sides[0])
	}
	if err != nil {
		return nil, err
	}
	opts.Targeted = w.Policy == verify.Off
	// The transaction verifies with the same Runner, which remembers the last plan.
	if !opts.AllowDuplicate {
		return PrepareUnshared(ctx, w.Session, w.Sides[0].Target, state, opts)
	}
	return engine.Prepare(ctx, w.Session.Runner(w.Sides[0].Target), state, opts)
}

// Scripted returns the requests that Emit leaves to a script, each with the consent that it was given.
func Scripted(proposal *engine.Proposal, opts engine.Options) (requests []engine.Request) {
	for i, o := range proposal.Objects {
		if !isScripted(o, opts) {
			continue
		}
		request := opts.Requests[i]
		request.Address = o.Address
		request.AllowUnread = o.Unread
		for _, update := range o.Updates {
			request.AllowUpdate = append(request.AllowUpdate, update.Path)
		}
		requests = append(requests, request)
	}
	return requests
}

func isScripted(o engine.Object, opts engine.Options) bool {
	return opts.Emit && o.Err == nil && o.Method == engine.ModeSkeleton
}

// Adoption hands the transaction the objects that converged, and any further files.
func Adoption(w *pipeline.Write, proposal *engine.Proposal, opts engine.Options, more ...txn.File) error {
	side := w.Sides[0]
	objects := slices.DeleteFunc(slices.Clone(proposal.Objects), func(o engine.Object) bool { return o.Err != nil })
	if len(objects) == 0 {
		return nil
	}
	Adopting(side, objects, opts)
	files, err := Files(w, proposal)
	if err != nil {
		return err
	}
	return side.Propose(txn.Proposal{State: proposal.State, Files: append(files, more...)})
}

// Files are those that an adoption adds to the root module of the write's first side.
func Files(w *pipeline.Write, proposal *engine.Proposal) ([]txn.File, error) {
	dir, err := filepath.Abs(w.Session.Runner(w.Sides[0].Target).Root().Dir)
	if err != nil {
		return nil, err
	}
	files := make([]txn.File, len(proposal.Files))
	for i, file := range proposal.Files {
		files[i] = txn.File{Path: filepath.Join(dir, file.Path), Content: file.Content, Mode: file.Mode, Secret: file.Secret, Base: file.Base}
	}
	return files, nil
}

// Adopting tells a side's verification what adoption did and did not show of the objects that converged.
func Adopting(side *txn.Side, objects []engine.Object, opts engine.Options) {
	side.Module = &side.Target // Adoption plans even a bare state, so the verdict costs nothing.
	side.Purpose.AllowUnconfirmed = opts.AllowUnverified
	side.Purpose.AllowDuplicate = opts.AllowDuplicate
	scripted := map[string]bool{}
	for _, o := range objects {
		if isScripted(o, opts) {
			scripted[o.Address] = true
			side.Purpose.Expects = func(c tfplan.Change) bool { return c.Kind == tfplan.KindCreate && scripted[c.Address] }
		} else {
			side.Purpose.Adopted = append(side.Purpose.Adopted, o.Address)
		}
		side.Purpose.AllowUpdate(o.Address, o.Changing)
		if !o.Verified {
			side.Purpose.Unconfirmed = append(side.Purpose.Unconfirmed, o.Address)
		}
	}
}

var roundSteps = map[string]string{"import": "Importing", "skeleton": "Building skeletons", "read": "Reading what the import left out", "validate": "Validating", "correct": "Correcting"}

// DescribeRound says on one line how far an adoption has come.
func DescribeRound(style termtext.Style, r engine.Round) string {
	heading := fmt.Sprintf("%s, round %d:", cmp.Or(roundSteps[r.Step], r.Step), r.Number)
	return fmt.Sprintf("%s %d to go, %d settled, %d failed", style.Bold(heading), r.Unsettled, r.Settled, r.Failed)
}
