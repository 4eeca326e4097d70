package salvage

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	// Attributes are stored sorted, so none has these fields in this order.
	resourceStart = newPattern(`\{\s*(?:"module"\s*:\s*"(?:\\.|[^"\\\n])*"\s*,\s*)?"mode"\s*:\s*"(?:managed|data)"\s*,\s*"type"\s*:\s*"[\w-]+"\s*,\s*"name"`, "{", `"module"`, `"mode"`)
	storedResult  = newPattern(`"result"\s*:\s*"(?:\\.|[^"\\\n])+"`, `"result"`, ":")
	storedID      = newPattern(`"id"\s*:\s*"(?:\\.|[^"\\\n])+"`, `"id"`, ":")
	storedObject  = lazy.Regexp(`"(?:attributes|attributes_flat|instances|primary)"\s*:`)
)

// mend makes the document of every whole object in broken text, before the damage and after it.
func (d *document) mend(text []byte) (breaksAt int, err error) {
	text = bytes.TrimRight(text, blank+"\x00")
	w := newWalker(text)
	whole := w.state()
	if w.last == "" && envelope().Match(text) {
		return 0, &statefile.ParseError{Problem: statefile.Encrypted, Message: "the state is encrypted by OpenTofu, and damaged; only a whole encrypted copy can replace it"}
	}
	d.text = w.closed()
	if d.text == nil {
		d.text = []byte("{}")
	}
	if !jsonspan.Valid(d.text) {
		return 0, tooDeep(d.line)
	}
	newline, _ := layout(text)
	d.text = append(d.text, lineEnd(newline)...)

	d.damage = &Fault{Code: Truncated, Line: d.line - 1 + lineAt(text, len(text)), Message: "the JSON never ends: a write or a copy was cut short, and Terraform reads none of what is left"}
	d.gap = "every resource"
	if w.last != "" {
		d.gap = "part of " + w.last + ", and every resource after it"
	}
	if syntax := w.failure(); syntax != nil && !syntax.Truncated {
		breaksAt = syntax.Offset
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
	return breaksAt, nil
}

// wholeResources finds version 4 resources in any text, each with those of its instances that are whole.
func wholeResources(text []byte) (resources []jsonspan.Value) {
	var starts []int
	for start := range resourceStart.matches(text) {
		starts = append(starts, start)
	}
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		w := newWalker(text[start:end])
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
	top := root(d.text)
	style := jsonspan.StyleOf(d.text)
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
	if !jsonspan.Valid(top) {
		return false // nested too deeply
	}
	d.text = slices.Concat(top, []byte("\n"))
	d.complete = false
	return true
}

// unmatchedIDs returns the IDs that are legible in remains, and nowhere in the kept text.
// A password has a placeholder for an ID, so its result counts as one.
func unmatchedIDs(remains, kept []byte) map[string]bool {
	ids := map[string]bool{}
	eachID(remains, func(id string) { ids[id] = true })
	if len(ids) > 0 {
		eachID(kept, func(id string) { delete(ids, id) })
	}
	return ids
}

func eachID(text []byte, visit func(quoted string)) {
	for _, p := range []pattern{storedID, storedResult} {
		for start, end := range p.matches(text) {
			_, value, _ := bytes.Cut(text[start:end], []byte(":"))
			visit(string(bytes.TrimLeft(value, blank)))
		}
	}
}

// countObjects works on a state that statefile would refuse, too.
func countObjects(text []byte) (count int) {
	c := jsonspan.NewCursor(text)
	for list := range c.Members() {
		name := string(list.Of(text).FieldName())
		if name != "resources" && name != "modules" {
			continue
		}
		for range c.Elements() {
			for key := range c.Members() {
				switch field := key.Of(text).FieldName(); {
				case name == "resources" && string(field) == "instances":
					for range c.Elements() {
						count++
					}
				case name == "modules" && string(field) == "resources":
					for range c.Members() {
						count++
					}
				}
			}
		}
	}
	return count
}
