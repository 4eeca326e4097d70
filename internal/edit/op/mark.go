package op

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Mark marks a path sensitive.
type Mark struct{ Place }

// Unmark removes the sensitivity marks at and below a path.
type Unmark struct{ Place }

const marksField = "sensitive_attributes"

type markStep struct {
	key       statefile.Key
	attribute bool
}

func (m markStep) encode() jsonspan.Value { return attr.MarkStep(m.key, m.attribute) }

// storedMark is the steps of one element of sensitive_attributes.
type storedMark []jsonspan.Value

func (m storedMark) name(i int) string {
	value := m[i].Field("value")
	if value.Kind() == jsonspan.Object {
		value = value.Field("value")
	}
	return value.Scalar()
}

// shared counts the leading steps that the mark has in common with steps.
func (m storedMark) shared(steps []markStep) (n int) {
	for n < min(len(m), len(steps)) && m.name(n) == stepText(steps[n].key) {
		n++
	}
	return n
}

// editMarks stores what change makes of an object's marks, if that differs.
func (d *Draft) editMarks(ref statefile.Ref, change func([]storedMark) []storedMark) error {
	stored := jsonspan.Value(d.Editor.Object(ref).JSON()).Field(marksField)
	var marks []storedMark
	for mark := range stored.Elements() {
		marks = append(marks, slices.Collect(mark.Elements()))
	}
	var changed []jsonspan.Value
	for _, mark := range change(marks) {
		changed = append(changed, jsonspan.NewArray(mark...))
	}
	list := jsonspan.NewArray(changed...)
	if len(marks)+len(changed) == 0 || jsonspan.SameTokens(list, stored) {
		return nil
	}
	return d.Editor.SetField(ref, statefile.Path{statefile.StringKey(marksField)}, []byte(list))
}

// Apply implements Op.
func (m Mark) Apply(d *Draft) error {
	if version := d.Editor.Base().Version(); version < 4 {
		return fmt.Errorf("a version %d state has no sensitivity marks; upgrade it first", version)
	}
	return m.eachSlot(d, func(s *slot) error {
		if s.present == nil {
			return s.errAbsent()
		}
		if s.inSet {
			d.noteOnce("The elements of a set cannot be marked singly, so the whole set is marked.")
		}
		return d.editMarks(s.object.Ref(), func(marks []storedMark) []storedMark {
			if slices.ContainsFunc(marks, func(mark storedMark) bool { return mark.shared(s.mark) == len(mark) }) {
				return marks
			}
			var mark storedMark
			for _, step := range s.mark {
				mark = append(mark, step.encode())
			}
			return append(marks, mark)
		})
	})
}

// Apply implements Op.
func (u Unmark) Apply(d *Draft) error {
	return u.eachSlot(d, func(s *slot) error {
		var removed, covered bool
		err := d.editMarks(s.object.Ref(), func(marks []storedMark) []storedMark {
			return slices.DeleteFunc(marks, func(mark storedMark) bool {
				within := !s.inSet && mark.shared(s.mark) == len(s.mark)
				removed = removed || within
				covered = covered || (!within && mark.shared(s.mark) == len(mark))
				return within
			})
		})
		switch {
		case covered:
			return errors.New(s.path.String() + " lies inside a value that is marked as a whole; unmark that")
		case !removed && s.present == nil:
			return s.errAbsent()
		}
		return err
	})
}

// dropMarks follows an unset. The marks below the slot go; if it was removed its own goes
// too, and those of later elements move up with them.
func (d *Draft) dropMarks(s *slot, removed bool) error {
	if s.inSet {
		return nil
	}
	last := len(s.mark) - 1
	position, element := s.mark[last].key.Int()
	return d.editMarks(s.object.Ref(), func(marks []storedMark) (kept []storedMark) {
		for _, mark := range marks {
			shared := mark.shared(s.mark)
			if shared > last && (removed || len(mark) > shared) {
				continue
			}
			if element && shared == last && len(mark) > last {
				if later, err := strconv.Atoi(mark.name(last)); err == nil && later > position {
					mark[last] = markStep{key: statefile.IntKey(later - 1)}.encode()
				}
			}
			kept = append(kept, mark)
		}
		return kept
	})
}
