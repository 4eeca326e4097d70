// Package tfplan is the model of a plan: its changes, their values, its checks and its diagnostics. It runs nothing.
package tfplan

import (
	"slices"

	"github.com/hashicorp/go-version"
	tfjson "github.com/hashicorp/terraform-json"
)

// Plan is the outcome of a plan. JSON, Refreshed, Generated and each Change's
// Resource hold secrets. Callers share a Plan, and must not modify it.
type Plan struct {
	Changes  []Change // without no-ops
	Drift    []Change // what refresh found, as far as Terraform reports it
	Warnings []Diagnostic
	JSON     *tfjson.Plan // numbers are json.Number; nil if ExitCodeOnly
	// Refreshed is the state after refresh and imports, or nil if the saved
	// plan does not give it up.
	Refreshed []byte
	Generated []byte
	// ExitCodeOnly means Terraform 0.11 or older: Changes were read from text.
	ExitCodeOnly bool
	// HasChanges is whether Changes has any, and whether -detailed-exitcode gave 2.
	HasChanges bool
	// Uninstalled are the providers that the plan needed and only the scratch copy has.
	Uninstalled []string
	// ImportTargets has the text of each import block's "to", also of those that the plan skips.
	ImportTargets []string
	// Mocked names the Terragrunt dependencies whose mock outputs were planned with.
	Mocked []string
	// MissingVariables are those that the remote workspace sets, or may set, to a value that could not be read.
	MissingVariables []string
	// Unread counts the objects that were planned as they are stored, with no refresh.
	Unread int
	// Errored is whether a plan that was saved had failed before it was finished.
	Errored bool
}

// Read fills in the plan from what `show -json` printed. scratchPath is where it was made, or "" if that is not known.
func (p *Plan) Read(document *tfjson.Plan, scratchPath string) {
	p.JSON = document
	p.Changes = classifyAll(document.ResourceChanges, scratchPath)
	p.Drift = classifyAll(document.ResourceDrift, scratchPath)
	// Before 0.14, a plan lists every output as new.
	if document.TerraformVersion == "" || p.madeSince("0.14.0") {
		p.Changes = append(p.Changes, outputChanges(document.OutputChanges, scratchPath)...)
	}
	for _, action := range document.ActionInvocations {
		p.Changes = append(p.Changes, Change{Address: action.Address, Kind: KindOther, Reason: "invokes an action"})
	}
}

// madeSince reports whether the plan comes from that version of Terraform or a later one.
func (p *Plan) madeSince(earliest string) bool {
	if p.JSON == nil {
		return false
	}
	made, err := version.NewVersion(p.JSON.TerraformVersion)
	return err == nil && !made.Core().LessThan(version.Must(version.NewVersion(earliest)))
}

// Reconcile makes Changes tell the same story as the exit code. Where they
// disagree about an object, the one that sees a change wins.
func (p *Plan) Reconcile() {
	if !p.HasChanges {
		p.Changes = slices.DeleteFunc(p.Changes, func(c Change) bool { return c.Kind == KindRead || c.Kind == KindOutputOnly })
		p.HasChanges = len(p.Changes) > 0
	} else if len(p.Changes) == 0 {
		p.Changes = []Change{{Kind: KindOther, Reason: "the plan has changes but lists none"}}
	}
}
