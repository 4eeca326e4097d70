package engine

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// member is an entry and the address at which it joins a candidate.
type member struct {
	addr  statefile.Addr
	entry interface {
		AddTo(*statefile.Editor, statefile.Addr) error
	}
}

func members(objects []*object) []member {
	list := make([]member, len(objects))
	for i, o := range objects {
		if o.legacy != nil {
			list[i] = member{o.at, o.legacy.flat}
		} else {
			list[i] = member{o.at, o.entry}
		}
	}
	return list
}

// stateWith is the user's state with entries added, at the serial that storing it would give.
func (b *batch) stateWith(added []member) ([]byte, error) {
	editor, err := b.base.Edit()
	if err != nil {
		return nil, err
	}
	for _, m := range added {
		if err := m.entry.AddTo(editor, m.addr); err != nil {
			return nil, err
		}
	}
	serial, err := b.base.NextSerial()
	if err != nil {
		return nil, err
	}
	editor.SetSerial(serial)
	return editor.Bytes()
}

// find returns the current object at addr, or nil. Terraform moves an object
// between no key and [0] by itself, so those are one address.
func find(state *statefile.State, addr statefile.Addr) *statefile.Object {
	if stored := state.Object(statefile.Ref{Addr: addr}); stored != nil {
		return stored
	}
	return state.Object(statefile.Ref{Addr: impliedBy(addr)})
}

// impliedBy is the address that Terraform takes for the same instance once count is added or dropped.
func impliedBy(addr statefile.Addr) statefile.Addr {
	switch addr.Key {
	case statefile.Key{}:
		addr.Key = statefile.IntKey(0)
	case statefile.IntKey(0):
		addr = addr.Resource()
	}
	return addr
}

func isManaged(state *statefile.State, addr statefile.Addr) bool { return find(state, addr) != nil }

// sibling is the object that --like names.
func (b *batch) sibling(o *object) (*statefile.Object, error) {
	addr, err := parseTarget(o.Like)
	if err != nil {
		return nil, fmt.Errorf("--like: %w", err)
	}
	stored := find(b.base, addr)
	switch {
	case stored == nil:
		return nil, fmt.Errorf("--like: %s is not in the state", addr)
	case addr.Type != o.addr.Type:
		return nil, fmt.Errorf("--like: %s is not of type %s", addr, o.addr.Type)
	case stored.IsFlat() && o.legacy == nil:
		return nil, fmt.Errorf("--like: %s is still stored in the format of Terraform 0.11; refresh it first", addr)
	}
	return stored, nil
}

// snapshot is a state that Terraform wrote in the scratch copy.
type snapshot struct{ *statefile.State }

func readSnapshot(data []byte) (*snapshot, error) {
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("reading the refreshed state: %w", err)
	}
	return &snapshot{state}, nil
}

// entry returns the object at an address, or nil.
func (s *snapshot) entry(at statefile.Addr) (*entry.Entry, error) {
	stored := find(s.State, at)
	if stored == nil {
		return nil, nil
	}
	return entry.Of(stored)
}

// flat returns an object of a version 1 to 3 state, and the address that Terraform gave it.
func (s *snapshot) flat(at statefile.Addr) (statefile.Addr, *entry.Flat, error) {
	stored := find(s.State, at)
	if stored == nil {
		return at, nil, errNoInstance
	}
	return stored.Addr(), entry.FlatOf(s.State, stored), nil
}
