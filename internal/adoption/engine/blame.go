package engine

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// objectIndex finds objects by their addresses and their scratch names.
type objectIndex map[string]*object

func indexOf(objects []*object) objectIndex {
	index := make(objectIndex, 2*len(objects))
	for _, o := range objects {
		index[o.at.String()], index[o.scratchName()] = o, o
	}
	return index
}

var anyScratchName = lazy.Regexp(`tfsurgeon_adopt_\d+_`)

// namedBy is the object that a diagnostic is about, or nil.
func (index objectIndex) namedBy(d tfplan.Diagnostic) *object {
	for _, name := range anyScratchName().FindAllString(d.String(), -1) {
		if o := index[name]; o != nil {
			return o
		}
	}
	if d.Address != "" {
		return index[d.Address]
	}
	for word := range strings.FieldsSeq(d.Detail) {
		if o := index[strings.Trim(word, `".,`)]; o != nil {
			return o
		}
	}
	return nil
}

// blame sorts a failure's errors by the object they name, and returns the rest.
func blame(failure *tfrun.Error, objects []*object) (map[*object][]tfplan.Diagnostic, []tfplan.Diagnostic) {
	index := indexOf(objects)
	blamed := map[*object][]tfplan.Diagnostic{}
	var rest []tfplan.Diagnostic
	for _, d := range failure.Errors() {
		if o := index.namedBy(d); o != nil {
			blamed[o] = append(blamed[o], d)
		} else {
			rest = append(rest, d)
		}
	}
	// Terraform shows one of several equal errors. Its log has them all.
	for _, d := range failure.Logged {
		if o := index.namedBy(d); o != nil && blamed[o] == nil {
			blamed[o] = append(blamed[o], d)
		}
	}
	return blamed, rest
}

// pointElsewhere reports whether errors that name none of our objects name some other part of the configuration.
func pointElsewhere(diags []tfplan.Diagnostic) bool {
	return slices.ContainsFunc(diags, func(d tfplan.Diagnostic) bool {
		return (d.Range != nil && d.Range.Filename != tfrun.GeneratedFile) || (d.Range == nil && d.Address != "")
	})
}

// diagnosticsText gives errors without the places in the scratch copy that they point to.
func diagnosticsText(diags []tfplan.Diagnostic) string {
	var lines []string
	for _, d := range diags {
		d.Address = ""
		d.Range = nil
		if text := d.String(); !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// isolate runs step on the objects. When a run fails, answer deals with each object
// that it names, and the others run again. A failure that names none is halved
// until it belongs to one, unless it points elsewhere in the configuration.
func isolate(objects []*object, step func([]*object) error, answer func(*object, *tfrun.Error, []tfplan.Diagnostic)) error {
	if len(objects) == 0 {
		return nil
	}
	err := step(objects)
	failure, failed := errors.AsType[*tfrun.Error](err)
	if !failed {
		return err
	}
	blamed, rest := blame(failure, objects)
	switch half := len(objects) / 2; {
	case len(blamed) == 0 && pointElsewhere(rest) && !failure.Crashed, failure.Command == "init":
		return err
	case half > 0 && (len(blamed) == 0 || failure.Crashed): // One panic fails every pending call.
		if err := isolate(objects[:half], step, answer); err != nil {
			return err
		}
		return isolate(objects[half:], step, answer)
	case len(blamed) == 0:
		blamed[objects[0]] = rest
	}
	var others []*object
	for _, o := range objects {
		if diags, ok := blamed[o]; ok {
			answer(o, failure, diags)
		} else {
			others = append(others, o)
		}
	}
	return isolate(others, step, answer)
}
