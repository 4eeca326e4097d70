package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// The options of a choice between two copies.
const (
	KeepBoth  = "keep-both"
	KeepFirst = "keep-first"
	KeepLast  = "keep-last"
)

// repeatedKeys reports the keys that a shapeless object has twice. Only the names of
// attributes are given, since the keys of a map can be as secret as its values.
func (w *walker) repeatedKeys(object jsonspan.Span, isAttributes bool, in place) {
	seen := map[string]jsonspan.Item{}
	for item := range jsonspan.Items(w.text, object) {
		key := w.of(item.Key).Str()
		if earlier, ok := seen[key]; ok {
			what := "a key"
			role := plain
			name, _, nested := strings.Cut(key, ".")
			if isAttributes {
				in = place{attribute: name}
			}
			if isAttributes && !nested {
				what = fmt.Sprintf("the attribute %q", key)
			} else if in.attribute != "" {
				what = fmt.Sprintf("a key of the attribute %q", in.attribute)
			}
			if isAttributes && key == "id" {
				role = content
			}
			w.repeated(what, repeat{field{role: role}, earlier, item, in})
		}
		seen[key] = item
	}
}

func (w *walker) repeatedFields(r *record, repeats []repeat) {
	differs := func(roles ...role) bool {
		return slices.ContainsFunc(repeats, func(p repeat) bool {
			return slices.Contains(roles, p.field.role) && !jsonspan.Equal(w.of(p.earlier.Value), w.of(p.later.Value))
		})
	}
	listed := r.shape == resourceShape || r.shape == instanceShape || r.shape == legacyModuleShape
	if listed && differs(naming) && differs(content, collection) {
		w.runTogether(r)
		return
	}
	for _, p := range repeats {
		p.place.public = p.field.role == naming || p.field.kind == numberKind || p.field.kind == boolKind
		w.repeated(strconv.Quote(p.field.name), p)
	}
}

// runTogether reports two records that lost the braces between them. Curing field
// by field would file the objects of one under the name of the other.
func (w *walker) runTogether(r *record) {
	f := w.report(DuplicateKey, Error, r.span, "the address and content of %s are given twice, as when two entries run together, and Terraform would read only the last", r.what)
	previous := -1
	end := 0
	for item := range jsonspan.Items(w.text, r.span) {
		i := r.index(string(w.of(item.Key).FieldName()))
		if i >= 0 && i <= previous {
			outer := jsonspan.SpaceBefore(w.text, r.span.End-1)
			inner := jsonspan.SpaceBefore(w.text, item.Key.Start)
			f.choose("Part the two entries where the second seems to start.", option(KeepBoth, "make two entries of it",
				jsonspan.Patch{Span: r.span, Text: jsonspan.Rope{w.text[r.span.Start:end], outer, []byte("},"), outer, []byte("{"), inner, w.text[item.Key.Start:r.span.End]}}))
			return
		}
		previous = max(i, previous)
		end = item.Value.End
	}
}

func (w *walker) repeated(what string, p repeat) {
	earlier := w.of(p.earlier.Value)
	later := w.of(p.later.Value)
	keepLast := w.remove(p.earlier)
	keepFirst := w.remove(p.later)
	if jsonspan.Equal(earlier, later) {
		w.report(DuplicateKey, Warning, p.later.Key, "%s is given twice, with the same value", what).safe("Remove one.", keepLast)
		return
	}
	f := w.report(DuplicateKey, Error, p.later.Key, "%s is given twice, with different values, and Terraform would not read both", what)
	// With three or more, each pair claims its later item, so that one pass never judges by a value that it removes.
	hold := jsonspan.Replace(p.later.Value, later)
	dropsFirst := &discard{"first", w.of(p.later.Key), earlier, later, p.place}
	dropsLast := &discard{"last", w.of(p.later.Key), later, earlier, p.place}
	switch role := p.field.role; {
	case p.field.name == "serial" && serialOf(earlier) > serialOf(later):
		f.safe("Keep the higher.", keepLast, jsonspan.Replace(p.later.Value, earlier))
	case p.field.name == "serial":
		f.safe("Keep the higher.", keepLast, hold)
	case later.IsNull() && (role != plain || p.field.kind != anyKind): // null leaves a field of the format as it was
		f.safe("Keep the one that is not null.", keepLast, jsonspan.Replace(p.later.Value, earlier))
	case p.field.kind == earlier.Kind() && p.field.kind == later.Kind() && (role == collection || p.field.name == "sensitive_attributes"):
		f.safe("Join the two.", keepLast, jsonspan.Absorb(w.text, p.later.Value, p.earlier.Value))
	case p.field.name == "sensitive" && earlier.IsTrue():
		f.safe("Keep it sensitive.", keepLast, jsonspan.Replace(p.later.Value, earlier))
	case earlier.IsNull() || role == derived:
		f.safe("Keep the last, which is the one that Terraform reads.", keepLast, hold)
		f.Fix.discard = dropsFirst
	default:
		first := option(KeepFirst, "keep the first", keepFirst, jsonspan.Replace(p.earlier.Value, earlier))
		last := option(KeepLast, "keep the last, as Terraform does", keepLast, hold)
		if role != naming {
			first = first.dropping("the last value of " + what)
			last = last.dropping("the first value of " + what)
		}
		first.Fix.discard = dropsLast
		last.Fix.discard = dropsFirst
		f.choose("Choose the one to keep. With --dry-run, repair prints the value that an option drops.", first, last)
	}
}

func serialOf(value jsonspan.Value) uint64 {
	serial, _ := strconv.ParseUint(string(convert(value, numberKind)), 10, 64)
	return serial
}

// twoCopies reports two records at one address. keepBoth deposes the first, and is nil where that cannot be done.
func (w *walker) twoCopies(address string, first, last jsonspan.Item, sameID bool, keepBoth []jsonspan.Patch) {
	hold := func(item jsonspan.Item) jsonspan.Patch { return jsonspan.Replace(item.Value, w.of(item.Value)) }
	f := w.report(DuplicateInstance, Error, last.Span(), "the instance is stored twice")
	defer func() { w.label(w.findings[len(w.findings)-1:], address) }()
	if jsonspan.Equal(w.of(first.Value), w.of(last.Value)) {
		f.Explanation += ", and the copies are the same"
		f.safe("Remove one copy.", w.remove(last), hold(first))
		return
	}
	f.Explanation += ", and the copies differ"
	f.choose("Choose the copy to keep.",
		option(KeepFirst, "keep the first copy", w.remove(last), hold(first)).dropping("the last of two copies"),
		option(KeepLast, "keep the last copy", w.remove(first), hold(last)).dropping("the first of two copies"))
	switch {
	case sameID:
		f.Cure += " They have the same id, so deposing one would have Terraform destroy the object that both describe."
	case keepBoth != nil:
		f.Cure = "Keep both, or choose the copy to keep."
		f.Options = slices.Insert(f.Options, 0, option(KeepBoth, "keep the first copy as a deposed object, which the next apply destroys unless you move or forget it", keepBoth...))
	}
}
