package generate

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Draft is a resource block in the making.
type Draft struct {
	schema *schema.Node
	real   attr.Object // the object as last read
	args   attr.Object

	refused      []statefile.Path // what validation rejected; never put back
	fidelity     map[string]fidelity
	placeholders []placeholder
	ignored      []Note
}

// Note is a path and the reason for what was done to it.
type Note struct {
	Path   statefile.Path
	Reason string
}

// fidelity is how much of the real value a copy keeps.
type fidelity int

const (
	tidy      fidelity = iota // nothing empty or derived
	structure                 // also the value asked for, and empty blocks
	exact                     // everything that is not null
)

// New drafts the shortest block likely to describe the object.
func New(node *schema.Node, object attr.Object) *Draft {
	d := &Draft{schema: node, real: object, fidelity: map[string]fidelity{}}
	d.args, _ = d.copyOf(nil, object, tidy).(attr.Object)
	for _, name := range attr.Keys(node.Fields) {
		if field := node.Fields[name]; field.Required && !field.Block && d.args[name] == nil {
			d.standIn(attr.Top(name), "")
		}
	}
	d.markMasks()
	return d
}

func (d *Draft) copyOf(at statefile.Path, v any, level fidelity) any {
	node := d.schema.At(at)
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = d.copyOf(attr.Element(at, i), item, level)
		}
		return list
	case attr.Object:
		object := attr.Object{}
		for key, item := range v {
			switch path := attr.Member(at, key); {
			case d.schema.At(path) == nil:
			case node.Plain && item == "" && level < exact: // Validators refuse "" where they accept null.
			case node.Kind != schema.Object || node.Plain || d.wanted(path, item, level):
				object[key] = d.copyOf(path, item, level)
			}
		}
		return object
	}
	return v
}

func (d *Draft) wanted(path statefile.Path, v any, level fidelity) bool {
	node := d.schema.At(path)
	switch {
	case v == nil || !node.Settable() || d.Refused(path):
		return false
	case node.Required || level == exact:
		return true
	case node.Block:
		return level == structure || (!node.Deprecated && !attr.Empty(v))
	case node.Kind == schema.Map || node.Kind == schema.List || node.Kind == schema.Set:
		return attr.Size(v) > 0 && !d.derived(path, v)
	default:
		return !attr.Empty(v) && !d.derived(path, v)
	}
}

// ofContent matches the name of a checksum. Pinned in a block that lacks the
// content, it would answer the content's next change by uploading nothing in its place.
var ofContent = lazy.Regexp(`(^|_)(etag|md5|md5hash|checksum|crc32c?|sha256|hash)$`)

// derived reports whether the provider works the value out when it is left unset.
func (d *Draft) derived(path statefile.Path, v any) bool {
	node := d.schema.At(path)
	if !node.Computed {
		return false
	}
	id, _ := d.real["id"].(string)
	text, _ := v.(string)
	builtFromID := id != "" && ((text != id && strings.HasSuffix(text, "/"+strings.TrimPrefix(id, "/"))) || strings.HasSuffix(text, ":"+id))
	return node.Deprecated || node.Inherited || node.Credential || builtFromID || ofContent().MatchString(attr.LastName(path)) || (len(path) == 1 && d.schema.Mirrors(attr.LastName(path)))
}

// Refused reports whether validation rejected the real value at path.
func (d *Draft) Refused(path statefile.Path) bool {
	return slices.ContainsFunc(d.refused, path.HasPrefix)
}

// Writes reports whether the block gives a value where a plan found a difference.
func (d *Draft) Writes(difference schema.Difference) bool {
	return !attr.Empty(attr.Get(d.args, difference.Path))
}

// Observe records a fresh reading of the object.
func (d *Draft) Observe(object attr.Object) { d.real = object }

// Match makes the block say what the object has at path, more literally at each
// call. It reports false when configuration has nothing more to offer.
func (d *Draft) Match(path statefile.Path) bool {
	// A lone nested argument could lack its required siblings, so start where the block leaves off.
	for len(path) > 1 && attr.Get(d.args, path[:len(path)-1]) == nil {
		path = path[:len(path)-1]
	}
	if !d.schema.SettableAt(path) || d.Refused(path) || d.standsIn(path) {
		return false
	}
	for key := path.String(); d.fidelity[key] < exact; {
		d.fidelity[key]++
		copied := d.copyOf(path, attr.Get(d.real, path), d.fidelity[key])
		current := attr.Get(d.args, path)
		switch {
		case attr.Equal(copied, current), d.schema.At(path).Block && attr.Size(copied)+attr.Size(current) == 0:
		case copied == nil && d.schema.At(path).Required:
		case copied == nil:
			attr.Delete(d.args, path)
			return true
		default:
			attr.Set(d.args, path, copied)
			return true
		}
	}
	return false
}

// Ignore adds path to ignore_changes. If it is there already, and so was not
// enough, the entry widens by one step. It reports false when nothing is left to try.
func (d *Draft) Ignore(path statefile.Path, reason string) bool {
	path = d.schema.Addressable(path)
	if !d.schema.SettableAt(path) {
		return false
	}
	for _, note := range d.ignored {
		if path.HasPrefix(note.Path) {
			path = note.Path[:len(note.Path)-1]
			break
		}
	}
	if len(path) == 0 {
		return false
	}
	d.ignored = slices.DeleteFunc(d.ignored, func(n Note) bool { return n.Path.HasPrefix(path) })
	d.ignored = append(d.ignored, Note{path, reason})
	return true
}

// Ignored lists the entries of ignore_changes.
func (d *Draft) Ignored() []Note { return d.ignored }
