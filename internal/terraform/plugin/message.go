package plugin

import (
	"bytes"
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded protobuf message.
type Message []byte

// Field is one occurrence of a field.
type Field struct {
	Number protowire.Number
	// Whole has the tag too. Value is a number's encoding, or the content of a string or a message.
	Whole, Value Message
}

// Fields ends early in a message that is damaged.
func (m Message) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := m; len(rest) > 0; {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			_, _, tagSize := protowire.ConsumeTag(rest)
			field := Field{Number: number, Whole: rest[:size], Value: rest[tagSize:size]}
			if kind == protowire.BytesType {
				field.Value, _ = protowire.ConsumeBytes(field.Value)
			}
			if !yield(field) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Get returns the first value of a field, or nil.
func (m Message) Get(number protowire.Number) Message {
	for value := range m.All(number) {
		return value
	}
	return nil
}

// All returns each value of a repeated field, or each entry of a map.
func (m Message) All(number protowire.Number) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for field := range m.Fields() {
			if field.Number == number && !yield(field.Value) {
				return
			}
		}
	}
}

// Number returns an integer, an enumeration or a boolean. One that is absent is 0.
func (m Message) Number(number protowire.Number) uint64 {
	value, _ := protowire.ConsumeVarint(m.Get(number))
	return value
}

// With returns the message with a string or a message added. A nil value adds nothing.
func (m Message) With(number protowire.Number, value Message) Message {
	if value == nil {
		return m
	}
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), value)
}

// WithText is With for a string.
func (m Message) WithText(number protowire.Number, text string) Message {
	return protowire.AppendString(protowire.AppendTag(m, number, protowire.BytesType), text)
}

// WithNumber is With for an integer or a boolean.
func (m Message) WithNumber(number protowire.Number, value uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), value)
}

// Codec has gRPC pass a *Message as it is.
type Codec struct{}

// Name implements encoding.Codec.
func (Codec) Name() string { return "proto" }

// Marshal implements encoding.Codec.
func (Codec) Marshal(v any) ([]byte, error) {
	message, ok := v.(*Message)
	if !ok {
		return nil, fmt.Errorf("cannot send a %T", v)
	}
	return *message, nil
}

// Unmarshal implements encoding.Codec.
func (Codec) Unmarshal(data []byte, v any) error {
	message, ok := v.(*Message)
	if !ok {
		return fmt.Errorf("cannot receive a %T", v)
	}
	*message = bytes.Clone(data) // gRPC may use its buffer again.
	return nil
}
