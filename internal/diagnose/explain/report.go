package explain

import (
	"encoding/json"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// Cause is why a plan treats an object as it does.
type Cause string

// The causes.
const (
	InSync        Cause = "in-sync"
	Configuration Cause = "configuration"
	Drift         Cause = "drift"
	Deleted       Cause = "deleted"
	Tainted       Cause = "tainted"
	Deposed       Cause = "deposed"
	Renamed       Cause = "renamed"
	Removed       Cause = "removed"
	New           Cause = "new"
	Forced        Cause = "forces-replacement"
	Follows       Cause = "follows"
	Sensitivity   Cause = "sensitivity"
	Requested     Cause = "requested"
	Triggered     Cause = "triggered"
	Moved         Cause = "moved"
	MoveBlocked   Cause = "move-blocked"
	Imported      Cause = "imported"
	Forgotten     Cause = "forgotten"
	Read          Cause = "read"
	Provider      Cause = "provider"
	Output        Cause = "output"
	NotPlanned    Cause = "not-planned"
	Skipped       Cause = "skipped"
	Other         Cause = "other"
)

// NoAction is the action on an object that the plan leaves alone.
const NoAction tfplan.Kind = "no-op"

// Report is what Explain found.
type Report struct {
	Objects []Explanation `json:"objects"`
	// Unchanged counts the managed objects left out for having nothing to explain.
	Unchanged int `json:"unchanged"`
	// NotPlanned counts those that the plan did not consider.
	NotPlanned int `json:"not_planned,omitempty"`
	// Outages are why the plan failed, where that may be a cluster, server or account that is gone.
	Outages []Outage `json:"outages,omitempty"`
	// Cautions say what the cures would do besides.
	Cautions []string `json:"cautions,omitempty"`
	// FailedChecks lists the check blocks that fail. It is empty if an address was asked for.
	FailedChecks []string `json:"failed_checks,omitempty"`
}

// HasChanges reports whether the plan acts on anything that was explained.
func (r *Report) HasChanges() bool {
	return slices.ContainsFunc(r.Objects, func(x Explanation) bool { return x.Action != NoAction })
}

// Explanation is all that is known of one object or output.
type Explanation struct {
	Address    string      `json:"address"`
	Deposed    string      `json:"deposed,omitempty"`
	ID         string      `json:"id,omitempty"`
	Action     tfplan.Kind `json:"kind"`
	Reasons    []Reason    `json:"reasons"`
	Attributes []Attribute `json:"attributes,omitempty"`
	// Noise names the computed values that turn unknown only because the object changes.
	Noise []string `json:"noise,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// Reason is one cause, in plain words.
type Reason struct {
	Cause Cause  `json:"cause"`
	Text  string `json:"text"`
	// Related are the addresses of other objects that the text names.
	Related []string `json:"related,omitempty"`
	Cures   []Cure   `json:"cures,omitempty"`
}

// Cure is one way out. Command is quoted for a shell.
type Cure struct {
	When    string `json:"when"`
	Command string `json:"command"`
}

// Attribute is one value on three sides. A side is absent where there is no such object.
type Attribute struct {
	Path string `json:"path"`
	// Configuration is the planned value. It is absent, too, if Unknown.
	Configuration json.RawMessage `json:"configuration,omitempty"`
	State         json.RawMessage `json:"state,omitempty"`
	Real          json.RawMessage `json:"real,omitempty"`
	Unknown       bool            `json:"unknown,omitempty"`
	Forces        bool            `json:"forces_replacement,omitempty"`
}
