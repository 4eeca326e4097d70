// Package explain says why a plan does, or does not, touch each object, or why it fails. Explain starts
// no process and reads no file by itself, and every value that it returns is masked.
package explain

import (
	"context"
	"errors"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request is a plan to explain.
type Request struct {
	Plan  *tfplan.Plan
	State *statefile.State // nil if there is none yet
	// Current means that Plan was made from State and did not fail, so that what it omits is telling.
	Current bool
	// Address is an address or a pattern. "" is all that changes or has drifted.
	Address string
	Secrets secret.Policy
	// Scrub removes known secrets from text. It may be nil.
	Scrub func(string) string
	// Schema tells computed attributes from arguments. It may be nil, or give nil.
	Schema func(providerSource, resourceType string) *tfjson.Schema
	// Config reads the configuration, for its moved blocks. It may be nil, or give nil.
	Config func(context.Context) *tfconfig.Config
	// VerifyWithout, unless nil, verifies the removal of an object as rm would.
	VerifyWithout func(*statefile.State, *statefile.Object) (*verify.Verdict, error)
	Invocation
}

type engine struct {
	Request
	subjects  []*subject
	byRef     map[statefile.Ref]*subject
	byBlock   map[statefile.Addr][]*subject // the current objects whose values change
	snapshots [sides]*statefile.State
	keyed     map[statefile.Addr]bool
	schemas   map[string]*tfjson.Schema

	// These serve blocked moves.
	config       *tfconfig.Config
	within       map[statefile.Addr][]*subject
	wholeModules map[tfconfig.Move]bool
}

// Explain explains the objects at request's address. If there are none, the error is a statefile.ErrNotFound.
func Explain(ctx context.Context, request Request) (*Report, error) {
	if request.Plan.JSON == nil {
		return nil, errors.New("explaining a plan needs Terraform 0.12 or later, whose plans hold values")
	}
	if request.State == nil {
		request.State = statefile.New()
	}
	e := &engine{
		Request: request, keyed: keyedResources(request.State), schemas: map[string]*tfjson.Schema{},
		within: map[statefile.Addr][]*subject{}, wholeModules: map[tfconfig.Move]bool{},
	}
	if err := e.gather(); err != nil {
		return nil, err
	}
	if err := e.snapshot(); err != nil {
		return nil, err
	}
	if err := e.pairRenames(ctx); err != nil {
		return nil, err
	}
	e.findBlockedMoves(ctx)
	report := &Report{Objects: e.outputs()}
	if strings.HasPrefix(e.Address, outputPrefix) {
		report.Cautions = e.cautions(report.Objects)
		return report, e.checkOutput(report)
	}
	if e.Address == "" {
		report.FailedChecks = e.Plan.FailedChecks()
	}
	wanted, err := e.wanted()
	if err != nil {
		return nil, err
	}
	objects := []Explanation{}
	for _, s := range e.subjects {
		if e.Address != "" && !wanted[s] {
			continue
		}
		if e.Address == "" && s.Kind == "" && !s.drifted() {
			if managed := s.ref.Addr.Mode == statefile.Managed; managed && s.planned {
				report.Unchanged++
			} else if managed {
				report.NotPlanned++
			}
			continue
		}
		objects = append(objects, e.explain(s))
	}
	report.Objects = append(objects, report.Objects...)
	report.Cautions = e.cautions(report.Objects)
	return report, nil
}

// wanted finds an object that moves by either of its addresses.
func (e *engine) wanted() (map[*subject]bool, error) {
	wanted := map[*subject]bool{}
	if e.Address == "" {
		return wanted, nil
	}
	found, err := selector.New(e.snapshots[planned].Objects()).FindAll([]string{e.Address})
	for _, o := range found {
		wanted[e.byRef[o.Ref()]] = true
	}
	found, _ = selector.New(e.State.Objects()).FindAll([]string{e.Address})
	stored := map[statefile.Ref]bool{}
	for _, o := range found {
		stored[o.Ref()] = true
	}
	for _, s := range e.subjects {
		if stored[s.storedAt] {
			wanted[s] = true
			err = nil
		}
	}
	return wanted, err
}
