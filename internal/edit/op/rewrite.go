package op

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Rewrite replaces a state's JSON, or one object's, by text that a person edited. It is no Op,
// since that text holds only for the state that it was taken from.
type Rewrite struct {
	// Address names one object. Without it the whole state is meant.
	Address, Deposed string
}

func (r Rewrite) object(state *statefile.State) (*statefile.Object, error) {
	objects, err := selector.New(state.Objects()).FindAll([]string{r.Address})
	if err == nil {
		objects, err = withDeposedKey(objects, r.Address, r.Deposed)
	}
	if err != nil {
		return nil, err
	}
	if len(objects) > 1 {
		return nil, fmt.Errorf("%s selects %d objects; name one, such as %s, or leave out the address to edit the whole state", r.Address, len(objects), objects[0].Addr())
	}
	return objects[0], nil
}

// Original returns the text to edit, indented.
func (r Rewrite) Original(state *statefile.State) ([]byte, error) {
	text := bytes.TrimSpace(state.Text())
	if r.Address != "" {
		o, err := r.object(state)
		if err != nil {
			return nil, err
		}
		text = o.JSON()
	}
	return append(jsonspan.Indented("  ").Format(text), '\n'), nil
}

// Result returns the state that the saved text makes, with the next serial, or nil if it changes nothing.
func (r Rewrite) Result(state *statefile.State, saved []byte, policy secret.Policy) (result []byte, notes []string, err error) {
	edited, err := readSaved(saved)
	if err != nil {
		return nil, nil, err
	}
	stored := jsonspan.Value(bytes.TrimSpace(state.Text()))
	if r.Address != "" {
		edited, err = r.intoState(state, stored, edited)
	} else {
		edited, notes, err = keepHeader(stored, edited)
	}
	if err != nil {
		return nil, nil, err
	}
	edited = jsonspan.StyleOf(stored).Graft(stored, edited)
	if bytes.Equal(edited, stored) {
		return nil, notes, nil
	}
	start := offsetIn(state.Text(), stored)
	candidate, err := statefile.Parse(slices.Concat(state.Text()[:start], []byte(edited), state.Text()[start+len(stored):]))
	if invalid, ok := errors.AsType[*statefile.ParseError](err); ok {
		return nil, nil, errors.New(invalid.Message) // Its position is not one in the user's text.
	} else if err != nil {
		return nil, nil, err
	}
	more, err := auditEdit(state, candidate, policy)
	if err != nil {
		return nil, nil, err
	}
	result, derived, err := finishEdit(state, candidate, policy)
	return result, slices.Concat(notes, more, derived), err
}

func readSaved(saved []byte) (jsonspan.Value, error) {
	text, _, err := textenc.MaxState.Decode(saved)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the text is empty")
	}
	value, err := jsonspan.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the text is not JSON: %w", err)
	}
	if value.Kind() != jsonspan.Object {
		return nil, fmt.Errorf("the text must be a JSON object, not %s", value.Kind())
	}
	return value, refuseDuplicateKeys(text)
}

func refuseDuplicateKeys(text []byte) error {
	key, found := jsonspan.DuplicateKey(text)
	if !found {
		return nil
	}
	line, column := jsonspan.Position(text, key.Start)
	return fmt.Errorf("the key at line %d, column %d is given twice, and Terraform would drop one of its values", line, column)
}

func (r Rewrite) intoState(state *statefile.State, stored, edited jsonspan.Value) (jsonspan.Value, error) {
	o, err := r.object(state)
	if err != nil {
		return nil, err
	}
	text := jsonspan.Value(o.JSON())
	for _, name := range []string{"index_key", "deposed"} {
		if !bytes.Equal(text.Field(name), edited.Field(name)) && !jsonspan.Equal(text.Field(name), edited.Field(name)) {
			return nil, fmt.Errorf("%s is part of the object's address, which only mv changes", name)
		}
	}
	start := offsetIn(stored, text)
	return slices.Concat(stored[:start], edited, stored[start+len(text):]), nil
}

// offsetIn finds part, which shares doc's memory: equal text may occur elsewhere too.
func offsetIn(doc, part []byte) (offset int) {
	for &doc[offset] != &part[0] {
		offset++
	}
	return offset
}

// keepHeader puts the stored serial and lineage back.
func keepHeader(stored, edited jsonspan.Value) (_ jsonspan.Value, notes []string, _ error) {
	if !bytes.Equal(stored.Field("version"), edited.Field("version")) {
		return nil, nil, fmt.Errorf("version must stay %s; only upgrade changes the format", stored.Field("version"))
	}
	for _, name := range []string{"serial", "lineage"} {
		if value := stored.Field(name); !bytes.Equal(value, edited.Field(name)) {
			edited = jsonspan.Style{}.SetField(edited, name, value, memberNames(stored))
			notes = append(notes, fmt.Sprintf("Your change to %s is left out: a write keeps the lineage, and raises the serial by one.", name))
		}
	}
	return edited, notes, nil
}

// finishEdit makes derived attributes follow the edited ones, and raises the serial.
func finishEdit(before, edited *statefile.State, policy secret.Policy) (result []byte, notes []string, err error) {
	editor, err := edited.Edit()
	if err != nil {
		return nil, nil, err
	}
	draft := &Draft{Editor: editor, Secrets: policy}
	for _, change := range diff.Compare(before, edited).Objects {
		if change.Kind != diff.Changed {
			continue
		}
		if err := draft.followEdit(change.Before, nil); err != nil {
			return nil, nil, err
		}
	}
	serial, err := edited.NextSerial()
	if err != nil {
		return nil, nil, err
	}
	editor.SetSerial(serial)
	result, err = editor.Bytes()
	return result, draft.Notes, err
}
