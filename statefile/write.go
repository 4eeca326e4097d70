package statefile

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

var topOrder = []string{"version", "terraform_version", "serial", "lineage", "remote", "backend", "modules", "outputs", "resources", "check_results"}

// Bytes returns the edited state as plain UTF-8, or exactly the original bytes if nothing changed.
// It fails if one resource would have two providers. The Editor can go on afterwards.
func (e *Editor) Bytes() ([]byte, error) {
	if !e.Changed() {
		return e.base.stored, nil
	}
	if serial, isSet := e.header["serial"]; isSet {
		number, _ := strconv.ParseUint(string(serial), 10, 64) // SetSerial wrote it.
		if err := e.base.CheckSerial(number); err != nil {
			return nil, err
		}
	}
	final := e.Clone()
	moves := final.relocations()
	final.followDependencies(moves)
	maps.DeleteFunc(final.touched, func(addr Addr, _ resourceObjects) bool { return !final.resourceChanged(addr) })

	fields := map[string]jsonspan.Rope{}
	for name, value := range e.header {
		fields[name] = jsonspan.Rope{value}
	}
	var err error
	if e.base.legacy() {
		err = final.writeModules(fields)
	} else {
		err = final.writeResources(fields)
		if checks := final.followChecks(moves); checks != nil {
			fields["check_results"] = jsonspan.Rope{checks}
		}
		if len(e.outputs) > 0 {
			fields["outputs"] = jsonspan.Rope{e.editedOutputs()}
		}
	}
	if err != nil {
		return nil, err
	}
	return e.base.withFields(fields), nil
}

// withFields splices new values for top-level fields into the text.
func (s *State) withFields(fields map[string]jsonspan.Rope) []byte {
	var patches []jsonspan.Patch
	var absent []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if span, ok := s.fields[name]; ok {
			patches = append(patches, jsonspan.Patch{Span: span, Text: fields[name]})
		} else {
			absent = append(absent, name)
		}
	}
	text := jsonspan.Splice(s.text, patches...)
	for _, name := range absent {
		root := jsonspan.NewCursor(text).Skip()
		text = jsonspan.Splice(text, jsonspan.Patch{Span: root, Text: jsonspan.Rope{s.style.SetField(root.Of(text), name, fields[name].Join(), topOrder)}})
	}
	return text
}

// listOf returns a top-level array, cut at the spans that reading it found.
func (s *State) listOf(name string, items []jsonspan.Span) jsonspan.List {
	if s.field(name).Kind() != jsonspan.Array {
		return jsonspan.Split(jsonspan.Value("[]"))
	}
	return jsonspan.List{Doc: s.text, Span: s.fields[name], Items: items}
}

// sortable is an item of a container, with what Terraform orders it by.
type sortable[K any] struct {
	jsonspan.Piece
	key K
}

func added[K any](text []byte, key K) sortable[K] {
	return sortable[K]{jsonspan.Piece{Text: text, Origin: jsonspan.New}, key}
}

// interleave puts each new item before the first kept one that sorts after it. Kept items never change order.
func interleave[K any](kept, fresh []sortable[K], compare func(a, b K) int) []jsonspan.Piece {
	slices.SortFunc(fresh, func(a, b sortable[K]) int { return compare(a.key, b.key) })
	pieces := make([]jsonspan.Piece, 0, len(kept)+len(fresh))
	for _, item := range kept {
		for len(fresh) > 0 && compare(fresh[0].key, item.key) < 0 {
			pieces = append(pieces, fresh[0].Piece)
			fresh = fresh[1:]
		}
		pieces = append(pieces, item.Piece)
	}
	for _, item := range fresh {
		pieces = append(pieces, item.Piece)
	}
	return pieces
}

// splitAs cuts a container of the given kind, and takes anything else for an empty one.
func splitAs(kind jsonspan.Kind, container jsonspan.Value) jsonspan.List {
	switch {
	case container.Kind() == kind:
		return jsonspan.Split(container)
	case kind == jsonspan.Array:
		return jsonspan.Split(jsonspan.Value("[]"))
	}
	return jsonspan.Split(jsonspan.Value("{}"))
}
