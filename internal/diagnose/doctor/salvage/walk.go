package salvage

import (
	"bytes"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// walker reads JSON until it breaks, and remembers the last place where it could
// be closed without leaving half an object. Its methods report whether it can go on.
type walker struct {
	text   []byte
	offset int    // of the end of what was read last
	open   []byte // the closing bracket of each open container

	cut     int
	closers []byte

	last       string // the resource that was read last, whole or not
	listClosed bool   // the list of resources or modules has ended
}

func newWalker(text []byte) *walker { return &walker{text: text} }

func (w *walker) mark() bool {
	w.cut = w.offset
	w.closers = append(w.closers[:0], w.open...)
	return true
}

// closed returns the text up to the last mark, closed in its own layout, or nil if there is no mark.
func (w *walker) closed() []byte {
	const room = 256 // for the closers, so that a large text is copied once
	out := append(make([]byte, 0, w.cut+room), w.text[:w.cut]...)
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

// peek returns the next byte that is not white space, or 0, and its offset.
func (w *walker) peek() (b byte, at int) {
	for at = w.offset; at < len(w.text); at++ {
		b = w.text[at]
		if b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b, at
		}
	}
	return 0, at
}

// accept reads the next byte if it is the given one.
func (w *walker) accept(want byte) bool {
	b, at := w.peek()
	if b == want {
		w.offset = at + 1
	}
	return b == want
}

// value reads a whole value. A number is whole only once something ends it.
func (w *walker) value() (jsonspan.Value, bool) {
	v, end := jsonspan.ValidPrefix(w.text[w.offset:])
	if v == nil {
		return nil, false
	}
	w.offset += end
	after, _ := w.peek()
	return v, v.Kind() != jsonspan.Number || isOneOf(after, ",]}")
}

func (w *walker) skip() bool {
	_, ok := w.value()
	return ok
}

// container calls item for each element, or each member with its key. Null counts as empty.
func (w *walker) container(opener, closer byte, item func(key string) bool) bool {
	if !w.accept(opener) {
		v, ok := w.value()
		return ok && v.IsNull()
	}
	w.open = append(w.open, closer)
	for first := true; !w.accept(closer); first = false {
		if !first && !w.accept(',') {
			return false
		}
		var key jsonspan.Value
		if opener == '{' {
			key, _ = w.value()
			if key.Kind() != jsonspan.String || !w.accept(':') {
				return false
			}
		}
		if !item(key.Str()) {
			return false
		}
	}
	w.open = w.open[:len(w.open)-1]
	return true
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
	var module, mode, resourceType, name string
	return w.object(func(key string) bool {
		if key == "instances" && mode != "" && resourceType != "" && name != "" {
			return w.array(w.skip)
		}
		v, ok := w.value()
		switch key {
		case "module":
			module = v.Str()
		case "mode":
			mode = v.Str()
		case "type":
			resourceType = v.Str()
		case "name":
			name = v.Str()
		}
		if ok && key == "name" && resourceType != "" {
			w.last = resourceType + "." + name
			if mode == "data" {
				w.last = "data." + w.last
			}
			if module != "" {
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
		hasPath = hasPath || key == "path"
		if key != "resources" || !hasPath {
			return w.skip()
		}
		return w.object(func(name string) bool {
			w.last = name
			return w.skip() && w.mark()
		})
	})
}
