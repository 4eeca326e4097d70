package propose

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
)

// Batch is what the source of many requests knows beyond them.
type Batch struct {
	// Origins, if set, says where each request came from.
	Origins []string
	// Refused are objects that the source found and cannot request, each with an Err. They count as failures.
	Refused []engine.Object
	// Details joins the JSON result as "source".
	Details any
}

// Adopted is one object's fate as JSON, without secrets.
type Adopted struct {
	engine.Object
	Error string `json:"reason,omitempty"`
}

// PrepareBatch is PrepareAdoption for any number of requests, with an account of each.
func PrepareBatch(ctx context.Context, w *pipeline.Write, batch Batch, opts engine.Options) (_ *BatchResult, _ *engine.Proposal, err error) {
	proposal := &engine.Proposal{}
	if len(opts.Requests) > 0 {
		if proposal, err = Prepare(ctx, w, opts); err != nil {
			return nil, nil, err
		}
	}
	return batch.result(ctx, w.Session, opts, proposal.Objects), proposal, nil
}

type outcome string

const (
	outcomeConverged outcome = "converged"
	outcomeManaged   outcome = "already_managed"
	outcomeFailed    outcome = "failed"
)

// BatchResult is what became of a batch, and its JSON.
type BatchResult struct {
	Summary struct {
		Converged int `json:"converged"`
		Managed   int `json:"already_managed"`
		Failed    int `json:"failed"`
	} `json:"counts"`
	Objects []batchObject `json:"objects"`
	Source  any           `json:"source,omitempty"`

	emitted bool
}

type batchObject struct {
	Adopted
	Outcome outcome `json:"outcome"`
	// Type is set for an object that was requested without an address.
	Type   string `json:"type,omitempty"`
	Origin string `json:"origin,omitempty"`
}

func (b Batch) result(ctx context.Context, sess *session.Session, opts engine.Options, objects []engine.Object) *BatchResult {
	r := &BatchResult{Objects: []batchObject{}, Source: b.Details, emitted: opts.Emit}
	for i, o := range append(objects[:len(objects):len(objects)], b.Refused...) {
		entry := batchObject{Adopted: Adopted{Object: o}}
		if i < len(opts.Requests) {
			entry.Type = opts.Requests[i].Type
		}
		if i < min(len(opts.Requests), len(b.Origins)) {
			entry.Origin = b.Origins[i]
		}
		switch {
		case o.Err == nil:
			entry.Outcome = outcomeConverged
			r.Summary.Converged++
		case errors.Is(o.Err, engine.ErrAdopted):
			entry.Outcome = outcomeManaged
			r.Summary.Managed++
		default:
			entry.Outcome = outcomeFailed
			entry.Error = sess.Describe(ctx, o.Err)
			r.Summary.Failed++
		}
		r.Objects = append(r.Objects, entry)
	}
	return r
}

// Failure counts the objects that failed, in a sentence that has the given ending.
func (r *BatchResult) Failure(ending string) error {
	return fmt.Errorf("%d of %s %s", r.Summary.Failed, termtext.Count(len(r.Objects), "object"), ending)
}
