package explain

import (
	"cmp"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// row is one place in an object, on every side.
type row struct {
	path          statefile.Path
	values, shown [sides]any
	unknown       any
	forces        bool
}

func (r row) pending() bool { return attr.AnyMarked(r.unknown) }
func (r row) drifted() bool { return !alike(r.values[recorded], r.values[actual]) }

func (r row) changes() bool {
	return r.pending() || !reflect.DeepEqual(r.values[actual], r.values[planned])
}

// leaves splits a row as far as it can be split. A secret stays whole, since its keys are secret too.
func (r row) leaves() (rows []row) {
	keys := attr.Steps(r.values[recorded], r.values[actual], r.values[planned], r.unknown)
	if len(r.path) > 0 && (len(keys) == 0 || r.whole()) {
		return []row{r}
	}
	for _, key := range keys {
		inner := row{path: append(slices.Clip(r.path), key), unknown: attr.Child(r.unknown, key)}
		for side := range sides {
			inner.values[side] = attr.Child(r.values[side], key)
			inner.shown[side] = attr.Child(r.shown[side], key)
		}
		rows = append(rows, inner.leaves()...)
	}
	return rows
}

// whole also keeps a list of plain values together, since one insertion shifts the rest.
func (r row) whole() bool {
	var shape reflect.Type
	plainList := !r.pending()
	for side, value := range r.values {
		if value == nil {
			continue
		}
		if r.shown[side] == secret.Mask || !attr.IsContainer(value) || (shape != nil && shape != reflect.TypeOf(value)) {
			return true
		}
		list, isList := value.([]any)
		shape = reflect.TypeOf(value)
		plainList = plainList && isList && !slices.ContainsFunc(list, attr.IsContainer)
	}
	return plainList || r.unknown == true
}

// overlaps reports whether one of two paths lies within the other.
func overlaps(path statefile.Path, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		other, err := statefile.ParsePath(text)
		return err == nil && (path.HasPrefix(other) || other.HasPrefix(path))
	})
}

// findings sorts an object's rows by why they differ.
type findings struct {
	shown                      []row
	configured, reverted, kept []string // kept is drift that the plan accepts
	following, forcing, noise  []string
	keepable                   bool // some noise has a value now
	trail                      trail
}

func (e *engine) compare(s *subject, shown [sides]any) (f findings) {
	rows := row{values: s.values, shown: shown, unknown: s.unknown}.leaves()
	if s.Kind == tfplan.KindUpdate || s.Kind == tfplan.KindReplace {
		// Null for a zero value counts only in an update: in an argument that is set, or if there is nothing else.
		strict := s.Kind == tfplan.KindUpdate && !slices.ContainsFunc(rows, func(r row) bool { return !r.pending() && !alike(r.values[actual], r.values[planned]) })
		for _, r := range rows {
			e.sort(s, r, strict, &f)
		}
		if len(f.shown) == 0 { // as with a taint: show that the arguments agree
			f.shown = slices.DeleteFunc(rows, func(r row) bool {
				argument, _ := e.argument(s, r.path)
				return argument == nil || r.changes()
			})
		}
		return f
	}
	for _, r := range rows {
		argument, _ := e.argument(s, r.path)
		switch {
		case s.drifted() && !s.gone():
			if r.drifted() {
				f.shown = append(f.shown, r)
				f.kept = append(f.kept, r.path.String())
			}
		case s.Kind == tfplan.KindSensitivityOnly:
			if overlaps(r.path, s.Paths) {
				f.shown = append(f.shown, r)
			}
		case r.pending():
			if argument != nil && !e.isNoise(s, r, e.follow(s, r)) {
				f.shown = append(f.shown, r)
			}
		case (argument != nil || r.path.String() == "id") && (r.values[planned] != nil || r.values[recorded] != nil):
			f.shown = append(f.shown, r)
		}
	}
	return f
}

func (e *engine) sort(s *subject, r row, strict bool, f *findings) {
	path := r.path.String()
	r.forces = r.changes() && overlaps(r.path, s.ReplacePaths)
	drifted := s.values[recorded] != nil && r.drifted()
	argument, _ := e.argument(s, r.path)
	strict = strict || (s.Kind == tfplan.KindUpdate && argument != nil)
	if !r.changes() || (!r.pending() && !strict && !r.forces && alike(r.values[actual], r.values[planned])) {
		if drifted {
			f.shown = append(f.shown, r)
			f.kept = append(f.kept, path)
		}
		return
	}
	t := e.follow(s, r)
	if r.pending() && !slices.Contains(s.ReplacePaths, path) && e.isNoise(s, r, t) {
		f.noise = append(f.noise, path)
		f.keepable = f.keepable || r.values[actual] != nil
		r.forces = false
		if drifted {
			f.shown = append(f.shown, r)
			f.kept = append(f.kept, path)
		}
		return
	}
	if argument == nil && r.pending() && len(r.path) > 1 {
		t = e.deduce(s, r, "a dynamic block")
	}
	f.shown = append(f.shown, r)
	if r.forces {
		f.forcing = append(f.forcing, path)
	}
	if drifted {
		f.reverted = append(f.reverted, path)
	}
	switch {
	case drifted && !r.pending() && alike(r.values[recorded], r.values[planned]):
	case r.pending() || len(t.sources) > 0:
		f.following = append(f.following, path)
		f.trail.sources = append(f.trail.sources, t.sources...)
		f.trail.omitted = append(f.trail.omitted, t.omitted...)
	default:
		f.configured = append(f.configured, path)
	}
}

// isNoise reports an unknown value that is the provider's doing, not the configuration's.
func (e *engine) isNoise(s *subject, r row, t trail) bool {
	argument, exact := e.argument(s, r.path)
	if exact && len(argument.References) > 0 && r.unknown == true {
		return false
	}
	attribute, described := e.describe(s, r.path)
	switch {
	case described && (attribute == nil || !attribute.Computed):
		return false
	case described && !attribute.Optional:
		return true
	}
	return len(t.sources) == 0
}

// describe returns the innermost attribute on path, or nil for a block.
func (e *engine) describe(s *subject, path statefile.Path) (attribute *tfjson.SchemaAttribute, described bool) {
	key := s.provider + " " + s.ref.Addr.Type
	if e.Schema == nil || s.ref.Addr.Mode != statefile.Managed {
		return nil, false
	}
	if _, asked := e.schemas[key]; !asked {
		e.schemas[key] = e.Schema(s.provider, s.ref.Addr.Type)
	}
	if e.schemas[key] == nil || e.schemas[key].Block == nil {
		return nil, false
	}
	at := tfschema.Top(e.schemas[key])
	for _, step := range path {
		name, isName := step.Text()
		if !isName {
			continue
		}
		next, field := at.Into(name)
		if !at.AtKey() && field.Body == nil {
			return field.Attribute, field.Exists()
		}
		at = next
		attribute = cmp.Or(field.Attribute, attribute)
	}
	return attribute, true
}
