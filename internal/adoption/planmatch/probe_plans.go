package planmatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file tries IDs by import blocks, where a provider cannot be called.

const (
	// maxGuesses bounds the batches of imports in a round: a plan takes one ID for each address.
	maxGuesses = 3
	probeFile  = "tfsurgeon_probe.tf"
)

// probe is one attempt to import a create by an ID made of its own values.
type probe struct {
	*planned
	candidate importid.Candidate
}

func (s *search) probeByPlans(ctx context.Context, creates []*planned) error {
	if !s.binary.AtLeast("1.5.0") {
		return nil
	}
	for guess := range maxGuesses {
		var batch []probe
		for _, p := range creates {
			candidates := p.subject.Candidates()
			if guess < len(candidates) && len(p.Pending) == 0 && !s.probed[p.probeKey()].Found() {
				batch = append(batch, probe{p, candidates[guess]})
			}
		}
		if err := s.probeBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// probeBatch imports in one plan. A miss fails the plan, and those that it kept from being read are tried again.
func (s *search) probeBatch(ctx context.Context, batch []probe) error {
	if len(batch) == 0 {
		return nil
	}
	in := Input(s.candidate, s.files)
	var blocks []tfconfig.Block
	for _, p := range batch {
		blocks = append(blocks, tfconfig.ImportBlock(p.Address, importid.InRegion(p.Type, p.candidate.ID, p.subject.Region), ""))
		in.Targets = append(in.Targets, p.Address)
	}
	in.Files[probeFile] = tfconfig.Render(blocks...)
	imported, err := tfrun.Narrowed(ctx, in, s.imports)
	failure, failed := errors.AsType[*tfrun.Error](err)
	if err != nil && (!failed || failure.Command != "plan") {
		return err
	}
	var diagnostics []tfplan.Diagnostic
	if failed {
		diagnostics = append(failure.Errors(), failure.Logged...)
	}
	rest := slices.DeleteFunc(slices.Clone(batch), func(p probe) bool {
		if o, ok := imported[p.Address]; ok || !failed {
			s.hit(p, o)
			return true
		}
		// One crash fails every pending call.
		i := slices.IndexFunc(diagnostics, func(d tfplan.Diagnostic) bool { return p.namedBy(d) && !d.LostProvider() })
		if i >= 0 {
			s.missed(p, diagnostics[i].Summary)
		}
		return i >= 0
	})
	switch {
	case len(rest) < len(batch):
		return s.probeBatch(ctx, rest)
	case len(batch) == 1 && len(diagnostics) > 0:
		s.missed(batch[0], diagnostics[0].Summary)
		return nil
	case len(batch) == 1:
		return err
	}
	if err := s.probeBatch(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return s.probeBatch(ctx, batch[len(batch)/2:])
}

// entry is an object as an import read it.
type entry struct {
	Attributes, Identity json.RawMessage
}

// imports returns, by address, what a plan read. One that fails may still have read some.
func (s *search) imports(ctx context.Context, in tfrun.Input) (map[string]entry, error) {
	entries := map[string]entry{}
	data, failure := s.runner.Salvage(ctx, in)
	if data != nil {
		state, err := statefile.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("reading the imported objects: %w", err)
		}
		for _, o := range state.Objects() {
			var e entry
			if o.Ref().Deposed == "" && decode(o.JSON(), &e) == nil {
				entries[o.Addr().String()] = e
			}
		}
	}
	if data != nil || failure != nil {
		return entries, failure
	}
	plan, err := s.runner.Plan(ctx, in) // An encrypted plan gives up no state.
	if err != nil {
		return nil, err
	}
	for _, change := range plan.JSON.ResourceChanges {
		entries[change.Address] = entry{Attributes: attr.Encode(change.Change.Before)}
	}
	return entries, nil
}

func (p probe) namedBy(d tfplan.Diagnostic) bool {
	if d.Address != "" {
		return d.Address == p.Address
	}
	return strings.Contains(d.Detail, strconv.Quote(p.Address)) || strings.Contains(d.Detail, `"`+p.Address+`"`) || strings.Contains(d.Detail, " "+p.Address+" ")
}

// missed keeps the account of the likeliest ID.
func (s *search) missed(p probe, why string) {
	if _, tried := s.probed[p.probeKey()]; tried {
		return
	}
	result := importid.Result{Candidate: p.candidate, By: p.candidate.Arguments()}
	if why != "" && !errtext.ImportedNothing(why) {
		result.Err = errors.New(why)
	}
	_, isRightID := p.subject.Known()
	result.Absent = isRightID && errtext.ImportedNothing(why)
	s.noteProbe(p.planned, result)
}

func (s *search) hit(p probe, e entry) {
	object := providercall.Object{Type: p.Type, Attributes: e.Attributes, Identity: e.Identity}
	result := importid.Result{Object: object, Candidate: p.candidate, By: p.candidate.Arguments()}
	if !p.subject.IsNamedBy(result) {
		s.missed(p, "")
		return
	}
	s.noteProbe(p.planned, result)
}
