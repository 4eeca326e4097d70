package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// What a batch shows in full without --verbose.
const (
	mostListedObjects = 100
	mostSharingACause = 25
	mostShownLines    = 80
)

// run adopts a source's objects in one transaction. provider is for those that name none.
func (b *batch) run(cmd *cobra.Command, f *factory, flags *writeFlags, source *adoptSource, opts adopt.Options, provider string) error {
	if source.prepare != nil {
		if err := source.prepare(cmd.Context()); err != nil {
			return unwritten(err)
		}
	}
	var result *batchResult
	var transaction *write
	err := f.write(cmd, flags, func(ctx context.Context, w *write) (err error) {
		transaction = w
		if opts.Requests, err = source.requests(tfrun.NewContext(ctx, f.Runner(w.Sides[0].Target)), w, b); err != nil {
			return err
		}
		for i := range opts.Requests {
			opts.Requests[i].Provider = cmp.Or(opts.Requests[i].Provider, provider)
		}
		result, err = b.propose(ctx, w, opts)
		return err
	})
	switch {
	case b.advice != "" && is[*tfrun.Error](err):
		return fmt.Errorf("%w\n%s", err, b.advice)
	case err != nil || result.Summary.Failed == 0:
		return err
	case transaction.Record == nil:
		return result.failure("cannot be adopted")
	}
	return result.failure("could not be adopted, and left no trace; the rest was written. Settle each cause and run this again")
}

func (b *batch) propose(ctx context.Context, w *write, opts adopt.Options) (result *batchResult, err error) {
	proposal := &adopt.Proposal{}
	if len(opts.Requests) > 0 {
		opts.Progress = w.f.showRound
		if proposal, err = prepareAdoption(ctx, w, opts); err != nil {
			return nil, err
		}
	}
	result = b.result(w.f, opts, proposal.Objects)
	w.document = result
	if err := result.print(w, b.verbose); err != nil {
		return nil, err
	}
	switch {
	case result.Summary.Failed > 0 && result.Summary.Converged == 0:
		return nil, result.failure("cannot be adopted")
	case result.Summary.Failed > 0 && b.strict:
		return nil, result.failure("cannot be adopted, and --strict takes all or none")
	}
	lines := 0
	for _, file := range proposal.Files {
		lines += bytes.Count(file.Content, []byte("\n")) - bytes.Count(file.Base, []byte("\n"))
	}
	if w.Condensed = !b.verbose && (lines > mostShownLines || result.Summary.Converged > mostListedObjects); w.Condensed {
		w.Notes = append(w.Notes, "--verbose shows every object and every generated line.")
	}
	if opts.Emit && result.Summary.Converged > 0 {
		w.Notes = append(w.Notes, "The next apply imports "+render.Count(result.Summary.Converged, "object")+". Review its plan first.")
	}
	return result, proposeAdoption(w, proposal, opts)
}

var roundSteps = map[string]string{"import": "Importing", "skeleton": "Building skeletons", "validate": "Validating", "correct": "Correcting"}

func (f *factory) showRound(r adopt.Round) {
	f.progress.Stop()
	heading := fmt.Sprintf("%s, round %d:", cmp.Or(roundSteps[r.Step], r.Step), r.Number)
	fmt.Fprintf(f.errOut, "%s %d to go, %d settled, %d failed\n", f.errStyle().Bold(heading), r.Unsettled, r.Settled, r.Failed)
}

type outcome string

const (
	outcomeConverged outcome = "converged"
	outcomeManaged   outcome = "already_managed"
	outcomeFailed    outcome = "failed"
)

// batchResult is what became of a batch, and its JSON.
type batchResult struct {
	Summary struct {
		Converged int `json:"converged"`
		Managed   int `json:"already_managed"`
		Failed    int `json:"failed"`
	} `json:"summary"`
	Objects []batchObject `json:"objects"`
	Source  any           `json:"source,omitempty"`

	emitted bool
}

type batchObject struct {
	adoptedDocument
	Outcome outcome `json:"outcome"`
	// Type is set for an object that was requested without an address.
	Type   string `json:"type,omitempty"`
	Origin string `json:"origin,omitempty"`
}

func (b *batch) result(f *factory, opts adopt.Options, objects []adopt.Object) *batchResult {
	r := &batchResult{Objects: []batchObject{}, Source: b.details, emitted: opts.Emit}
	for i, o := range append(objects[:len(objects):len(objects)], b.refused...) {
		entry := batchObject{adoptedDocument: adoptedDocument{Object: o}}
		if i < len(opts.Requests) {
			entry.Type = opts.Requests[i].Type
		}
		if i < min(len(opts.Requests), len(b.origins)) {
			entry.Origin = b.origins[i]
		}
		switch {
		case o.Err == nil:
			entry.Outcome = outcomeConverged
			r.Summary.Converged++
		case errors.Is(o.Err, adopt.ErrAdopted):
			entry.Outcome = outcomeManaged
			r.Summary.Managed++
		default:
			entry.Outcome, entry.Error = outcomeFailed, f.Scrub(o.Err.Error())
			r.Summary.Failed++
		}
		r.Objects = append(r.Objects, entry)
	}
	return r
}

func (r *batchResult) failure(ending string) error {
	return codedError{fmt.Errorf("%d of %s %s", r.Summary.Failed, render.Count(len(r.Objects), "object"), ending), exitFindings}
}
