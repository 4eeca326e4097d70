package explain

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type (
	storedResource struct {
		Module    statefile.Module `json:"module,omitempty"`
		Mode      statefile.Mode   `json:"mode"`
		Type      string           `json:"type"`
		Name      string           `json:"name"`
		Provider  string           `json:"provider"`
		Instances []storedInstance `json:"instances"`
	}
	storedInstance struct {
		Key        any               `json:"index_key,omitempty"`
		Deposed    string            `json:"deposed,omitempty"`
		Attributes any               `json:"attributes"`
		Sensitive  []json.RawMessage `json:"sensitive_attributes,omitempty"`
	}
)

// snapshot writes each side as a state, so that a plan's values are masked, and its addresses
// matched, by the same rules as a state's. What is marked on one side is marked on all.
func (e *engine) snapshot() error {
	for side := range sides {
		resources := []*storedResource{}
		byAddr := map[statefile.Addr]*storedResource{}
		for _, s := range e.subjects {
			addr := s.ref.Addr
			r := byAddr[addr.Resource()]
			if r == nil {
				r = &storedResource{Module: addr.Module, Mode: addr.Mode, Type: addr.Type, Name: addr.Name, Provider: fmt.Sprintf("provider[%q]", s.provider)}
				resources = append(resources, r)
				byAddr[addr.Resource()] = r
			}
			instance := storedInstance{Key: keyValue(addr.Key), Deposed: s.ref.Deposed, Attributes: s.values[side], Sensitive: markedPaths(nil, s.marks)}
			if instance.Attributes == nil {
				instance.Attributes = struct{}{}
			}
			r.Instances = append(r.Instances, instance)
		}
		state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"plan","resources":%s}`, attr.Encode(resources)))
		if err != nil {
			return fmt.Errorf("the plan's objects cannot be read: %w", err)
		}
		e.snapshots[side] = state
		if e.Secrets.Marked != nil {
			e.Secrets.Marked.Add(state)
		}
	}
	return nil
}

func keyValue(key statefile.Key) any {
	if n, ok := key.Int(); ok {
		return n
	}
	if text, ok := key.Text(); ok {
		return text
	}
	return nil
}

func markedPaths(path statefile.Path, marks []any) (paths []json.RawMessage) {
	if len(path) > 0 && slices.Contains(marks, true) {
		// The masker reads a map's key and an attribute's name alike.
		return []json.RawMessage{json.RawMessage(attr.Mark(path, func(statefile.Path) bool { return false }))}
	}
	for _, key := range attr.Steps(marks...) {
		inner := make([]any, len(marks))
		for i, mark := range marks {
			inner[i] = attr.Child(mark, key)
		}
		paths = append(paths, markedPaths(attr.Below(path, key), inner)...)
	}
	return paths
}

// masked hides, on each side, what is a secret on any.
func (e *engine) masked(s *subject) (shown [sides]any) {
	var maskers []*secret.Masker
	for _, o := range []*statefile.Object{e.State.Object(s.storedAt), e.snapshots[recorded].Object(s.ref), e.snapshots[actual].Object(s.ref), e.snapshots[planned].Object(s.ref)} {
		if o != nil {
			maskers = append(maskers, e.Secrets.For(o))
		}
	}
	for side, value := range s.values {
		raw := attr.Encode(value)
		for _, masker := range maskers {
			raw = masker.Value(nil, raw)
		}
		shown[side] = attr.Decoded(raw)
	}
	return shown
}

func (e *engine) scrubbed(value any) any {
	return rebuild(value, func(part any) any {
		if text, ok := part.(string); ok && e.Scrub != nil {
			return e.Scrub(text)
		}
		return part
	})
}

func (e *engine) attribute(s *subject, r row) Attribute {
	var raw [sides]json.RawMessage
	for side, value := range r.shown {
		if s.values[side] != nil && (side != planned || !r.pending()) {
			raw[side] = attr.Encode(e.scrubbed(value))
		}
	}
	return Attribute{Path: r.path.String(), Configuration: raw[planned], State: raw[recorded], Real: raw[actual], Unknown: r.pending(), Forces: r.forces}
}
