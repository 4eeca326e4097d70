package statefile

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// Parse indexes a state, and keeps data, which must not change afterwards. Gzip and a byte order mark,
// of UTF-8 or UTF-16, are read. Anything that is not a state gives a *ParseError that says what it is.
func Parse(data []byte) (*State, error) { return parse(data, nil) }

// Reparse is Parse for another version of s, and much faster where the two store the same objects.
// The result keeps s in memory. A nil s is allowed.
func (s *State) Reparse(data []byte) (*State, error) { return parse(data, s) }

func parse(data []byte, relative *State) (*State, error) {
	text, encoding, err := textenc.MaxState.Decode(data)
	switch {
	case errors.Is(err, textenc.ErrTooLarge):
		return nil, &ParseError{Problem: TooLarge, Message: "the file is " + err.Error()}
	case errors.Is(err, textenc.ErrUnknownEncoding):
		return nil, &ParseError{Problem: Unsupported, Message: err.Error()}
	case err != nil:
		return nil, &ParseError{Problem: Damaged, Message: err.Error()}
	}
	if err := identifyByStart(text); err != nil {
		return nil, err
	}
	state := &State{stored: data, text: text, encoding: encoding, style: jsonspan.StyleOf(text), fields: map[string]jsonspan.Span{}}
	r := &reader{State: state, cursor: jsonspan.NewCursor(text), names: map[string]string{}, modulesByText: map[string]Module{}}
	if relative != nil && !relative.legacy() {
		r.expected = relative.first
		r.relative = relative
	}
	r.readTop()
	if err := r.cursor.Err(); err != nil {
		return nil, syntaxProblem(text, err)
	}
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	if state.legacy() {
		r.entries = nil
		r.err = nil
		r.readModules()
	}
	if r.err != nil {
		return nil, r.err
	}
	r.settleDependsOn()
	state.index()
	return state, nil
}

// settleDependsOn goes by the provider's address, which 0.12 spelt otherwise, since a state that tfsurgeon started claims that version.
func (r *reader) settleDependsOn() {
	if r.legacy() || strings.HasPrefix(r.terraformVersion, "0.13.") {
		return
	}
	for _, e := range r.entries {
		e.absoluteDependsOn = strings.Contains(e.provider, "provider[")
	}
}

// reader holds what is needed only while a State is being read.
type reader struct {
	*State
	cursor        *jsonspan.Cursor
	names         map[string]string
	modulesByText map[string]Module
	spare         []Object
	err           error // the first one

	relative *State  // nil, or a state whose objects are likely to recur
	expected *Object // the one of them that is likely to come next
}

// readTop walks the whole document. It reads version 4's resources on
// the way, before the version is known, so that one pass is enough.
func (r *reader) readTop() {
	start := r.cursor.Offset()
	for key := range r.cursor.Members() {
		name := string(key.Of(r.text).FieldName())
		start := r.cursor.Offset()
		if name == "resources" {
			r.readResources()
		} else {
			r.cursor.Skip()
		}
		r.fields[name] = r.cursor.Since(start)
	}
	r.root = r.cursor.Since(start)
}

func (r *reader) readHeader() error {
	if err := r.identifyByFields(); err != nil {
		return err
	}
	if serial := r.field("serial"); !serial.IsNull() {
		var err error
		if r.serial, err = strconv.ParseUint(string(serial), 10, 64); err != nil {
			return r.invalid(r.fields["serial"].Start, "the serial is not a whole number of 0 or more")
		}
	}
	for _, name := range []string{"lineage", "terraform_version"} {
		if value := r.field(name); !value.IsNull() && value.Kind() != jsonspan.String {
			return r.invalid(r.fields[name].Start, fmt.Sprintf("%q is %s, not a string", name, value.Kind()))
		}
	}
	r.lineage, r.terraformVersion = r.field("lineage").Str(), r.field("terraform_version").Str()
	return nil
}

func (r *reader) invalid(offset int, message string) *ParseError {
	line, column := jsonspan.Position(r.text, offset)
	return &ParseError{Problem: Invalid, Message: message, Line: line, Column: column}
}

func (r *reader) fail(offset int, format string, args ...any) {
	if r.err == nil {
		r.err = r.invalid(offset, fmt.Sprintf(format, args...))
	}
}

// expect fails unless the next value has the kind or is null, which Terraform accepts anywhere.
func (r *reader) expect(kind jsonspan.Kind, what string) {
	found := r.cursor.Kind()
	if found != kind && found != jsonspan.Null {
		r.fail(r.cursor.Offset(), "%s is %s, not %s", what, found, kind)
	}
}

// repeated reads a string that many entries share.
func (r *reader) repeated(what string) string {
	r.expect(jsonspan.String, what)
	quoted := r.cursor.Value()
	text, known := r.names[string(quoted)]
	if !known {
		text = quoted.Str()
		r.names[string(quoted)] = text
	}
	return text
}

// newObject allocates in batches: a state can have 100,000 objects.
func (r *reader) newObject(e *entry) *Object {
	if len(r.spare) == 0 {
		r.spare = make([]Object, min(max(len(r.entries), 4), 512))
	}
	o := &r.spare[0]
	r.spare = r.spare[1:]
	o.entry, o.origin, e.objects = e, o, append(e.objects, o)
	return o
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " \t\r\n")) == 0 }
