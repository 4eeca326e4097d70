package jsonspan

import (
	"bytes"
	"cmp"
	"slices"
)

// Rope is text in pieces, so that a large document is copied only once.
type Rope [][]byte

// Join copies the pieces into one value.
// It makes a call for each, where bytes.Join would keep the collector spinning until a large copy ends.
func (r Rope) Join() Value {
	size := 0
	for _, piece := range r {
		size += len(piece)
	}
	out := bytes.NewBuffer(make([]byte, 0, size))
	for _, piece := range r {
		for chunk := range slices.Chunk(piece, 1<<18) {
			out.Write(chunk)
		}
	}
	return out.Bytes()
}

// Patch replaces one span of a document.
type Patch struct {
	Span Span
	Text Rope
}

// Splice applies patches, which must not overlap.
func Splice(doc []byte, patches ...Patch) Value {
	slices.SortStableFunc(patches, func(a, b Patch) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	var rope Rope
	from := 0
	for _, patch := range patches {
		rope = append(append(rope, doc[from:patch.Span.Start]), patch.Text...)
		from = patch.Span.End
	}
	return append(rope, doc[from:]).Join()
}

// List is an array or object cut into items. An object's items start at their keys.
type List struct {
	Doc   []byte
	Span  Span
	Items []Span
	keys  []string
	// values holds where each item's value starts.
	values []int
}

// Split cuts a container into its items.
func Split(container Value) List {
	list := List{Doc: container, Span: Span{0, len(container)}}
	c := Cursor{doc: container}
	if container.Kind() == Array {
		for start := range c.Elements() {
			list.Items = append(list.Items, c.Skip())
			list.values = append(list.values, start)
		}
		return list
	}
	for key := range c.Members() {
		value := c.Skip()
		list.Items = append(list.Items, Span{key.Start, value.End})
		list.values = append(list.values, value.Start)
		list.keys = append(list.keys, key.Of(container).Str())
	}
	return list
}

// Key returns the key of an item of an object that Split cut.
func (l List) Key(i int) string { return l.keys[i] }

// ValueSpan returns where the value of an item that Split cut lies.
func (l List) ValueSpan(i int) Span { return Span{l.values[i], l.Items[i].End} }

// Piece is an item of a rebuilt container.
type Piece struct {
	Text []byte
	// More continues Text, so that a large item need not be joined first.
	More Rope
	// Origin is the index of the item whose place it takes, or New.
	Origin int
}

// New is the Origin of an added item.
const New = -1

// Piece returns item i unchanged.
func (l List) Piece(i int) Piece { return Piece{Text: l.Items[i].Of(l.Doc), Origin: i} }

// WithValue returns item i, of a list that Split cut, with its key and another value.
func (l List) WithValue(i int, value Value) Piece {
	return Piece{Text: slices.Concat(l.Doc[l.Items[i].Start:l.values[i]], value), Origin: i}
}

// Pieces returns all the items unchanged.
func (l List) Pieces() []Piece {
	pieces := make([]Piece, len(l.Items))
	for i := range pieces {
		pieces[i] = l.Piece(i)
	}
	return pieces
}

// Rebuild makes the container hold pieces. Items that stay neighbours keep the bytes
// between them, and the others are spaced like the container's own.
func (l List) Rebuild(pieces []Piece, style Style) Rope {
	opener := l.Doc[l.Span.Start : l.Span.Start+1]
	closer := l.Doc[l.Span.End-1 : l.Span.End]
	if len(pieces) == 0 && len(l.Items) == 0 {
		return Rope{l.Span.Of(l.Doc)}
	}
	if len(pieces) == 0 {
		return Rope{opener, closer}
	}
	lead := style.In().lineStart()
	tail := style.lineStart()
	if n := len(l.Items); n > 0 {
		lead = l.Doc[l.Span.Start+1 : l.Items[0].Start]
		tail = l.Doc[l.Items[n-1].End : l.Span.End-1]
	}
	separator := append([]byte{','}, lead...)
	if len(l.Items) > 1 {
		separator = l.gapBefore(1)
	}
	rope := append(make(Rope, 0, 2*len(pieces)+3), opener, lead)
	for i, piece := range pieces {
		switch {
		case i == 0:
		case piece.Origin > 0:
			rope = append(rope, l.gapBefore(piece.Origin))
		default:
			rope = append(rope, separator)
		}
		rope = append(append(rope, piece.Text), piece.More...)
	}
	return append(rope, tail, closer)
}

func (l List) gapBefore(i int) []byte { return l.Doc[l.Items[i-1].End:l.Items[i].Start] }
