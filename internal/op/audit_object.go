package op

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/flatmap"
	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// fields audits all of an object but its attributes.
func (a *audit) fields(o *statefile.Object, version int) {
	a.where = o.Ref().String()
	v := jsonspan.Value(o.JSON())
	if version < 4 {
		a.level(v, legacyObjectFields)
		a.wholeNumber(v.Field("meta"), "schema_version")
		if v.Field("id").Str() == "" {
			a.report("%v", errNoLegacyID)
		}
		return
	}
	a.level(v, instanceFields)
	a.wholeNumber(v, "schema_version")
	a.wholeNumber(v, "identity_schema_version")
	if v.Field("index_key").Kind() == numberKind {
		a.wholeNumber(v, "index_key")
	}
	if status := v.Field("status").Str(); status != "" && status != "tainted" {
		a.report(`status can only be "tainted"`)
	}
	if key := o.Ref().Deposed; key != "" && len(key) != 8 {
		a.report("a deposed key must have 8 characters")
	}
	if provider := v.Field("provider").Str(); provider != "" && !providerAddress.MatchString(provider) {
		a.report("%q is not a provider address", provider)
	}
	if _, err := base64.StdEncoding.DecodeString(v.Field("private").Str()); err != nil {
		a.report("private must be base64")
	}
	if !v.Field("attributes").IsNull() && !v.Field("attributes_flat").IsNull() {
		a.report("Terraform would drop attributes_flat, since there are attributes too")
	}
	for dependency := range v.Field("dependencies").Elements() {
		if addr, err := statefile.ParseAddr(dependency.Str()); err != nil || addr.IsModule() || addr != addr.Config() {
			a.report("the dependency %s must be a resource's address, with no keys", dependency)
		}
	}
	for mark := range v.Field(marksField).Elements() {
		if mark.Kind() != arrayKind || slices.ContainsFunc(slices.Collect(mark.Elements()), badMarkStep) {
			a.report("each of %s must be a list of get_attr and index steps", marksField)
		}
	}
}

func badMarkStep(step jsonspan.Value) bool {
	value := step.Field("value")
	switch step.Field("type").Str() {
	case "get_attr":
		return value.Kind() != stringKind
	case "index":
		t, ok := dynamicType(value)
		return !ok || kindOfType(t) != value.Key("value").Kind()
	}
	return true
}

func (a *audit) wholeNumber(holder jsonspan.Value, name string) {
	if value := holder.Field(name); !value.IsNull() {
		if _, err := strconv.ParseUint(value.Scalar(), 10, 63); err != nil {
			a.report("%s must be a whole number, 0 or more", name)
		}
	}
}

// attributes audits an object's attributes, against t unless that is cty.NilType.
func (a *audit) attributes(o *statefile.Object, t cty.Type) {
	if o.IsFlat() {
		v := jsonspan.Value(o.JSON())
		if flat := v.Field("attributes_flat"); flat != nil {
			a.flatmap(flat)
		} else {
			a.flatmap(v.Field("attributes"))
		}
		return
	}
	for name, value := range jsonspan.Value(o.Attributes()).Members() {
		path := statefile.Path{statefile.StringKey(name)}
		inner := memberType(t, path[0])
		if t == cty.NilType && looksDynamic(o, path, value) {
			inner = cty.DynamicPseudoType
		}
		_, typed := dynamicType(value)
		switch {
		case inner == cty.NilType && t != cty.NilType:
			a.report("%v, so Terraform would drop it", errNoAttribute(nil, name, attributeNames(t)))
		case inner == cty.DynamicPseudoType && !typed && !value.IsNull():
			a.report(`%s has no fixed type, so it must be stored as {"value": …, "type": …}`, path)
		case inner != cty.NilType:
			if _, err := conform(value, inner, path, false); err != nil {
				a.report("%v", err)
			}
		}
	}
}

func (a *audit) flatmap(stored jsonspan.Value) {
	for key, value := range stored.Members() {
		if value.Kind() != stringKind {
			a.report("%q must be a string, like every value of a flatmap", key)
		}
	}
	flat := flatmap.Read(stored)
	keys := slices.Sorted(maps.Keys(flat))
	for _, key := range keys {
		if !strings.HasSuffix(key, ".#") && !strings.HasSuffix(key, ".%") {
			continue
		}
		// A map's keys may hold dots, so either count can be the right one.
		prefix, entries, elements := key[:len(key)-1], 0, map[string]bool{}
		first, _ := slices.BinarySearch(keys, prefix)
		for _, other := range keys[first:] {
			rest, inside := strings.CutPrefix(other, prefix)
			if !inside {
				break
			}
			if other != key {
				element, _, _ := strings.Cut(rest, ".")
				entries, elements[element] = entries+1, true
			}
		}
		oneEmptyBlock := entries == 0 && flat[key] == "1" && strings.HasSuffix(key, "#")
		if size, err := strconv.Atoi(flat[key]); err != nil || size != entries && size != len(elements) && !oneEmptyBlock {
			a.report("%q is not the number of entries that follow it", key)
		}
	}
}
