package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// mostShownLines is how much generated configuration a batch shows without --verbose.
const mostShownLines = 80

// run adopts a source's objects in one transaction. provider is for those that name none.
func (b *batch) run(cmd *cobra.Command, f *factory, flags *writeFlags, source *adoptSource, opts engine.Options, provider string) (err error) {
	b.options = opts
	if source.prepare != nil {
		if err := source.prepare(cmd.Context()); err != nil {
			return err
		}
	}
	var result *propose.BatchResult
	var transaction *write
	defer func() { err = errors.Join(err, f.printAdoptionMarkdown(cmd.Context(), transaction, result, err)) }()
	err = f.write(cmd, flags, func(ctx context.Context, w *write) (err error) {
		transaction = w
		requests, err := source.requests(ctx, w, b)
		if err != nil {
			return err
		}
		opts := b.options // The source may have added to them.
		opts.Requests = requests
		for i := range opts.Requests {
			opts.Requests[i].Provider = cmp.Or(opts.Requests[i].Provider, provider)
		}
		result, err = b.propose(ctx, w, opts)
		return err
	})
	switch {
	case b.advice != "" && is[*tfrun.Error](err):
		return fmt.Errorf("%w\n%s", err, b.advice)
	case err != nil:
		return err
	case result.Summary.Failed == 0:
		return b.incomplete
	case transaction.Record == nil:
		return batchFailure(result, "cannot be adopted")
	}
	return batchFailure(result, "could not be adopted, and left no trace; the rest was written. Settle each cause and run this again")
}

func (b *batch) propose(ctx context.Context, w *write, opts engine.Options) (*propose.BatchResult, error) {
	opts.Progress = w.f.showRound
	opts.ConfirmUnread = propose.AskAboutUnread(w.Ask)
	opts.ConfirmUpdate = propose.AskAboutUpdates(w.Ask)
	result, proposal, err := propose.PrepareBatch(ctx, w.Write, b.Batch, opts)
	if err != nil {
		return nil, err
	}
	w.document = result
	if b.refusal != nil {
		return nil, errkind.Undone.Mark(b.refusal)
	}
	if err := result.Print(w.Write, b.verbose); err != nil {
		return nil, err
	}
	switch {
	case result.Summary.Failed > 0 && result.Summary.Converged == 0:
		return result, batchFailure(result, "cannot be adopted")
	case result.Summary.Failed > 0 && b.strict:
		return result, batchFailure(result, "cannot be adopted, and --strict takes all or none")
	}
	lines := 0
	for _, file := range proposal.Files {
		lines += bytes.Count(file.Content, []byte("\n")) - bytes.Count(file.Base, []byte("\n"))
	}
	w.Condensed = !b.verbose && (lines > mostShownLines || result.Summary.Converged > propose.MostListedObjects)
	if w.Condensed {
		w.Notes = append(w.Notes, "--verbose shows every object and every generated line.")
	}
	if imported := result.Summary.Converged - len(propose.Scripted(proposal, opts)); opts.Emit && imported > 0 {
		w.Notes = append(w.Notes, "The next apply imports "+termtext.Count(imported, "object")+". Review its plan first.")
	}
	return result, proposeAdoption(ctx, w, proposal, opts)
}

func (f *factory) showRound(r engine.Round) {
	f.progress.Stop()
	fmt.Fprintln(f.errOut, propose.DescribeRound(f.errStyle(), r))
}

func batchFailure(r *propose.BatchResult, ending string) error {
	objects := make([]engine.Object, len(r.Objects))
	for i, o := range r.Objects {
		objects[i] = o.Object
	}
	return errkind.Undone.Mark(offerConsent(r.Failure(ending), objects))
}
