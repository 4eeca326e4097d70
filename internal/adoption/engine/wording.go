package engine

import (
	"encoding/json"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/generate"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/refer"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// wording is how a generated block is written, beyond its values, and what has been taken back.
type wording struct {
	file        string
	expressions []expression     // of the last rendering
	asBlocks    []statefile.Path // its lists of objects that became nested blocks

	unlinked []statefile.Path // no references here, unless the path comes to be ignored
	verbatim []statefile.Path // no jsonencode or nested blocks here, unless the path comes to be ignored
	// Since a diagnostic: no references to blocks that the user wrote; no expressions at all.
	onlyGenerated, onlyLiterals bool

	answered []schema.Difference // those that came before the last rendering
}

// expression is a string that is written as references or as a call of jsonencode.
type expression struct {
	path    statefile.Path
	literal string
	// reformats means that it gives the same document in other bytes.
	reformats bool
	// What it refers to: blocks that are generated with it, and blocks that the user wrote.
	generated, written bool
}

// substitute writes the object's strings as references and documents where it can. The scope may be nil.
func (o *object) substitute(in *scope) generate.Substitute {
	w := &o.wording
	w.expressions = nil
	w.asBlocks = nil
	w.answered = o.differences
	return func(path statefile.Path, v any) (tfconfig.Expr, bool) {
		text, ok := v.(string)
		if !ok || w.onlyLiterals {
			return "", false
		}
		e := expression{path: path, literal: text}
		ignored := o.ignores(path)
		template := func(inner []string, text string) tfconfig.Expr {
			if in == nil || (!ignored && slices.ContainsFunc(w.unlinked, path.HasPrefix)) {
				return tfconfig.Template(text, nil)
			}
			// Under ignore_changes no plan would show that the user's block is about to change the value.
			return tfconfig.Template(text, in.interpolations(o, &e, inner, text, ignored || w.onlyGenerated))
		}
		var expr tfconfig.Expr
		encoded := false
		if ignored || !slices.ContainsFunc(w.verbatim, path.HasPrefix) {
			expr, encoded = tfconfig.JSONEncode(text, template)
		}
		e.reformats = encoded && !ignored && !canonicalJSON(text)
		if !encoded {
			expr = template(nil, text)
			if !attr.IsIndex(path[len(path)-1]) { // A comma could not follow it.
				expr = tfconfig.Heredoc(expr)
			}
		}
		if encoded || e.written || e.generated {
			w.expressions = append(w.expressions, e)
		}
		return expr, true
	}
}

// hidesValues reports whether the last rendering has a reference, whose value validation
// skips, or nested blocks in place of a list, whose errors point elsewhere than the list's.
func (w *wording) hidesValues() bool {
	return len(w.asBlocks) > 0 || slices.ContainsFunc(w.expressions, func(e expression) bool { return e.generated || e.written })
}

func (o *object) ignores(path statefile.Path) bool {
	return slices.ContainsFunc(o.draft.Ignored(), func(n generate.Note) bool { return path.HasPrefix(n.Path) })
}

// asBlocks decides whether a list of objects is written as nested blocks.
func (o *object) asBlocks(path statefile.Path, v any) bool {
	w := &o.wording
	if w.onlyLiterals || o.secrets.holds(path, v) || (!o.ignores(path) && slices.ContainsFunc(w.verbatim, path.HasPrefix)) {
		return false
	}
	w.asBlocks = append(w.asBlocks, path)
	return true
}

func (in *scope) interpolations(o *object, e *expression, inner []string, text string, onlyGenerated bool) []tfconfig.Interpolation {
	var parts []tfconfig.Interpolation
	allowed := func(to *refer.Object) bool { return !onlyGenerated || in.generated[to] }
	for _, link := range in.index.Links(in.nodes[o], e.path, inner, text, allowed) {
		parts = append(parts, tfconfig.Interpolation{Start: link.Start, End: link.End, Expr: tfconfig.Expr(link.Expression())})
		if in.generated[link.To] {
			e.generated = true
		} else {
			e.written = true
		}
	}
	return parts
}

// canonicalJSON reports whether jsonencode would give back the document byte for byte.
func canonicalJSON(text string) bool {
	document, _ := attr.Decode([]byte(text))
	encoded, err := json.Marshal(document)
	return err == nil && string(encoded) == text
}

// retreat puts literals back in place of the expressions that may have caused the object's
// differences or, if the last plan gave none, a diagnostic. It reports whether there were any.
func (b *batch) retreat(o *object) bool {
	w := &o.wording
	if len(o.differences) > 0 && (len(w.answered) == 0 || &w.answered[0] != &o.differences[0]) {
		return w.retreatFrom(o.differences)
	}
	switch { // The likelier causes go first.
	case slices.ContainsFunc(w.expressions, func(e expression) bool { return e.written }):
		w.onlyGenerated = true
	case slices.ContainsFunc(w.asBlocks, w.keepAsList):
	case len(w.expressions)+len(w.asBlocks) > 0:
		w.onlyLiterals = true
	default:
		return false
	}
	return true
}

// keepAsList reports whether the list at path was not yet known to need its literal form.
func (w *wording) keepAsList(path statefile.Path) bool {
	known := slices.ContainsFunc(w.verbatim, path.HasPrefix)
	w.verbatim = append(w.verbatim, path)
	return !known
}

func (w *wording) retreatFrom(differences []schema.Difference) (retreated bool) {
	for _, e := range w.expressions {
		i := slices.IndexFunc(differences, e.mayCause)
		if i < 0 {
			continue
		}
		// If the plan has the same document in other bytes, its references gave the right values.
		switch linked := (e.written || e.generated) && !e.plannedIn(differences[i], sameDocument); {
		case e.reformats && !linked:
			w.verbatim = append(w.verbatim, e.path)
			retreated = true
		case linked:
			w.unlinked = append(w.unlinked, e.path)
			retreated = true
		}
	}
	if retreated {
		return true
	}
	for _, path := range w.asBlocks {
		if slices.ContainsFunc(differences, func(d schema.Difference) bool { return attr.Overlaps(path, d.Path) }) {
			retreated = w.keepAsList(path) || retreated
		}
	}
	return retreated
}

// mayCause reports whether the difference covers the expression, and lacks what the literal would have given.
func (e expression) mayCause(d schema.Difference) bool {
	return attr.Overlaps(e.path, d.Path) && !e.plannedIn(d, func(a, b string) bool { return a == b })
}

func (e expression) plannedIn(d schema.Difference, same func(a, b string) bool) (found bool) {
	attr.Leaves(d.After, func(_ statefile.Path, leaf any) {
		text, ok := leaf.(string)
		found = found || (ok && same(text, e.literal))
	})
	return found
}

func sameDocument(a, b string) bool {
	x, errA := attr.Decode([]byte(a))
	y, errB := attr.Decode([]byte(b))
	return errA == nil && errB == nil && attr.Equal(x, y)
}
