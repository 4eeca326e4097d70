package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// The sides of an object: as the state has it, as the refresh found it, and as the plan would leave it.
const (
	recorded = iota
	actual
	planned
	sides
)

// subject is one object. Its trees are decoded plan JSON, and hold secrets.
type subject struct {
	tfplan.Change // Kind is "" for a no-op
	ref, storedAt statefile.Ref
	provider      string
	values        [sides]any // nil where there is no object
	unknown       any
	marks         []any
	prior         *tfjson.StateResource
	planned       bool // the plan considered it
	refreshed     bool // the refresh changed it
	skipped       bool // only the state has it

	blocked *blockedMove
	renamed *movefinder.Match
	// lookalikes are the creates that a destroy could not be paired with, or the reverse.
	lookalikes []string
}

func (s *subject) gone() bool { return s.values[recorded] != nil && s.values[actual] == nil }

func (s *subject) drifted() bool {
	return s.refreshed && (s.gone() || !alike(s.values[recorded], s.values[actual]))
}

// dependencies are the blocks that the state says it depends on.
func (s *subject) dependencies() (all []statefile.Addr) {
	if s.prior == nil {
		return nil
	}
	for _, dependency := range s.prior.DependsOn {
		if addr, err := statefile.ParseAddr(dependency); err == nil {
			all = append(all, addr)
		}
	}
	return all
}

// gather joins what the plan's sections and the state say of each object.
func (e *engine) gather() error {
	e.byRef = map[statefile.Ref]*subject{}
	e.byBlock = map[statefile.Addr][]*subject{}
	for _, r := range priorResources(e.Plan.JSON) {
		s, err := e.subject(r.Address, r.DeposedKey, "", r.ProviderName)
		if err != nil {
			continue // before 0.13 these addresses are partial
		}
		values := attr.Decoded(attr.Encode(r.AttributeValues)) // its numbers come as floats
		s.prior = r
		s.values = [sides]any{values, values, values}
		s.marks = append(s.marks, attr.Decoded(r.SensitiveValues))
	}
	for _, rc := range e.Plan.JSON.ResourceChanges {
		s, err := e.subject(rc.Address, rc.DeposedKey, rc.PreviousAddress, rc.ProviderName)
		if err != nil {
			return err
		}
		if c := rc.Change; c != nil {
			s.planned = true
			s.values = [sides]any{c.Before, c.Before, c.After}
			s.unknown = c.AfterUnknown
			s.marks = append(s.marks, c.BeforeSensitive, c.AfterSensitive)
			if c.Importing != nil {
				s.values[recorded] = nil
			}
		}
	}
	for _, rc := range e.Plan.JSON.ResourceDrift {
		s, err := e.subject(rc.Address, rc.DeposedKey, rc.PreviousAddress, rc.ProviderName)
		if err != nil {
			return err
		}
		if c := rc.Change; c != nil {
			s.refreshed, s.values[recorded], s.values[actual] = true, c.Before, c.After
			s.marks = append(s.marks, c.BeforeSensitive, c.AfterSensitive)
		}
	}
	for _, c := range e.Plan.Changes {
		if c.HasObject() && c.Resource != nil {
			e.byRef[c.Ref()].Change = c
		}
	}
	e.gatherSkipped()
	e.subjects = slices.SortedFunc(maps.Values(e.byRef), func(a, b *subject) int { return a.ref.Compare(b.ref) })
	for _, s := range e.subjects {
		e.recallUnreportedDrift(s)
		if s.ref.Deposed == "" && s.values[planned] != nil && (s.Kind != "" || s.refreshed) {
			e.byBlock[s.ref.Addr.Config()] = append(e.byBlock[s.ref.Addr.Config()], s)
		}
	}
	return nil
}

// gatherSkipped adds the stored objects that Terraform passes over without a word.
func (e *engine) gatherSkipped() {
	if !e.Current || e.Plan.JSON.FormatVersion == "0.1" { // such a plan does not list what the refresh lost
		return
	}
	mentioned := map[statefile.Ref]bool{}
	for _, s := range e.byRef {
		mentioned[s.ref], mentioned[s.storedAt] = true, true
	}
	for _, o := range e.State.Objects() {
		if ref := o.Ref(); ref.Addr.Mode == statefile.Managed && ref.Deposed == "" && !mentioned[ref] {
			e.byRef[ref] = &subject{Change: tfplan.Change{Kind: tfplan.KindForget}, ref: ref, storedAt: ref, skipped: true}
		}
	}
}

// recallUnreportedDrift reads the state where the plan is too old to have resource_drift.
func (e *engine) recallUnreportedDrift(s *subject) {
	o := e.State.Object(s.storedAt)
	if e.Plan.JSON.FormatVersion == "0.1" && !s.refreshed && s.planned && o != nil && !o.IsFlat() && o.Addr().Mode == statefile.Managed {
		s.refreshed = true
		s.values[recorded] = unwrap(attr.Decoded(o.Attributes()))
	}
}

func (e *engine) subject(address, deposed, previous, provider string) (*subject, error) {
	addr, err := statefile.ParseAddr(address)
	if err != nil {
		return nil, fmt.Errorf("the plan has an address that cannot be read: %w", err)
	}
	ref := statefile.Ref{Addr: addr, Deposed: deposed}
	s := e.byRef[ref]
	if s == nil {
		s = &subject{ref: ref, storedAt: ref, provider: provider}
		e.byRef[ref] = s
	}
	if previous != "" {
		s.storedAt.Addr, err = statefile.ParseAddr(previous)
	}
	return s, err
}

func priorResources(plan *tfjson.Plan) (all []*tfjson.StateResource) {
	var walk func(*tfjson.StateModule)
	walk = func(m *tfjson.StateModule) {
		if m == nil {
			return
		}
		all = append(all, m.Resources...)
		for _, child := range m.ChildModules {
			walk(child)
		}
	}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		walk(plan.PriorState.Values.RootModule)
	}
	return slices.DeleteFunc(all, func(r *tfjson.StateResource) bool { return r == nil })
}

// pairRenames pairs as `mv --infer` does, but with no second plan: each move is taken to cancel its destroy and create.
func (e *engine) pairRenames(ctx context.Context) error {
	result, err := movefinder.Run(ctx, movefinder.Request{
		State: e.State, Secrets: e.Secrets, Scrub: e.Scrub, GuessSecrets: true,
		Plan: func(_ context.Context, moves []statefile.Move) (*tfplan.Plan, error) {
			settled := map[statefile.Addr]bool{}
			for _, move := range moves {
				settled[move.From.Addr] = true
				settled[move.To.Addr] = true
			}
			rest := *e.Plan
			rest.Changes = slices.DeleteFunc(slices.Clone(rest.Changes), func(c tfplan.Change) bool { return settled[c.StoredAddr] })
			return &rest, nil
		},
	})
	if err != nil {
		return err
	}
	for _, m := range result.Matches {
		e.at(m.From).renamed, e.at(m.To).renamed = &m, &m
	}
	for _, rest := range result.Unmatched {
		for _, address := range rest.Destroys {
			e.at(address).lookalikes = rest.Creates
		}
		for _, address := range rest.Creates {
			e.at(address).lookalikes = rest.Destroys
		}
	}
	return nil
}

// at returns the current object at an address of the plan's.
func (e *engine) at(address string) *subject {
	addr, _ := statefile.ParseAddr(address)
	return e.byRef[statefile.Ref{Addr: addr}]
}
