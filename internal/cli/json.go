package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
)

// formatVersion is that of every JSON document. Its minor part rises when fields are added.
const formatVersion = "1.0"

type errorDocument struct {
	Message  string `json:"message"`
	ExitCode int    `json:"exit_code"`
}

// result sets the object that --json prints when the command ends, beside format_version
// and any error, to the fields of all its parts. It replaces an earlier one, and masks nothing.
func (f *factory) result(parts ...any) error {
	if !f.flags.json {
		return nil
	}
	f.document = nil
	for _, part := range parts {
		object, err := encode(part)
		if err != nil {
			return err
		}
		if string(object) == "null" {
			continue
		}
		if object[0] != '{' {
			return errors.New("a command's JSON result must be an object")
		}
		f.document = joinObjects(f.document, object)
	}
	return nil
}

// envelope adds format_version, and any error, to a command's JSON object.
func envelope(result json.RawMessage, failure *errorDocument) json.RawMessage {
	head, _ := encode(struct {
		FormatVersion string         `json:"format_version"`
		Error         *errorDocument `json:"error,omitempty"`
	}{formatVersion, failure}) // strings and numbers always encode
	return joinObjects(head, result)
}

func joinObjects(first, second json.RawMessage) json.RawMessage {
	switch {
	case len(first) <= len("{}"):
		return second
	case len(second) <= len("{}"):
		return first
	}
	return slices.Concat(first[:len(first)-1], []byte(","), second[1:])
}

// encode gives compact JSON, in which no list or map is null.
func encode(document any) (json.RawMessage, error) {
	fillNil(reflect.ValueOf(&document).Elem())
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return bytes.TrimSpace(buffer.Bytes()), err
}

// fillNil makes the nil slices and maps in v empty, which encoding/json has no option for.
func fillNil(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); mayHoldNil(field.Kind()) {
				if f := v.Type().Field(i); (f.IsExported() || f.Anonymous) && f.Tag.Get("json") != "-" {
					fillNil(field)
				}
			}
		}
	case !mayHoldNil(kind), kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
	case kind == reflect.Slice && v.IsNil():
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	case kind == reflect.Map && v.IsNil():
		v.Set(reflect.MakeMap(v.Type()))
	case v.IsNil():
	case kind == reflect.Slice:
		for i := range v.Len() {
			fillNil(v.Index(i))
		}
	case kind == reflect.Pointer:
		fillNil(v.Elem())
	case kind == reflect.Interface && mayHoldNil(v.Elem().Kind()):
		settable := reflect.New(v.Elem().Type()).Elem()
		settable.Set(v.Elem())
		fillNil(settable)
		v.Set(settable)
	}
}

func mayHoldNil(kind reflect.Kind) bool {
	return kind == reflect.Struct || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Pointer || kind == reflect.Interface
}
