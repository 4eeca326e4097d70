package tfplan

import (
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/statefile"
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

// Change is one thing that a plan would do. Make one with NewChange, which parses its addresses.
type Change struct {
	Address         string `json:"address"`
	PreviousAddress string `json:"previous_address,omitempty"` // set if it also moves
	// Addr is Address, parsed. StoredAddr is where the state has the object, before any moved block.
	// Both are zero for an output and for an action.
	Addr       statefile.Addr `json:"-"`
	StoredAddr statefile.Addr `json:"-"`
	Deposed    string         `json:"deposed,omitempty"`
	Kind       Kind           `json:"kind"`
	Importing  bool           `json:"importing,omitempty"`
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

// NewChange describes a change to the instance at address. previousAddress is "" unless it also moves.
func NewChange(kind Kind, address, previousAddress string) Change {
	c := Change{Kind: kind, Address: address}
	if kind == KindOutputOnly {
		return c // "output.NAME" would pass for the address of a resource.
	}
	c.Addr, _ = statefile.ParseAddr(address) // One that does not parse names no object.
	c.StoredAddr = c.Addr
	if previousAddress != "" && previousAddress != address {
		c.PreviousAddress = previousAddress
		c.StoredAddr, _ = statefile.ParseAddr(previousAddress)
	}
	return c
}

// HasObject reports whether the change is about a resource or a data source, and not an output or an action.
func (c Change) HasObject() bool { return c.Addr != statefile.Addr{} }

// Moves reports whether a moved block takes the object to Addr.
func (c Change) Moves() bool { return c.PreviousAddress != "" }

// Ref is where the plan leaves the object.
func (c Change) Ref() statefile.Ref { return statefile.Ref{Addr: c.Addr, Deposed: c.Deposed} }

// StoredRef is where the state has the object.
func (c Change) StoredRef() statefile.Ref {
	return statefile.Ref{Addr: c.StoredAddr, Deposed: c.Deposed}
}

// ephemeralMode is that of a resource which OpenTofu's plan lists as opened. Nothing of it is stored or changed.
const ephemeralMode tfjson.ResourceMode = "ephemeral"

func classifyAll(resources []*tfjson.ResourceChange, scratchPath string) []Change {
	var changes []Change
	for _, rc := range resources {
		if rc.Change == nil || rc.Mode == ephemeralMode {
			continue
		}
		c := classify(rc)
		if c.Kind != "" {
			c.ScratchPath = mentions(rc.Change.After, scratchPath)
			changes = append(changes, c)
		}
	}
	return changes
}

// classify leaves Kind empty for a no-op.
func classify(rc *tfjson.ResourceChange) Change {
	c := NewChange(kindOf(rc.Change.Actions), rc.Address, rc.PreviousAddress)
	c.Deposed = rc.DeposedKey
	c.Importing = rc.Change.Importing != nil
	c.Reason = string(rc.ActionReason)
	c.Resource = rc
	c.Values = rc.Change
	switch {
	case c.Kind == "" && c.Importing:
		c.Kind = KindImport
	case c.Kind == "" && c.Moves():
		c.Kind = KindMove
	case c.Kind == KindUpdate || c.Kind == KindReplace:
		c.Paths = changedPaths(rc.Change)
		c.ReplacePaths = replacePaths(rc.Change)
	}
	if c.Kind == KindUpdate && len(c.Paths) == 0 {
		c.Paths = remarkedPaths(rc.Change)
		if len(c.Paths) > 0 {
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
