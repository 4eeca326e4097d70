package op

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// SetField sets one of Terraform's own fields of an instance, or a value inside one.
type SetField struct {
	Place
	Value Literal
	// Add allows a member that the stored identity does not have.
	Add bool
}

// UnsetField removes a field of an instance or a dependency, or makes a member of its identity null.
type UnsetField struct{ Place }

var settableFields = []string{"schema_version", "identity", "identity_schema_version", "private", "dependencies", "create_before_destroy"}

// fieldSlot is a place in an object's own JSON.
type fieldSlot struct {
	name    string
	path    statefile.Path
	present jsonspan.Value
	legacy  bool
}

func (d *Draft) findField(o *statefile.Object, path statefile.Path) (fieldSlot, error) {
	f := fieldSlot{name: stepText(path[0]), path: path, legacy: d.Editor.Base().Version() < 4}
	switch {
	case !slices.Contains(settableFields, f.name):
		return f, fmt.Errorf("%q is not a field that can be changed; these are: %s", f.name, strings.Join(settableFields, ", "))
	case len(path) > 1 && doctor.InstanceFieldKind(f.name) < jsonspan.Array:
		return f, fmt.Errorf("%s has nothing inside it", f.name)
	case f.legacy && f.name != "schema_version":
		return f, fmt.Errorf("the objects of a version %d state have no %s; use edit, or upgrade first", d.Editor.Base().Version(), f.name)
	case f.legacy:
		f.path = statefile.Path{statefile.StringKey("meta"), path[0]}
	}
	f.present = jsonspan.Value(o.JSON()).Field(stepText(f.path[0]))
	for _, step := range f.path[1:] {
		if position, err := strconv.Atoi(stepText(step)); err == nil && f.present.Kind() == jsonspan.Array {
			f.present = f.present.Index(position)
		} else {
			f.present = f.present.Key(stepText(step))
		}
	}
	return f, nil
}

func (f fieldSlot) kind() jsonspan.Kind {
	switch {
	case len(f.path) == 1 || f.legacy:
		return doctor.InstanceFieldKind(f.name)
	case f.name == "dependencies":
		return jsonspan.String
	case f.present.IsNull():
		return jsonspan.Absent
	}
	return f.present.Kind()
}

// Apply implements Op.
func (set SetField) Apply(d *Draft) error {
	if path, err := statefile.ParsePath(set.Path); err == nil && stepText(path[0]) == "dependencies" {
		return d.withoutNewCycles(set.put)
	}
	return set.put(d)
}

func (set SetField) put(d *Draft) error {
	return set.each(d, func(o *statefile.Object, path statefile.Path) error {
		f, err := d.findField(o, path)
		if err != nil {
			return err
		}
		identity := jsonspan.Value(o.JSON()).Field("identity")
		if f.name == "identity" && len(path) > 1 && f.present == nil && !identity.IsNull() && !set.Add {
			return offerAdd(errNoAttribute(path[:len(path)-1], stepText(path[len(path)-1]), memberNames(identity)))
		}
		value, err := set.Value.read(f.kind(), false)
		if err != nil {
			return err
		}
		if f.legacy && value.Kind() == jsonspan.Number {
			value = jsonspan.Quote(string(value))
		}
		if jsonspan.Equal(value, f.present) {
			return nil
		}
		if err := resemble(value, f.present, path, f.legacy); err != nil && f.name == "identity" {
			return err
		}
		return d.putField(o, f, jsonspan.Sorted(value))
	})
}

// Apply implements Op.
func (u UnsetField) Apply(d *Draft) error {
	return u.each(d, func(o *statefile.Object, path statefile.Path) error {
		f, err := d.findField(o, path)
		switch {
		case err != nil || (f.present == nil && len(path) == 1):
			return err
		case f.present == nil:
			return fmt.Errorf("%s is %w", path, statefile.ErrNotFound)
		case f.name == "identity" && len(path) == 2:
			return d.putField(o, f, jsonspan.Value("null"))
		}
		return d.putField(o, f, nil)
	})
}

func (d *Draft) putField(o *statefile.Object, f fieldSlot, value jsonspan.Value) error {
	if err := d.Editor.SetField(o.Ref(), f.path, []byte(value)); err != nil {
		return err
	}
	edited := d.Editor.Object(o.Ref())
	version := d.Editor.Base().Version()
	if added := addedFaults(doctor.StrictObject(o, version), doctor.StrictObject(edited, version)); len(added) > 0 {
		return errors.New(added[0].Explanation)
	}
	if note := schemaVersionNote(o, edited); note != "" {
		d.noteOnce("%s", note)
	}
	d.noteAbsentDependencies(o, edited)
	return nil
}

// noteAbsentDependencies names the dependencies that an edit adds, and that lead nowhere.
func (d *Draft) noteAbsentDependencies(before, after *statefile.Object) {
	known := map[string]bool{}
	for _, dependency := range before.Dependencies() {
		known[dependency] = true
	}
	resources := sync.OnceValue(func() map[statefile.Addr]bool {
		configs := map[statefile.Addr]bool{}
		for _, o := range d.Editor.Select(statefile.Addr{}) {
			configs[o.Addr().Config()] = true
		}
		return configs
	})
	for _, dependency := range after.Dependencies() {
		addr, _ := statefile.ParseAddr(dependency)
		if !known[dependency] && len(d.Editor.Select(addr)) == 0 && !resources()[addr] {
			d.noteOnce("The dependency %s is not in the state.", dependency)
		}
	}
}

func schemaVersionNote(before, after *statefile.Object) string {
	from := before.SchemaVersion()
	to := after.SchemaVersion()
	switch {
	case to < from:
		return fmt.Sprintf("schema_version falls from %d to %d: the provider will read the attributes as version %d and upgrade them from there, which may drop or misread those of a later version.", from, to, to)
	case to > from:
		return fmt.Sprintf("schema_version rises from %d to %d: the provider will skip its upgrades up to %d, and one whose own version is lower will refuse the object.", from, to, to)
	}
	return ""
}
