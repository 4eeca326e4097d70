// Package rebuild makes a state of what is left when every copy of it is gone: a saved plan, or what
// `terraform show -json` printed of the state or of a plan. It takes no value that a plan only proposed.
package rebuild

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Setting supplies what the output of `show -json` leaves out. A saved plan needs none of it.
type Setting struct {
	// Lineage is the lost state's, or "" if nothing records it.
	Lineage string
	// Config gives the provider configuration of each resource.
	Config func() (*tfconfig.Config, error)
	// Schema says which attributes have no fixed type.
	Schema func(mode statefile.Mode, source, name string) (*tfjson.Schema, error)
	// Planned, unless nil, plans a draft of the state, to learn the types of those attributes.
	Planned func(ctx context.Context, draft *statefile.State) (tfrun.PlannedValues, error)
}

// Result is a rebuilt state.
type Result struct {
	State *statefile.State
	// Notes say what could not be recovered. They hold no values.
	Notes []string
}

// CanRead reports whether data is a saved plan or the output of `show -json`.
func CanRead(data []byte) bool {
	if tfrun.IsSavedPlan(data) {
		return bytes.Contains(data, []byte("tfplan")) // A spreadsheet is an archive too.
	}
	text, err := textenc.MaxState.Text(data)
	if err != nil {
		return false
	}
	document, err := jsonspan.Parse(text)
	if err != nil || document.Key("format_version") == nil || document.Key("version") != nil {
		return false
	}
	for name := range document.Members() {
		if name == "values" || name == "planned_values" || name == "prior_state" {
			return true
		}
	}
	// That of an empty state has nothing else.
	return len(document.SortedMembers()) == 1
}

const laterChanges = "Whatever was applied after this file was made is missing. A create in the plan may be such an object: adopt it before you apply."

// State rebuilds the state from data, which CanRead.
func State(ctx context.Context, data []byte, setting Setting) (*Result, error) {
	if tfrun.IsSavedPlan(data) {
		return fromSavedPlan(data)
	}
	shown, err := readShown(data)
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(shown, setting)
	if err != nil {
		return nil, err
	}
	state, err := b.buildWithTypes(ctx)
	if err != nil {
		return nil, err
	}
	return &Result{State: state, Notes: b.notes()}, nil
}

// parse lays a state out as Terraform does, and reads it.
func parse(document any) (*statefile.State, error) {
	text := jsonspan.Indented("  ").Format(jsonspan.Value(attr.Encode(document)))
	state, err := statefile.Parse(append(text, '\n'))
	if err != nil {
		return nil, fmt.Errorf("what it holds does not make a state: %w", err)
	}
	return state, nil
}

// The parts of a version 4 state, with their fields in Terraform's order.
type (
	storedState struct {
		Version          int                     `json:"version"`
		TerraformVersion string                  `json:"terraform_version"`
		Serial           uint64                  `json:"serial"`
		Lineage          string                  `json:"lineage"`
		Outputs          map[string]storedOutput `json:"outputs"`
		Resources        []*storedResource       `json:"resources"`
		CheckResults     json.RawMessage         `json:"check_results"`
	}
	storedOutput struct {
		Value     any             `json:"value"`
		Type      json.RawMessage `json:"type"`
		Sensitive bool            `json:"sensitive,omitempty"`
	}
	storedResource struct {
		Module    statefile.Module `json:"module,omitempty"`
		Mode      statefile.Mode   `json:"mode"`
		Type      string           `json:"type"`
		Name      string           `json:"name"`
		Provider  string           `json:"provider"`
		Instances []storedObject   `json:"instances"`
	}
	storedObject struct {
		IndexKey        any               `json:"index_key,omitempty"`
		Status          string            `json:"status,omitempty"`
		Deposed         string            `json:"deposed,omitempty"`
		SchemaVersion   uint64            `json:"schema_version"`
		Attributes      any               `json:"attributes"`
		Sensitive       []json.RawMessage `json:"sensitive_attributes"`
		IdentityVersion *uint64           `json:"identity_schema_version,omitempty"`
		Identity        any               `json:"identity,omitempty"`
		Dependencies    []string          `json:"dependencies,omitempty"`
	}
)
