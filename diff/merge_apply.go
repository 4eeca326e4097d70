package diff

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// apply edits ours into what was decided. Objects are moved where they can be, so that what depends on them follows.
func (m *merger) apply(editor *statefile.Editor) error {
	var problems []error
	var moves []statefile.Move
	for _, s := range m.strands {
		switch {
		case s.ours == nil:
		case s.record == nil:
			problems = append(problems, editor.Remove(s.ours.Ref()))
		case s.ref != s.ours.Ref():
			moves = append(moves, statefile.Move{From: s.ours.Ref(), To: s.ref})
		}
	}
	if err := errors.Join(append(problems, editor.Move(moves...))...); err != nil {
		return err
	}
	providers := map[statefile.Addr]string{}
	for _, s := range m.strands {
		switch {
		case s.record == nil, s.record == s.ours:
		case s.ours == nil:
			problems = append(problems, editor.Add(s.ref, s.record))
		case s.ref == s.ours.Ref():
			problems = append(problems, editor.Remove(s.ref), editor.Add(s.ref, s.record))
		default:
			problems = append(problems, editor.SetField(s.ref, nil, s.record.JSON()))
			if m.legacy {
				problems = append(problems, editor.SetTainted(s.ref, s.record.Tainted()))
			}
			if s.record.Provider() != s.ours.Provider() {
				providers[s.ref.Addr] = s.record.Provider()
			}
		}
	}
	if len(providers) > 0 {
		editor.RebindProviders(func(addr statefile.Addr, provider string) string { return cmp.Or(providers[addr], provider) })
	}
	if err := errors.Join(problems...); err != nil || m.legacy {
		return err
	}
	return m.mergeDependencies(editor)
}

// mergeDependencies takes each object's dependencies from the side that changed them, under the merged addresses.
// Two lists are never joined, since that could make a cycle.
func (m *merger) mergeDependencies(editor *statefile.Editor) error {
	ourNames := m.renames(func(s *strand) *statefile.Object { return s.ours })
	theirNames := m.renames(func(s *strand) *statefile.Object { return s.theirs })
	for _, s := range m.strands {
		if s.record == nil {
			continue
		}
		source := s.record
		if s.base != nil && s.ours != nil && s.theirs != nil {
			if old := s.base.Dependencies(); slices.Equal(old, s.theirs.Dependencies()) {
				source = s.ours
			} else if slices.Equal(old, s.ours.Dependencies()) {
				source = s.theirs
			}
		}
		names := theirNames
		if source == s.ours {
			names = ourNames
			if s.record == s.ours {
				continue // The editor follows these.
			}
		}
		list := renamed(source.Dependencies(), names, s.ref.Addr)
		if slices.Equal(list, editor.Object(s.ref).Dependencies()) {
			continue
		}
		var value json.RawMessage
		if len(list) > 0 {
			value = json.RawMessage(jsonspan.NewStrings(list))
		} else if jsonspan.Value(editor.Object(s.ref).JSON()).Field("dependencies") == nil {
			continue
		}
		if err := editor.SetField(s.ref, statefile.Path{statefile.StringKey("dependencies")}, value); err != nil {
			return err
		}
	}
	return nil
}

func renamed(dependencies []string, names map[string][]string, self statefile.Addr) (list []string) {
	for _, name := range dependencies {
		if targets, moved := names[name]; moved {
			list = append(list, targets...)
		} else {
			list = append(list, name)
		}
	}
	own := self.Config().String()
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(name string) bool { return name == own })
}

// renames maps each resource of one side that the merge moves an object out of, to all the resources where its objects end.
func (m *merger) renames(side func(*strand) *statefile.Object) map[string][]string {
	names := map[string][]string{}
	affected := map[string]bool{}
	for _, s := range m.strands {
		if o := side(s); o != nil && s.record != nil && o.Addr().Config() != s.ref.Addr.Config() {
			names[o.Addr().Config().String()] = nil
			affected[o.Addr().Name] = true
		}
	}
	link := func(from, to statefile.Addr) {
		if !affected[from.Name] {
			return
		}
		name := from.Config().String()
		target := to.Config().String()
		if targets, ok := names[name]; ok && !slices.Contains(targets, target) {
			names[name] = append(targets, target)
		}
	}
	for _, s := range m.strands {
		if o := side(s); o != nil && s.record != nil {
			link(o.Addr(), s.ref.Addr)
		}
	}
	for _, o := range m.shared {
		link(o.Addr(), o.Addr())
	}
	return names
}
