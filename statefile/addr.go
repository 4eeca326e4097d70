package statefile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Key is an instance key: a number from count, or a string from for_each. The zero Key is none.
type Key struct {
	kind   keyKind
	number int
	text   string
}

type keyKind uint8

const (
	noKey keyKind = iota
	intKey
	stringKey
)

// IntKey returns the key [n].
func IntKey(n int) Key { return Key{kind: intKey, number: n} }

// StringKey returns the key ["text"]. A byte that is not UTF-8 becomes U+FFFD, as Terraform reads it.
func StringKey(text string) Key {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	return Key{kind: stringKey, text: text}
}

// IsZero reports whether there is no key.
func (k Key) IsZero() bool { return k.kind == noKey }

// Int returns the key if it is a number.
func (k Key) Int() (int, bool) { return k.number, k.kind == intKey }

// Text returns the key if it is a string.
func (k Key) Text() (string, bool) { return k.text, k.kind == stringKey }

// String returns the key in brackets, or "" for none.
func (k Key) String() string { return string(k.appendTo(nil)) }

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.kind, other.kind), cmp.Compare(k.number, other.number), strings.Compare(k.text, other.text))
}

func (k Key) appendTo(out []byte) []byte {
	switch k.kind {
	case intKey:
		return append(strconv.AppendInt(append(out, '['), int64(k.number), 10), ']')
	case stringKey:
		return append(appendQuoted(append(out, '['), k.text), ']')
	}
	return out
}

// appendQuoted writes an HCL string literal, as Terraform does in addresses.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for i, r := range text {
		switch escape := strings.IndexRune("\n\r\t\"\\", r); {
		case escape >= 0:
			out = append(out, '\\', `nrt"\`[escape])
		case (r == '$' || r == '%') && strings.HasPrefix(text[i+1:], "{"):
			out = append(out, byte(r), byte(r))
		case unicode.IsPrint(r):
			out = append(out, string(r)...)
		case r < 1<<16:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
	}
	return append(out, '"')
}

// Mode tells resources from data sources.
type Mode string

// The modes.
const (
	Managed Mode = "managed"
	Data    Mode = "data"
)

// Addr is the address of a resource instance, of a resource (no Key) or of a module (only
// Module). The zero Addr is the root module. Equal addresses are equal with ==.
type Addr struct {
	Module     Module
	Mode       Mode
	Type, Name string
	Key        Key
}

// IsModule reports whether a names a module.
func (a Addr) IsModule() bool { return a.Type == "" }

// Resource returns a without its instance key.
func (a Addr) Resource() Addr {
	a.Key = Key{}
	return a
}

// Config returns a without any key, as dependency records have it.
func (a Addr) Config() Addr {
	a.Module = a.Module.Config()
	a.Key = Key{}
	return a
}

// Contains reports whether other is a or lies within it, as Terraform reads an address on
// its command line: a resource or last module step with no key stands for all its instances.
func (a Addr) Contains(other Addr) bool {
	if a.IsModule() {
		return a.Module.Contains(other.Module)
	}
	return a == other || a == other.Resource()
}

// Compare orders addresses as `terraform state list` does.
func (a Addr) Compare(other Addr) int { return compareAddrs(&a, &other) }

func compareAddrs(a, b *Addr) int {
	switch {
	case a.Module != b.Module:
		return a.Module.compare(b.Module)
	case a.Mode != b.Mode:
		return cmp.Compare(a.Mode, b.Mode)
	case a.Type != b.Type:
		return strings.Compare(a.Type, b.Type)
	case a.Name != b.Name:
		return strings.Compare(a.Name, b.Name)
	}
	return a.Key.compare(b.Key)
}

// String returns the address as Terraform prints it.
func (a Addr) String() string {
	var buffer [128]byte
	out := append(buffer[:0], a.Module...)
	if a.IsModule() {
		return string(out)
	}
	if a.Module != "" {
		out = append(out, '.')
	}
	if a.Mode == Data {
		out = append(out, "data."...)
	}
	return string(a.Key.appendTo(append(append(append(out, a.Type...), '.'), a.Name...)))
}

// Ref names one stored object: an instance's current one, or a deposed one by its key.
type Ref struct {
	Addr    Addr
	Deposed string
}

// Compare orders by address, with the current object before the deposed ones.
func (r Ref) Compare(other Ref) int { return compareRefs(&r, &other) }

func compareRefs(a, b *Ref) int {
	if order := compareAddrs(&a.Addr, &b.Addr); order != 0 {
		return order
	}
	return strings.Compare(a.Deposed, b.Deposed)
}

func (r Ref) String() string {
	if r.Deposed == "" {
		return r.Addr.String()
	}
	return r.Addr.String() + " (deposed object " + r.Deposed + ")"
}
