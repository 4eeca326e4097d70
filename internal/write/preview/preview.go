// Package preview turns a difference between states into what may be shown: plain data with secrets masked.
package preview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Preview is a masked difference.
type Preview struct {
	Objects []Object `json:"objects"`
	Outputs []Output `json:"outputs"`
}

// Object is one object's difference.
type Object struct {
	Action          diff.Kind `json:"action"`
	Address         string    `json:"address"`
	Deposed         string    `json:"deposed,omitempty"`
	PreviousAddress string    `json:"previous_address,omitempty"`
	PreviousDeposed string    `json:"previous_deposed,omitempty"`
	// ID is given for an added or removed object.
	ID         string  `json:"id,omitempty"`
	Attributes []Value `json:"attributes,omitempty"`
	Fields     []Value `json:"fields,omitempty"`

	// aligned gives Attributes as text shows them, with list elements paired by content.
	aligned func() []Value
}

// Value is one differing value.
type Value struct {
	Path string `json:"path"`
	Change
}

// Change is a value on both sides, with Before or After left out where it is absent.
type Change struct {
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	Masked bool            `json:"masked,omitempty"`
}

// Output is one output's difference.
type Output struct {
	Action  diff.Kind `json:"action"`
	Address string    `json:"address"`
	Change
}

var masked = json.RawMessage(jsonspan.Quote(secret.Mask))

// New masks a difference. A value that is sensitive on either side is masked on both.
func New(result *diff.Result, policy secret.Policy) *Preview {
	p := &Preview{Objects: make([]Object, len(result.Objects)), Outputs: make([]Output, len(result.Outputs))}
	for i, change := range result.Objects {
		p.Objects[i] = newObject(change, policy)
	}
	for i, change := range result.Outputs {
		var both maskers
		var value diff.ValueChange
		if change.Before != nil {
			both.before = policy.ForOutput(*change.Before)
			value.Before = change.Before.Value
		}
		if change.After != nil {
			both.after = policy.ForOutput(*change.After)
			value.After = change.After.Value
		}
		p.Outputs[i] = Output{change.Kind, "output." + change.Name, both.mask(value, nil).Change}
	}
	return p
}

func newObject(change diff.ObjectChange, policy secret.Policy) Object {
	o := Object{Action: change.Kind, Address: change.Ref().Addr.String(), Deposed: change.Ref().Deposed}
	switch change.Kind {
	case diff.Added:
		o.ID = policy.For(change.After).ID()
	case diff.Removed:
		o.ID = policy.For(change.Before).ID()
	case diff.Moved:
		o.PreviousAddress = change.Before.Addr().String()
		o.PreviousDeposed = change.Before.Ref().Deposed
	}
	var both maskers
	if len(change.Attributes) > 0 || slices.ContainsFunc(change.Fields, holdsData) {
		both = maskers{policy.For(change.Before), policy.For(change.After)}
	}
	for _, value := range change.Attributes {
		o.Attributes = append(o.Attributes, both.mask(value, value.Path))
	}
	if slices.ContainsFunc(change.Attributes, liesInList) {
		o.aligned = func() []Value { return both.maskAligned(change.AlignedAttributes()) }
	}
	for _, value := range change.Fields {
		field := unmasked(value)
		switch {
		case field.Path == "sensitive_attributes":
			field.Before = markedPaths(change.Before)
			field.After = markedPaths(change.After)
		case field.Path == "private" && !policy.Reveal: // Only the provider knows what it holds.
			field.Before = maskedIfPresent(value.Before)
			field.After = maskedIfPresent(value.After)
			field.Masked = true
		case holdsData(value):
			field = both.mask(value, value.Path)
		}
		o.Fields = append(o.Fields, field)
	}
	return o
}

// holdsData is false for the fields that are Terraform's own bookkeeping.
func holdsData(field diff.ValueChange) bool {
	return !slices.Contains([]string{"provider", "status", "schema_version", "dependencies", "sensitive_attributes"}, field.Path.String())
}

func unmasked(change diff.ValueChange) Value {
	return Value{change.Path.String(), Change{Before: change.Before, After: change.After}}
}

func liesInList(change diff.ValueChange) bool {
	return slices.ContainsFunc(change.Path, func(step statefile.Key) bool {
		_, isPosition := step.Int()
		return isPosition
	})
}

// maskers are those of an object or an output on each side. Either may be nil.
type maskers struct{ before, after *secret.Masker }

// mask has both sides judge both values, each at the path that the value has on that side.
func (m maskers) mask(change diff.ValueChange, pathBefore statefile.Path) Value {
	v := unmasked(change)
	apply := func(masker *secret.Masker, path statefile.Path) {
		if masker != nil {
			v.Before = masker.Value(path, v.Before)
			v.After = masker.Value(path, v.After)
		}
	}
	apply(m.before, pathBefore)
	apply(m.after, change.Path)
	v.Masked = string(v.Before) != string(change.Before) || string(v.After) != string(change.After)
	return v
}

func (m maskers) maskAligned(changes []diff.AlignedChange) []Value {
	values := make([]Value, len(changes))
	for i, change := range changes {
		values[i] = m.mask(change.ValueChange, change.PathBefore)
	}
	return values
}

// attributesAsText are the changed attributes that Text prints.
func (o Object) attributesAsText() []Value {
	if o.aligned == nil {
		return o.Attributes
	}
	return o.aligned()
}

func maskedIfPresent(value json.RawMessage) json.RawMessage {
	if value == nil {
		return nil
	}
	return masked
}

func markedPaths(o *statefile.Object) json.RawMessage {
	var paths []string
	for _, path := range o.SensitivePaths() {
		paths = append(paths, path.String())
	}
	return json.RawMessage(jsonspan.NewStrings(paths))
}

// Empty reports whether nothing differs.
func (p *Preview) Empty() bool { return len(p.Objects)+len(p.Outputs) == 0 }

// onlyDependencies reports whether the object differs in nothing but its dependency records.
func (o Object) onlyDependencies() bool {
	return o.Action == diff.Changed && len(o.Attributes) == 0 && len(o.Fields) == 1 && o.Fields[0].Path == "dependencies"
}

func (o Object) subject() string { return withDeposed(o.Address, o.Deposed) }

func withDeposed(address, key string) string {
	if key == "" {
		return address
	}
	return address + " (deposed " + key + ")"
}

// Summary counts the differences, as in "2 moved, 1 removed".
func (p *Preview) Summary() string {
	counts := map[diff.Kind]int{}
	dependants := 0
	for _, o := range p.Objects {
		if o.onlyDependencies() {
			dependants++
		} else {
			counts[o.Action]++
		}
	}
	var parts []string
	for _, kind := range []diff.Kind{diff.Added, diff.Moved, diff.Changed, diff.Removed} {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	if dependants > 0 {
		parts = append(parts, "dependencies changed in "+termtext.Count(dependants, "object"))
	}
	if len(p.Outputs) > 0 {
		parts = append(parts, termtext.Count(len(p.Outputs), "output")+" changed")
	}
	return cmp.Or(strings.Join(parts, ", "), "no object differs")
}
