package doctor

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// slot is an object's place within its resource.
type slot struct {
	key     statefile.Key
	deposed string
}

// instance is what is kept of an element of "instances", for the checks across them.
type instance struct {
	slot
	span                     jsonspan.Span
	provider                 *providerInfo // its own, if it has one
	badKey                   bool
	firstFinding, endFinding int
}

func (w *walker) instance() {
	r := record{shape: instanceShape}
	in := instance{firstFinding: len(w.findings)}
	w.read(&r, func(name string) {
		switch name {
		case "dependencies":
			w.dependencies()
		case "depends_on":
			w.localDependencies()
		}
	})
	in.span = r.span
	in.key, in.badKey = w.indexKey(r.item("index_key"))
	if deposed := w.value(&r, "deposed"); deposed.Kind() == stringKind {
		in.deposed = deposed.Str()
		w.usedKeys[in.deposed] = true
	} else if !deposed.IsNull() {
		in.deposed = "?"
	}
	if own := w.value(&r, "provider"); !own.IsNull() && string(own) != `""` {
		in.provider = w.provider(own)
	}
	w.checkAttributes(&r)
	w.checkStatus(r.item("status"))
	w.checkPrivate(r.item("private"))
	w.checkSensitivePaths(r.item("sensitive_attributes"))
	w.checkIdentity(r.item("identity"))
	in.endFinding = len(w.findings)
	w.instances = append(w.instances, in)
}

func (w *walker) indexKey(item jsonspan.Item) (key statefile.Key, bad bool) {
	value := w.of(item.Value)
	if value.IsNull() {
		return key, false
	} else if value.Kind() == stringKind {
		return statefile.StringKey(value.Str()), false
	}
	n, err := strconv.ParseFloat(string(value), 64)
	switch {
	case err != nil || math.Abs(n) > 1<<53:
		w.report(BadKey, Error, item.Key, "index_key is neither a string nor a number of a usable size")
		return key, true
	case n <= -1:
		w.report(BadKey, Warning, item.Key, "index_key must be a whole number, 0 or more; no configuration matches this one, so a plan destroys the object").
			Cure = "Give it the configuration's key by hand."
	case !isWhole(value):
		w.report(BadKey, Warning, item.Key, "index_key must be a whole number; Terraform drops any fraction").
			safe("Store the key that Terraform reads.", jsonspan.Replace(item.Value, strconv.AppendInt(nil, int64(n), 10)))
	}
	return statefile.IntKey(int(n)), false
}

func (w *walker) checkAttributes(r *record) {
	typed := r.item("attributes")
	flat := r.item("attributes_flat")
	hasTyped := !w.of(typed.Value).IsNull()
	hasFlat := !w.of(flat.Value).IsNull()
	switch {
	case hasTyped && hasFlat:
		f := w.report(LeftoverMarker, Warning, flat.Key, "Terraform would drop attributes_flat, since there are attributes too")
		if addsNothing(w.of(flat.Value), w.of(typed.Value)) {
			f.safe("Remove attributes_flat.", w.remove(flat))
		} else {
			f.choose("They hold different values; choose the one to keep.",
				option("keep-typed", "keep attributes, as Terraform does", w.remove(flat)).dropping("attributes_flat"),
				option("keep-flat", "keep attributes_flat", w.remove(typed)).dropping("attributes"))
		}
	case hasFlat:
		w.checkFlatmap(flat.Value)
	case !hasTyped:
		w.report(MissingField, Error, r.span, `the instance has no "attributes", so Terraform does not know which object it is`).
			Cure = "Restore it from a backup, or forget it with `tfsurgeon rm` and adopt the object again."
	case w.markers:
		w.checkMarkers(typed.Value)
	}
}

// addsNothing reports that typed holds each of a flatmap's values, in the same attribute.
func addsNothing(flat, typed jsonspan.Value) bool {
	for key, value := range flat.Members() {
		name, _, _ := strings.Cut(key, ".")
		if !isSizeKey(key) && value.Scalar() != "" && !holdsScalar(typed.Key(name), value.Scalar()) {
			return false
		}
	}
	return true
}

func holdsScalar(tree jsonspan.Value, scalar string) bool {
	switch tree.Kind() {
	case objectKind:
		for _, member := range tree.Members() {
			if holdsScalar(member, scalar) {
				return true
			}
		}
		return false
	case arrayKind:
		for element := range tree.Elements() {
			if holdsScalar(element, scalar) {
				return true
			}
		}
		return false
	}
	return tree.Scalar() == scalar
}

func (w *walker) checkMarkers(container jsonspan.Span) {
	for item := range jsonspan.Items(w.text, container) {
		if string(w.of(item.Value).Unquoted()) == unknownMarker {
			w.reportMarker(item).safe("Make it null; the next refresh reads the real value.", jsonspan.Replace(item.Value, []byte("null")))
		}
		w.checkMarkers(item.Value)
	}
}

func (w *walker) checkStatus(item jsonspan.Item) {
	value := w.of(item.Value)
	if value.IsNull() || string(value) == `""` || string(value.Unquoted()) == "tainted" {
		return
	}
	f := w.report(BadStatus, Error, item.Key, `status must be "tainted" or absent, or Terraform refuses the whole state`)
	if isSlip(value.Str(), "tainted") {
		f.safe(`Spell it "tainted".`, setString(item.Value, "tainted"))
	} else {
		f.safe("Remove it, which leaves the object untainted.", w.remove(item))
	}
}

func (w *walker) checkPrivate(item jsonspan.Item) {
	value := w.of(item.Value)
	var buffer [512]byte
	if _, err := base64.StdEncoding.AppendDecode(buffer[:0], value.Unquoted()); value.IsNull() || (err == nil && value.Kind() == stringKind) {
		return
	}
	f := w.report(BadPrivate, Error, item.Key, "private must be base64, or Terraform refuses the whole state")
	data, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(value.Str()))
	if value.Kind() == objectKind {
		data = jsonspan.Style{}.Format(value)
		err = nil
	}
	if err == nil && jsonspan.Validate(data) == nil {
		f.safe("Encode it again.", setString(item.Value, base64.StdEncoding.EncodeToString(data)))
	} else {
		f.choose("It holds the provider's own notes, such as timeouts, which no refresh may bring back. Correct it from a backup, or drop it.",
			option("drop", "remove the private data", w.remove(item)).dropping("the private data"))
	}
}

func (w *walker) checkSensitivePaths(item jsonspan.Item) {
	const explanation = "each of sensitive_attributes must be a list of get_attr and index steps"
	value := w.of(item.Value)
	from := len(w.findings)
	if value.IsNull() || w.goodPaths[string(value)] {
		return
	}
	if value.Kind() != arrayKind {
		w.report(BadSensitivePath, Error, item.Key, explanation).safe("Make a list of it.", jsonspan.Replace(item.Value, jsonspan.NewArray(value)))
		return
	}
	for path := range jsonspan.Items(w.text, item.Value) {
		stored := w.of(path.Value)
		if stored.IsNull() || (stored.Kind() == arrayKind && !slices.ContainsFunc(slices.Collect(stored.Elements()), isBadStep)) {
			continue
		}
		f := w.report(BadSensitivePath, Error, path.Value, explanation)
		if name := firstStep(stored); name != "" {
			step := attr.MarkStep(statefile.StringKey(name), true)
			f.safe("Mark the whole attribute as sensitive.", jsonspan.Replace(path.Value, w.style.At(instanceShape.depth+2).Format(jsonspan.NewArray(step))))
		} else {
			f.safe("Remove the path; the next apply marks what the configuration makes sensitive.", w.remove(path))
		}
	}
	if len(w.findings) == from {
		w.goodPaths[string(value)] = true
	}
}

func isBadStep(step jsonspan.Value) bool {
	switch value := step.Field("value"); step.Field("type").Str() {
	case "get_attr":
		return value.Kind() != stringKind
	case "index":
		return !isTypedValue(value)
	}
	return true
}

// firstStep returns the attribute that a malformed path starts with, or "".
func firstStep(path jsonspan.Value) string {
	if path.Kind() == arrayKind {
		path = path.Index(0)
	}
	if path.Kind() == objectKind {
		path = path.Field("value")
	}
	if name := strings.FieldsFunc(path.Str(), func(r rune) bool { return r == '.' || r == '[' }); len(name) > 0 && isOldName(name[0]) {
		return name[0]
	}
	return ""
}

func (w *walker) checkIdentity(item jsonspan.Item) {
	if w.of(item.Value).Kind() != objectKind {
		return
	}
	members := 0
	for member := range jsonspan.Items(w.text, item.Value) {
		members++
		if !w.of(member.Value).IsNull() {
			return
		}
	}
	if members > 0 {
		w.report(NullIdentity, Error, item.Key, "every member of the identity is null, as a failed apply leaves it, and providers refuse to plan with it").
			safe("Remove the identity; the next refresh reads the real one.", w.remove(item))
	}
}
