package salvage

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
)

// walker reads JSON until it breaks, and remembers the last place where it could
// be closed without leaving half an object. Its methods report whether it can go on.
type walker struct {
	text    []byte
	decoder *json.Decoder
	open    []byte // the closing bracket of each open container

	cut     int
	closers []byte

	last       string // the resource that was read last, whole or not
	listClosed bool   // the list of resources or modules has ended
}

func newWalker(text []byte) *walker {
	return &walker{text: text, decoder: json.NewDecoder(bytes.NewReader(text))}
}

func (w *walker) offset() int { return int(w.decoder.InputOffset()) }

func (w *walker) mark() bool {
	w.cut, w.closers = w.offset(), append(w.closers[:0], w.open...)
	return true
}

// closed returns the text up to the last mark, closed in its own layout, or nil if there is no mark.
func (w *walker) closed() []byte {
	out := slices.Clone(w.text[:w.cut])
	newline, indent := layout(w.text)
	for depth, closer := range slices.Backward(w.closers) {
		out = append(append(append(out, newline...), bytes.Repeat(indent, depth)...), closer)
	}
	if w.cut == 0 {
		return nil
	}
	return out
}

// failure says where the text stops being JSON, or is nil. All before the last mark is
// sound, so a stub that opens the same containers stands in for it.
func (w *walker) failure() *jsonspan.SyntaxError {
	var stub []byte
	for _, closer := range w.closers {
		if closer == '}' {
			stub = append(stub, `{"":`...)
		} else {
			stub = append(stub, '[')
		}
	}
	if w.cut > 0 {
		stub = append(stub, `""`...)
	}
	syntax, ok := errors.AsType[*jsonspan.SyntaxError](jsonspan.Validate(append(stub, w.text[w.cut:]...)))
	if ok {
		syntax.Offset += w.cut - len(stub)
		syntax.Line, syntax.Column = jsonspan.Position(w.text, syntax.Offset)
	}
	return syntax
}

// layout reads the line end and indentation from the space before the first member.
func layout(text []byte) (newline, indent []byte) {
	space := text[1 : len(text)-len(bytes.TrimLeft(text[1:], blank))]
	if at := bytes.LastIndexByte(space, '\n'); at >= 0 {
		return []byte(lineEnd(space)), space[at+1:]
	}
	return nil, nil
}

// value reads a whole value. A number is whole only once something ends it.
func (w *walker) value() (jsonspan.Value, bool) {
	var raw json.RawMessage
	if w.decoder.Decode(&raw) != nil {
		return nil, false
	}
	v, after := jsonspan.Value(raw), bytes.TrimLeft(w.text[w.offset():], blank)
	return v, v.Kind() != jsonspan.Number || len(after) > 0 && bytes.IndexByte([]byte(",]}"), after[0]) >= 0
}

func (w *walker) skip() bool {
	_, ok := w.value()
	return ok
}

// container calls item for each element, or each member with its key. Null counts as empty.
func (w *walker) container(opener json.Delim, closer byte, item func(key string) bool) bool {
	token, err := w.decoder.Token()
	if err != nil || token != opener {
		return err == nil && token == nil
	}
	w.open = append(w.open, closer)
	for w.decoder.More() {
		var key string
		if opener == '{' {
			if token, err = w.decoder.Token(); err != nil {
				return false
			}
			key, _ = token.(string)
		}
		if !item(key) {
			return false
		}
	}
	w.open = w.open[:len(w.open)-1]
	_, err = w.decoder.Token()
	return err == nil
}

func (w *walker) object(member func(key string) bool) bool { return w.container('{', '}', member) }

func (w *walker) array(element func() bool) bool {
	return w.container('[', ']', func(string) bool { return element() && w.mark() })
}

func (w *walker) state() bool {
	return w.object(func(key string) (ok bool) {
		switch key {
		case "resources":
			ok = w.array(w.resource)
			w.listClosed = ok
		case "modules":
			ok = w.array(w.module)
			w.listClosed = ok
		case "outputs":
			ok = w.object(func(string) bool { return w.skip() && w.mark() })
		default:
			ok = w.skip()
		}
		return ok && w.mark()
	}) && w.mark()
}

func (w *walker) resource() bool {
	fields := map[string]string{}
	return w.object(func(key string) bool {
		if key == "instances" && fields["mode"] != "" && fields["type"] != "" && fields["name"] != "" {
			return w.array(w.skip)
		}
		v, ok := w.value()
		if fields[key] = v.Str(); ok && key == "name" && fields["type"] != "" {
			if w.last = fields["type"] + "." + fields["name"]; fields["mode"] == "data" {
				w.last = "data." + w.last
			}
			if module := fields["module"]; module != "" {
				w.last = module + "." + w.last
			}
		}
		return ok
	})
}

// module reads a module of versions 1 to 3.
func (w *walker) module() bool {
	hasPath := false
	return w.object(func(key string) bool {
		if hasPath = hasPath || key == "path"; key != "resources" || !hasPath {
			return w.skip()
		}
		return w.object(func(name string) bool {
			w.last = name
			return w.skip() && w.mark()
		})
	})
}
