package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Complaint is a validation error and where it points in the rendered block.
type Complaint struct {
	Place tfconfig.Place
	Text  string // summary and detail
}

var (
	tooFew = lazy.Regexp(`(?i)(?:requires|at least) (\d+) (?:item|element|"\w+" block)`)

	// Only quoted or listed words name arguments: prose is full of "name" and "value".
	quoted   = lazy.Regexp("\"[^\"]*\"|`[^`]*`|\\[[^ ]*\\]|conflicts with \\S+|^(expected )?\\S+ (to|must) ")
	pathWord = lazy.Regexp(`[A-Za-z_]\w*(\.\w+|\[\d+\])*`)
)

// OfExpressions reports whether any complaint is about how a value is written, rather than the value.
func OfExpressions(complaints []Complaint) bool {
	return slices.ContainsFunc(complaints, func(c Complaint) bool { return errtext.BadExpression(c.Text) })
}

// Repair answers one round of complaints, and reports whether the block changed.
func (d *Draft) Repair(complaints []Complaint) bool {
	// Places refer to the block as it was rendered, so find them all before it changes.
	paths := make([]statefile.Path, len(complaints))
	for i, c := range complaints {
		paths[i] = d.pathOf(c.Place)
	}
	changed := false
	var answered []statefile.Path
	for i, c := range complaints {
		if d.Refused(paths[i]) || (c.Place.Argument != "" && slices.ContainsFunc(answered, paths[i].HasPrefix)) {
			continue
		}
		if d.answer(paths[i], c) {
			changed = true
			if c.Place.Argument != "" && !errtext.ArgumentsConflict(c.Text) {
				answered = append(answered, paths[i])
			}
		}
	}
	return changed
}

func (d *Draft) answer(at statefile.Path, c Complaint) bool {
	named := d.named(at, c.Text)
	switch {
	case errtext.ArgumentsConflict(c.Text):
		if c.Place.Argument != "" && !attr.OverlapsAny(named, at) {
			named = append(named, at)
		}
		return d.keepOne(named)
	case errtext.ArgumentsTogether(c.Text):
		return d.completeOrDrop(named)
	case errtext.OneArgumentNeeded(c.Text):
		return d.supplyOne(named)
	case errtext.ArgumentMissing(c.Text) && len(named) > 0:
		return d.supply(named[0], c.Text)
	case c.Place.Argument == "" && len(named) > 0:
		return d.withdraw(named[0], c.Text)
	default:
		return d.withdraw(at, c.Text)
	}
}

func (d *Draft) pathOf(place tfconfig.Place) statefile.Path {
	var path statefile.Path
	for _, block := range place.Blocks {
		path = attr.Member(path, block.Type)
		list, _ := attr.Get(d.args, path).([]any)
		if len(block.Labels) == 1 {
			path = attr.Member(path, block.Labels[0])
		} else if held := heldPositions(list); block.Index < len(held) {
			path = attr.Element(path, held[block.Index])
		}
	}
	if place.Argument != "" {
		path = attr.Member(path, place.Argument)
	}
	return path
}

func heldPositions(list []any) []int {
	var held []int
	for i, item := range list {
		if item != nil {
			held = append(held, i)
		}
	}
	return held
}

// named finds the arguments that a message names, relative to at or to a block around it.
func (d *Draft) named(at statefile.Path, text string) []statefile.Path {
	var paths []statefile.Path
	for _, word := range pathWord().FindAllString(strings.Join(quoted().FindAllString(text, -1), " "), -1) {
		steps := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(".[]", r) })
		for depth := len(at); depth >= 0; depth-- {
			base := d.schema.At(at[:depth])
			if base == nil || base.Kind != schema.Object {
				continue
			}
			if rest, err := base.Resolve(steps); err == nil {
				path := slices.Concat(at[:depth], rest)
				if !slices.ContainsFunc(paths, func(p statefile.Path) bool { return slices.Equal(p, path) }) {
					paths = append(paths, path)
				}
				break
			}
		}
	}
	return paths
}

func (d *Draft) present(paths []statefile.Path) []statefile.Path {
	return slices.DeleteFunc(slices.Clone(paths), func(p statefile.Path) bool { return attr.Get(d.args, p) == nil })
}

func (d *Draft) refuse(path statefile.Path) {
	attr.Delete(d.args, path)
	d.refused = append(d.refused, path)
}

// keepOne settles a conflict. The order is total, so overlapping conflicts agree on a winner.
func (d *Draft) keepOne(rivals []statefile.Path) bool {
	rivals = d.present(rivals)
	if len(rivals) < 2 {
		return false
	}
	handicap := func(p statefile.Path) int {
		node := d.schema.At(p)
		return flags(!node.Required, attr.Empty(attr.Get(d.args, p)), node.Deprecated, node.Block)
	}
	slices.SortFunc(rivals, func(a, b statefile.Path) int {
		return cmp.Or(handicap(a)-handicap(b), len(a.String())-len(b.String()), cmp.Compare(a.String(), b.String()))
	})
	for _, loser := range rivals[1:] {
		d.refuse(loser)
	}
	return true
}

// flags packs conditions into a number, the weightiest first.
func flags(conditions ...bool) int {
	n := 0
	for _, holds := range conditions {
		n <<= 1
		if holds {
			n++
		}
	}
	return n
}

// completeOrDrop settles arguments that must come together.
func (d *Draft) completeOrDrop(group []statefile.Path) bool {
	present := d.present(group)
	hasReal := slices.ContainsFunc(present, func(p statefile.Path) bool { return !attr.Empty(attr.Get(d.args, p)) })
	completed := hasReal
	for _, path := range group {
		completed = completed && (attr.Get(d.args, path) != nil || d.Match(path))
	}
	// What the resource cannot do without keeps its place, and its partners are made up.
	needed := slices.ContainsFunc(present, func(p statefile.Path) bool { return d.schema.At(p).Required || d.standsIn(p) })
	for _, path := range group {
		switch held := attr.Get(d.args, path) != nil; {
		case completed:
		case needed && !held:
			if d.Refused(path) || (!d.Match(path) && !d.standIn(path, "")) {
				return false
			}
		case !needed && held:
			d.refuse(path)
		}
	}
	return len(present) > 0
}

// supplyOne gives a value to one of several arguments, a real one if there is any.
func (d *Draft) supplyOne(choices []statefile.Path) bool {
	if len(d.present(choices)) > 0 {
		return false
	}
	handicap := func(p statefile.Path) int {
		node := d.schema.At(p)
		known := attr.Get(d.real, p)
		return flags(attr.Empty(known), node.WriteOnly, !node.Sensitive, node.Kind != schema.String)
	}
	slices.SortStableFunc(choices, func(a, b statefile.Path) int {
		return cmp.Or(handicap(a)-handicap(b), cmp.Compare(a.String(), b.String()))
	})
	return slices.ContainsFunc(choices, func(p statefile.Path) bool {
		return !d.Refused(p) && ((!attr.Empty(attr.Get(d.real, p)) && d.Match(p)) || d.standIn(p, ""))
	})
}

// supply answers for a required argument that the block lacks.
func (d *Draft) supply(path statefile.Path, complaint string) bool {
	if block := d.optionalAround(path); block != nil && attr.Empty(attr.Get(d.real, block)) {
		d.refuse(block)
		return true
	}
	if d.Refused(path) {
		return false
	}
	if tooFew().MatchString(complaint) {
		return d.Match(path) || d.standIn(path, complaint)
	}
	return d.Match(path) || (attr.Empty(attr.Get(d.args, path)) && d.standIn(path, ""))
}

// withdraw answers for a value that a validator rejects.
func (d *Draft) withdraw(path statefile.Path, complaint string) bool {
	node := d.schema.At(path)
	v := attr.Get(d.args, path)
	switch {
	case len(path) == 0 || node == nil || v == nil:
		return false
	case d.standsIn(path):
		return d.standIn(path, complaint)
	case d.nullEmptyFields(path):
		return true
	case !node.Required:
		d.refuse(path)
		return true
	}
	if block := d.optionalAround(path); block != nil && !d.withheld(path, block) {
		d.refuse(block)
		return true
	}
	return d.standIn(path, complaint)
}

// withheld reports whether path is a secret that the API keeps to itself, in a block that the object does use.
func (d *Draft) withheld(path, block statefile.Path) bool {
	return d.schema.SensitiveAt(path) && attr.Empty(attr.Get(d.real, path)) && !attr.Empty(attr.Get(d.real, block))
}

// nullEmptyFields turns "" into null in a list of objects, where a diagnostic cannot point any closer.
func (d *Draft) nullEmptyFields(path statefile.Path) bool {
	changed := false
	attr.Leaves(attr.Get(d.args, path), func(at statefile.Path, leaf any) {
		if full := slices.Concat(path, at); leaf == "" && len(at) > 0 && d.schema.At(full[:len(full)-1]).Kind == schema.Object {
			attr.Delete(d.args, full)
			changed = true
		}
	})
	return changed
}

// optionalAround is the innermost block around path that the resource can do without.
func (d *Draft) optionalAround(path statefile.Path) statefile.Path {
	for depth := len(path) - 1; depth > 0; depth-- {
		if node := d.schema.At(path[:depth]); node.Block && !node.Required {
			return path[:depth]
		}
	}
	return nil
}
