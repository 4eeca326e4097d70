package statefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// Causes of an edit's failure, for errors.Is.
var (
	ErrNotFound  = errors.New("not in the state")
	ErrOccupied  = errors.New("already in the state")
	ErrOtherType = errors.New("the resource types differ")
)

// Editor collects edits to a State. An edit that fails changes nothing.
// It is not safe for concurrent use.
type Editor struct {
	base *State
	// touched holds all the objects of each resource that an edit has reached.
	touched map[Addr]resourceObjects
	// touchedIn lists those resources under each module that contains them.
	touchedIn map[Module][]Addr
	// deposedKeys has each key that an instance of theirs has had, perhaps twice.
	deposedKeys map[Addr][]string
	edited      []Ref
	// emptyProviders rebinds entries that have no objects.
	emptyProviders map[*entry]string
	header         map[string]jsonspan.Value
	// outputs holds those that differ from storedOutputs, with nil for a removed one.
	outputs       map[string]jsonspan.Value
	storedOutputs func() map[string]jsonspan.Value
}

type resourceObjects map[slot]*Object

// slot is an object's place within its resource.
type slot struct {
	key     Key
	deposed string
}

func slotOf(ref Ref) slot { return slot{ref.Addr.Key, ref.Deposed} }

func (objects resourceObjects) sorted() []*Object {
	list := slices.Collect(maps.Values(objects))
	sortObjects(list)
	return list
}

// Edit starts a set of edits. It refuses a state that stores one thing twice, where an edit could lose a copy.
func (s *State) Edit() (*Editor, error) {
	if s.ambiguity != nil {
		return nil, fmt.Errorf("the state cannot be edited until `tfsurgeon repair` has settled this: %w", s.ambiguity)
	}
	return &Editor{
		base:           s,
		touched:        map[Addr]resourceObjects{},
		touchedIn:      map[Module][]Addr{},
		deposedKeys:    map[Addr][]string{},
		emptyProviders: map[*entry]string{},
		header:         map[string]jsonspan.Value{},
		outputs:        map[string]jsonspan.Value{},
		storedOutputs:  sync.OnceValue(func() map[string]jsonspan.Value { return maps.Collect(s.storedOutputs().Members()) }),
	}, nil
}

// Base returns the state that the edits start from.
func (e *Editor) Base() *State { return e.base }

// Clone returns an Editor with the same edits, which goes on independently.
func (e *Editor) Clone() *Editor {
	clone := *e
	clone.touchedIn = cloneLists(e.touchedIn)
	clone.deposedKeys = cloneLists(e.deposedKeys)
	clone.edited = slices.Clip(e.edited)
	clone.emptyProviders = maps.Clone(e.emptyProviders)
	clone.header = maps.Clone(e.header)
	clone.outputs = maps.Clone(e.outputs)
	clone.touched = maps.Clone(e.touched)
	for addr, objects := range clone.touched {
		clone.touched[addr] = maps.Clone(objects)
	}
	return &clone
}

// Object returns the object that ref names after the edits so far, or nil.
// Its dependencies follow moves only in the result of Bytes.
func (e *Editor) Object(ref Ref) *Object {
	if objects, ok := e.touched[ref.Addr.Resource()]; ok {
		return objects[slotOf(ref)]
	}
	return e.base.Object(ref)
}

func (e *Editor) existing(ref Ref) (*Object, error) {
	if o := e.Object(ref); o != nil {
		return o, nil
	}
	return nil, fmt.Errorf("%s is %w", ref, ErrNotFound)
}

// Remove forgets one object. Dependencies on a resource go with its last object.
func (e *Editor) Remove(ref Ref) error {
	if _, err := e.existing(ref); err != nil {
		return err
	}
	e.drop(ref)
	return nil
}

// Add stores a copy of an object from another state at ref, with its provider and dependencies
// as they are. Objects cannot pass between version 4 and the versions before it.
func (e *Editor) Add(ref Ref, o *Object) error {
	if err := cmp.Or(e.checkDestination(o, ref), checkType(o, ref)); err != nil {
		return err
	}
	if e.Object(ref) != nil {
		return fmt.Errorf("%s is %w", ref, ErrOccupied)
	}
	if e.base.legacy() != (o.version < 4) {
		return fmt.Errorf("%s comes from a state of format version %d and cannot join one of version %d; upgrade the older state first", o.ref, o.version, e.base.version)
	}
	added := *o
	added.origin = nil
	if err := added.setText(e.styleOf(o).Format(o.text)); err != nil {
		return err
	}
	if int(o.version) != e.base.version {
		e.convertLegacy(&added)
	}
	e.put(e.relabel(&added, ref))
	return nil
}

// Move is one object's change of address or deposed key.
type Move struct{ From, To Ref }

// Move makes all the moves at once, so swaps and chains need no order. An object keeps its
// provider. Dependencies and check results follow it.
func (e *Editor) Move(moves ...Move) error { return e.move(moves, false) }

// Retype is Move for objects that may get another resource type. Their attributes stay as they are.
func (e *Editor) Retype(moves ...Move) error { return e.move(moves, true) }

func (e *Editor) move(moves []Move, mayRetype bool) error {
	leaving := make(map[Ref]*Object, len(moves))
	arriving := make(map[Ref]Ref, len(moves))
	var problems []error
	for _, move := range moves {
		o, err := e.existing(move.From)
		if err == nil && leaving[move.From] != nil {
			err = fmt.Errorf("%s is moved twice", move.From)
		}
		if err == nil {
			leaving[move.From] = o
			err = e.checkDestination(o, move.To)
		}
		if err == nil && (!mayRetype || e.base.legacy()) {
			err = checkType(o, move.To)
		}
		problems = append(problems, err)
	}
	for _, move := range moves {
		if other, ok := arriving[move.To]; ok && other != move.From {
			problems = append(problems, fmt.Errorf("%s and %s would both become %s", other, move.From, move.To))
		} else if leaving[move.To] == nil && e.Object(move.To) != nil {
			problems = append(problems, fmt.Errorf("%s cannot become %s, which is %w", move.From, move.To, ErrOccupied))
		}
		arriving[move.To] = move.From
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	for _, move := range moves {
		e.drop(move.From)
	}
	for _, move := range moves {
		e.put(e.relabel(leaving[move.From], move.To))
	}
	return nil
}

func checkType(o *Object, to Ref) error {
	if o.ref.Addr.Type != to.Addr.Type {
		return fmt.Errorf("%s cannot become %s: %w", o.ref, to, ErrOtherType)
	}
	return nil
}

func (e *Editor) checkDestination(o *Object, to Ref) error {
	from := o.ref.Addr
	addr := to.Addr
	parsed, err := ParseAddr(addr.String())
	switch {
	case addr.IsModule():
		return fmt.Errorf("%s cannot become a module", o.ref)
	case err != nil || parsed != addr:
		return fmt.Errorf("%q is not a valid address", addr)
	case from.Mode != addr.Mode:
		return fmt.Errorf("%s cannot become %s: one is a data source and the other is not", o.ref, to)
	case addr.Key.number < 0:
		return fmt.Errorf("%s has a negative index", to)
	case to.Deposed != "" && len(to.Deposed) != 8:
		return fmt.Errorf("the deposed key %q is not 8 characters long", to.Deposed)
	case e.base.legacy() && (addr.Key.kind == stringKey || addr.Module != addr.Module.Config()):
		return fmt.Errorf("a state of format version %d cannot hold %s: it has no string keys and no module instances; upgrade it first", e.base.version, to)
	}
	return nil
}

// SetSerial sets the serial, which no other edit changes. Bytes refuses one that the format cannot hold.
func (e *Editor) SetSerial(serial uint64) { e.header["serial"] = fmt.Append(nil, serial) }

// SetLineage sets the lineage.
func (e *Editor) SetLineage(lineage string) { e.header["lineage"] = jsonspan.Quote(lineage) }

// Changed reports whether the edits amount to anything.
func (e *Editor) Changed() bool {
	for name, value := range e.header {
		if !bytes.Equal(value, e.base.field(name)) {
			return true
		}
	}
	for addr := range e.touched {
		if e.resourceChanged(addr) {
			return true
		}
	}
	return len(e.emptyProviders) > 0 || len(e.outputs) > 0
}

func (e *Editor) resourceChanged(addr Addr) bool {
	objects := e.touched[addr]
	before := e.base.Select(addr)
	return len(objects) != len(before) || slices.ContainsFunc(before, func(old *Object) bool {
		o := objects[slotOf(old.ref)]
		return o == nil || o.origin != old || !o.sameContent(old)
	})
}

func (o *Object) sameContent(other *Object) bool {
	return o == other || (o.provider == other.provider && o.tainted == other.tainted &&
		bytes.Equal(o.text, other.text) && bytes.Equal(o.localDependencies, other.localDependencies))
}
