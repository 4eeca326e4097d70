package tfplan

import (
	"cmp"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Kind sorts a change by the most serious thing that it does.
type Kind string

// The kinds of change.
const (
	KindCreate          Kind = "create"
	KindUpdate          Kind = "update"
	KindReplace         Kind = "replace"
	KindDestroy         Kind = "destroy"
	KindMove            Kind = "move"
	KindImport          Kind = "import"
	KindOutputOnly      Kind = "output-only"      // its address is output.NAME
	KindSensitivityOnly Kind = "sensitivity-only" // only which values are sensitive
	KindForget          Kind = "forget"
	KindRead            Kind = "read" // a data source that must wait for apply
	KindOther           Kind = "other"
)

// Change is one thing that a plan would do.
type Change struct {
	Address         string `json:"address"`
	PreviousAddress string `json:"previous_address,omitempty"` // set if it also moves
	Deposed         string `json:"deposed,omitempty"`
	Kind            Kind   `json:"kind"`
	Importing       bool   `json:"importing,omitempty"`
	// Reason is Terraform's, such as "replace_because_tainted".
	Reason string `json:"reason,omitempty"`
	// Paths name what an update or a replacement changes, as in `tags.Name`,
	// `rule[0].port` or `tags["a.b"]`. They stop at a sensitive value.
	Paths        []string `json:"paths,omitempty"`
	ReplacePaths []string `json:"replace_paths,omitempty"`
	// ScratchPath means that a planned value holds the scratch copy's location, as an external
	// program's working directory does, so the user's own plan may not have this change.
	ScratchPath bool `json:"scratch_path,omitempty"`
	// Resource holds values, secrets included. It is nil for an output, for
	// KindOther, and with Terraform 0.11.
	Resource *tfjson.ResourceChange `json:"-"`
	// Values are those of the resource or the output, secrets included. With Terraform 0.11 they are flat text.
	Values *tfjson.Change `json:"-"`
}

// StoredAddress is where the state has the object, before any moved block.
func (c Change) StoredAddress() string { return cmp.Or(c.PreviousAddress, c.Address) }

// ephemeralMode is that of a resource which OpenTofu's plan lists as opened. Nothing of it is stored or changed.
const ephemeralMode tfjson.ResourceMode = "ephemeral"

func classifyAll(resources []*tfjson.ResourceChange, scratchPath string) []Change {
	var changes []Change
	for _, rc := range resources {
		if rc.Change == nil || rc.Mode == ephemeralMode {
			continue
		}
		if c := classify(rc); c.Kind != "" {
			c.ScratchPath = mentions(rc.Change.After, scratchPath)
			changes = append(changes, c)
		}
	}
	return changes
}

// classify leaves Kind empty for a no-op.
func classify(rc *tfjson.ResourceChange) Change {
	c := Change{Address: rc.Address, Deposed: rc.DeposedKey, Importing: rc.Change.Importing != nil, Reason: string(rc.ActionReason), Resource: rc, Values: rc.Change}
	if rc.PreviousAddress != rc.Address {
		c.PreviousAddress = rc.PreviousAddress
	}
	c.Kind = kindOf(rc.Change.Actions)
	switch {
	case c.Kind == "" && c.Importing:
		c.Kind = KindImport
	case c.Kind == "" && c.PreviousAddress != "":
		c.Kind = KindMove
	case c.Kind == KindUpdate || c.Kind == KindReplace:
		c.Paths, c.ReplacePaths = changedPaths(rc.Change), replacePaths(rc.Change)
	}
	if c.Kind == KindUpdate && len(c.Paths) == 0 {
		if c.Paths = remarkedPaths(rc.Change); len(c.Paths) > 0 {
			c.Kind = KindSensitivityOnly
		}
	}
	return c
}

func kindOf(actions tfjson.Actions) Kind {
	switch {
	case actions.NoOp():
		return ""
	case actions.Create():
		return KindCreate
	case actions.Update():
		return KindUpdate
	case actions.Delete():
		return KindDestroy
	case actions.Forget():
		return KindForget
	case actions.Read():
		return KindRead
	case slices.Contains(actions, tfjson.ActionCreate): // with delete or forget, in either order
		return KindReplace
	}
	return KindOther
}

func outputChanges(outputs map[string]*tfjson.Change, scratchPath string) []Change {
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if c := outputs[name]; !c.Actions.NoOp() {
			changes = append(changes, Change{
				Address: "output." + name, Kind: KindOutputOnly, Values: c,
				Reason: string(kindOf(c.Actions)), ScratchPath: mentions(c.After, scratchPath),
			})
		}
	}
	return changes
}
