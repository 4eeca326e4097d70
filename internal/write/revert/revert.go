// Package revert works out the state that takes back an earlier change.
package revert

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ErrMovedOn means that later writes changed the very things that would be reverted.
var ErrMovedOn = errors.New("the state has moved on")

// State takes the change from before to after out of current, and raises current's serial by one.
// If nothing else has happened since, the result is before's own text, and whole is true. Otherwise
// only the objects and outputs of that change are touched, or the error wraps ErrMovedOn.
func State(before, after, current *statefile.State) (data []byte, whole bool, err error) {
	sameVersion := before.Version() == after.Version() && after.Version() == current.Version()
	switch {
	case current.Lineage() != after.Lineage():
		return nil, false, fmt.Errorf("%w: it has another lineage now", ErrMovedOn)
	case sameButForSerial(after, current), !sameVersion && diff.Compare(after, current).Empty():
		serial, err := current.NextSerial()
		if err != nil {
			return nil, false, err
		}
		return WithSerial(before, serial), true, nil
	case !sameVersion:
		return nil, false, fmt.Errorf("%w, and its format version changed on the way", ErrMovedOn)
	}
	data, err = ownObjects(before, after, current)
	return data, false, err
}

func ownObjects(before, after, current *statefile.State) ([]byte, error) {
	editor, err := current.Edit()
	if err != nil {
		return nil, err
	}
	r := &reverter{editor: editor, past: []*statefile.State{before, after}, providers: map[statefile.Addr]string{}}
	changes := diff.Compare(before, after)
	r.objects(changes.Objects)
	r.outputs(changes.Outputs)
	if len(r.conflicts) > 0 {
		return nil, fmt.Errorf("%w:\n%w", ErrMovedOn, errors.Join(r.conflicts...))
	}
	if !editor.Changed() {
		return current.Bytes(), nil
	}
	serial, err := current.NextSerial()
	if err != nil {
		return nil, err
	}
	editor.SetSerial(serial)
	return editor.Bytes()
}

func sameButForSerial(a, b *statefile.State) bool {
	return bytes.Equal(a.Text(), b.Text()) || (a.Serial() != b.Serial() && bytes.Equal(WithSerial(a, b.Serial()), b.Text()))
}

// WithSerial returns the state's text with another serial. It needs no Editor, which would refuse the state that a repair started from.
func WithSerial(state *statefile.State, serial uint64) []byte {
	text := state.Text()
	root := jsonspan.NewCursor(text).Skip()
	edited := jsonspan.StyleOf(text).SetField(root.Of(text), "serial", fmt.Append(nil, serial), nil)
	return jsonspan.Splice(text, jsonspan.Patch{Span: root, Text: jsonspan.Rope{edited}})
}
