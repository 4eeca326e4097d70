package salvage

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	// Attributes are stored sorted, so none has these fields in this order.
	resourceStart = lazy.Regexp(`\{\s*(?:"module"\s*:\s*"(?:\\.|[^"\\\n])*"\s*,\s*)?"mode"\s*:\s*"(?:managed|data)"\s*,\s*"type"\s*:\s*"[\w-]+"\s*,\s*"name"`)
	storedID      = lazy.Regexp(`"id"\s*:\s*("(?:\\.|[^"\\\n])+")`)
	storedObject  = lazy.Regexp(`"(?:attributes|attributes_flat|instances|primary)"\s*:`)
)

// mend makes the document of every whole object in broken text, before the damage and after it.
func (d *document) mend(text []byte) error {
	text = bytes.TrimRight(text, blank+"\x00")
	w := newWalker(text)
	whole := w.state()
	if envelope().Match(text) && w.last == "" {
		return &statefile.ParseError{Problem: statefile.Encrypted, Message: "the state is encrypted by OpenTofu, and damaged; only a whole encrypted copy can replace it"}
	}
	if d.text = w.closed(); d.text == nil {
		d.text = []byte("{}")
	}
	if jsonspan.Validate(d.text) != nil {
		return tooDeep(d.line)
	}
	newline, _ := layout(text)
	d.text = append(d.text, lineEnd(newline)...)

	d.damage = &Fault{Code: Truncated, Line: d.line - 1 + lineAt(text, len(text)), Message: "the file is cut short: its JSON never ends"}
	d.gap = "every resource"
	if w.last != "" {
		d.gap = "part of " + w.last + ", and every resource after it"
	}
	if syntax, ok := errors.AsType[*jsonspan.SyntaxError](jsonspan.Validate(text)); ok && !syntax.Truncated {
		d.damage = &Fault{Code: BrokenJSON, Line: d.line - 1 + syntax.Line, Message: fmt.Sprintf("the JSON breaks at column %d: %s", syntax.Column, syntax.Reason)}
		if syntax.Offset < len(text) && text[syntax.Offset] == 0 {
			d.damage.Message = "NUL bytes have replaced part of the JSON, as a crash leaves them"
		}
	}
	rest := text[w.cut:]
	d.complete = (w.listClosed || whole) && !storedObject().Match(rest) && root(d.text).Field("lineage") != nil
	if d.take(wholeResources(rest)) {
		d.gap = fmt.Sprintf("whatever the damage from line %d on touches", d.damage.Line)
		if w.last != "" {
			d.gap += ", in or after " + w.last
		}
	}
	return nil
}

// wholeResources finds version 4 resources in any text, each with those of its instances that are whole.
func wholeResources(text []byte) (resources []jsonspan.Value) {
	starts := resourceStart().FindAllIndex(text, -1)
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		w := newWalker(text[start[0]:end])
		if w.resource() {
			w.mark()
		}
		if resource, err := jsonspan.Parse(w.closed()); err == nil && resource.Field("instances").Index(0) != nil {
			resources = append(resources, resource)
		}
	}
	return resources
}

// take appends resources to the document, and reports whether it did.
func (d *document) take(resources []jsonspan.Value) bool {
	top, style := root(d.text), jsonspan.StyleOf(d.text)
	if len(resources) == 0 || top.Field("modules") != nil {
		return false
	}
	var all []jsonspan.Value
	for resource := range top.Field("resources").Elements() {
		all = append(all, resource)
	}
	order := []string{"version", "terraform_version", "serial", "lineage", "outputs", "resources", "check_results"}
	if top.Field("version") == nil {
		top = style.SetField(top, "version", jsonspan.Value("4"), order) // no other version has such resources
	}
	top = style.SetField(top, "resources", jsonspan.NewArray(append(all, resources...)...), order)
	if jsonspan.Validate(top) != nil {
		return false // nested too deeply
	}
	d.text, d.complete = slices.Concat(top, []byte("\n")), false
	return true
}

// unmatchedIDs returns the IDs that are legible in remains, and nowhere in the kept text.
func unmatchedIDs(remains, kept []byte) map[string]bool {
	ids := map[string]bool{}
	for _, match := range storedID().FindAllSubmatch(remains, -1) {
		ids[string(match[1])] = true
	}
	if len(ids) > 0 {
		for _, match := range storedID().FindAllSubmatch(kept, -1) {
			delete(ids, string(match[1]))
		}
	}
	return ids
}

// countObjects works on a state that statefile would refuse, too.
func countObjects(text []byte) (count int) {
	for resource := range root(text).Field("resources").Elements() {
		for range resource.Field("instances").Elements() {
			count++
		}
	}
	for module := range root(text).Field("modules").Elements() {
		for range module.Field("resources").Members() {
			count++
		}
	}
	return count
}
