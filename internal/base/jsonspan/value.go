package jsonspan

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Value is the text of one valid JSON value, with no space around it. Nil is an absent value.
type Value []byte

// Kind is a value's JSON type.
type Kind uint8

// The kinds.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "a list", "an object"}[k]
}

func kindOf(first byte) Kind {
	switch first {
	case 0:
		return Absent
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Parse validates text from outside and trims the space around it.
func Parse(text []byte) (Value, error) {
	c := NewCursor(text)
	value := c.Value()
	if err := c.Err(); err != nil {
		return nil, err
	}
	return value, nil
}

// Kind returns v's type.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Absent
	}
	return kindOf(v[0])
}

// IsNull reports whether v is null or absent.
func (v Value) IsNull() bool { return v.Kind() <= Null }

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return string(v) == "true" }

// Str returns a string's content, and "" for any other kind.
func (v Value) Str() string { return string(v.Unquoted()) }

// Unquoted is Str without a copy, unless the string has escapes.
func (v Value) Unquoted() []byte {
	if v.Kind() != String || len(v) < 2 {
		return nil
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1 : len(v)-1]
	}
	return []byte(gjson.ParseBytes(v).Str)
}

// Scalar returns a string's content, a number's or boolean's text, and otherwise "".
func (v Value) Scalar() string {
	if kind := v.Kind(); kind == Number || kind == Bool {
		return string(v)
	}
	return v.Str()
}

// FieldName returns a quoted key in lower case, since Terraform matches field names in any case.
func (v Value) FieldName() []byte {
	name := v.Unquoted()
	for _, b := range name {
		if ('A' <= b && b <= 'Z') || b >= utf8.RuneSelf {
			return bytes.ToLower(bytes.ToUpper(name))
		}
	}
	return name
}

// Members yields an object's keys and values as they are stored, duplicates included.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		c := Cursor{doc: v}
		for key := range c.Members() {
			if !yield(key.Of(v).Str(), c.Value()) {
				return
			}
		}
	}
}

// Elements yields an array's elements.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		c := Cursor{doc: v}
		for range c.Elements() {
			if !yield(c.Value()) {
				return
			}
		}
	}
}

// Strings returns the content of an array's elements.
func (v Value) Strings() []string {
	var list []string
	for element := range v.Elements() {
		list = append(list, element.Str())
	}
	return list
}

// Key returns the last member with exactly this key.
func (v Value) Key(key string) Value {
	return v.at(v.member(func(quoted Value) bool { return string(quoted.Unquoted()) == key }))
}

// Field returns the last member with this lower-case name, in any letter case.
func (v Value) Field(name string) Value { return v.at(v.FieldSpan(name)) }

// FieldSpan returns where Field's result lies.
func (v Value) FieldSpan(name string) Span {
	return v.member(func(quoted Value) bool { return string(quoted.FieldName()) == name })
}

func (v Value) member(matches func(quoted Value) bool) (found Span) {
	c := Cursor{doc: v}
	for key := range c.Members() {
		if matches(key.Of(v)) {
			found = c.Skip()
		}
	}
	return found
}

func (v Value) at(span Span) Value {
	if span.IsZero() {
		return nil
	}
	return span.Of(v)
}

// Index returns an array's element.
func (v Value) Index(i int) Value {
	for element := range v.Elements() {
		if i == 0 {
			return element
		}
		i--
	}
	return nil
}

// Quote makes a string, escaped as Terraform escapes it.
func Quote(text string) Value {
	if !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
	}) {
		return append(append(append(make(Value, 0, len(text)+3), '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // A string always marshals.
	return quoted
}

// NewArray makes a compact array.
func NewArray(elements ...Value) Value {
	array := Value{'['}
	for i, element := range elements {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, element...)
	}
	return append(array, ']')
}

// NewStrings makes a compact array of strings.
func NewStrings(list []string) Value {
	elements := make([]Value, len(list))
	for i, text := range list {
		elements[i] = Quote(text)
	}
	return NewArray(elements...)
}

// Member is one key and value of an object.
type Member struct {
	Key   string
	Value Value
}

// NewObject makes a compact object, leaving out absent values.
func NewObject(members ...Member) Value {
	object := Value{'{'}
	for _, member := range members {
		if member.Value == nil {
			continue
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		object = append(append(append(object, Quote(member.Key)...), ':'), member.Value...)
	}
	return append(object, '}')
}
