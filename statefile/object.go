package statefile

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/flatmap"
)

// Object is the record of one real object. It never changes; an edit makes a new one.
type Object struct {
	ref      Ref
	provider string

	text              jsonspan.Value
	attributes        jsonspan.Value
	marks             jsonspan.Value // sensitive_attributes
	dependencies      jsonspan.Value
	localDependencies jsonspan.Value // depends_on: relative to the module of origin, unless the entry says otherwise

	entry  *entry  // where it was read, perhaps in another state
	origin *Object // what it was in the state being edited; nil if it was added
	next   *Object // what follows it in the file

	version, depth  uint8 // the format that text is in, and the depth it is laid out for
	tainted, flat   bool
	ownProvider     bool // OpenTofu's per-instance provider
	ownDependencies bool // an edit set them, so they do not follow moves
}

// Ref returns the object's address and deposed key.
func (o *Object) Ref() Ref { return o.ref }

// Addr returns the address of the object's instance.
func (o *Object) Addr() Addr { return o.ref.Addr }

// Provider returns the provider configuration's address as it is stored. Before Terraform 0.11 it may be "".
func (o *Object) Provider() string { return o.provider }

// Tainted reports whether the object is marked for replacement.
func (o *Object) Tainted() bool { return o.tainted }

// JSON returns the object as it is stored: an element of "instances" in version 4,
// and before that a resource's "primary" or an element of its "deposed" or "tainted".
func (o *Object) JSON() json.RawMessage { return json.RawMessage(o.text) }

// ID returns the id attribute, or "" if there is none.
func (o *Object) ID() string {
	if o.version < 4 {
		if id := o.text.Field("id").Scalar(); id != "" {
			return id
		}
	}
	return o.attributes.Key("id").Scalar()
}

// SchemaVersion returns the provider's version of the type that the attributes follow.
func (o *Object) SchemaVersion() uint64 {
	holder := o.text
	if o.version < 4 {
		holder = holder.Field("meta")
	}
	version, _ := strconv.ParseUint(holder.Field("schema_version").Scalar(), 10, 64)
	return version
}

// IsFlat reports whether the attributes are stored as a flatmap, in which every value is a string.
func (o *Object) IsFlat() bool { return o.flat }

// Attributes returns the attributes as a JSON object. A flatmap is expanded, with its values still strings.
func (o *Object) Attributes() json.RawMessage {
	switch {
	case o.flat:
		return json.RawMessage(o.outline().root.Value)
	case o.attributes.Kind() != jsonspan.Object:
		return json.RawMessage("{}")
	}
	return json.RawMessage(o.attributes)
}

func (o *Object) flatAttributes() map[string]string {
	flat := flatmap.Read(o.attributes)
	if _, has := flat["id"]; !has && o.ID() != "" {
		flat["id"] = o.ID()
	}
	return flat
}

// Attribute returns the value at path, if there is one.
func (o *Object) Attribute(path Path) (json.RawMessage, bool) {
	_, value := o.resolve(path)
	return json.RawMessage(value), value != nil
}

// Resolve returns the exact spelling of path as far as the object has it: positions
// as numbers, a flatmap set's hashes as positions, and each dotted map key as one step.
func (o *Object) Resolve(path Path) Path {
	exact, _ := o.resolve(path)
	return exact
}

func (o *Object) resolve(path Path) (Path, jsonspan.Value) {
	outline := o.outline()
	path = slices.Clone(path)
	for i, node := 0, outline.tree; i < len(path) && node != nil; i++ {
		if position, isHash := node.PositionOfHash(path[i].name()); isHash {
			path[i] = IntKey(position)
		}
		node = node.Child(path[i].name())
	}
	return resolve(outline.root, path)
}

// SensitivePaths returns the paths that the state marks sensitive. States from before Terraform 0.14 mark none.
func (o *Object) SensitivePaths() []Path {
	var paths []Path
	for steps := range o.marks.Elements() {
		if path := readSensitivePath(steps); len(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// readSensitivePath stops at a step that it cannot follow, which marks all that lies below.
func readSensitivePath(steps jsonspan.Value) (path Path) {
	for step := range steps.Elements() {
		value := step.Field("value")
		if value.Kind() == jsonspan.Object {
			value = value.Field("value")
		}
		key, err := parseIndexKey(value)
		if err != nil || key.IsZero() {
			break
		}
		path = append(path, key)
	}
	return path
}

// Dependencies returns the addresses, with no keys, that the object was recorded to depend on.
// Those of a state from before Terraform 0.12.14 can include modules.
func (o *Object) Dependencies() []string {
	list := o.dependencies.Strings()
	local := o.localDependencies.Strings()
	if len(local) == 0 {
		return list
	}
	listed := map[string]bool{}
	for _, name := range list {
		listed[name] = true
	}
	for _, text := range local {
		addr, ok := o.parseDependsOn(text)
		name := addr.String()
		if ok && !listed[name] {
			listed[name] = true
			list = append(list, name)
		}
	}
	return list
}
