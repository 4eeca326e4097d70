package identity

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/digest"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Key is equal for all records of one real object, under whichever type, and for its namesakes elsewhere.
// It is 0 for a record that nothing names.
func Key(o *statefile.Object) digest.Sum {
	name := KeyName(o)
	if name == "" {
		return 0
	}
	kind := typefacts.Kind(o.Addr().Type)
	if isAzureID(name) {
		name = strings.ToLower(name)
	}
	if ownsAzureID(o) {
		kind = "" // The ID says what it is.
	}
	return digest.Of(kind + " " + name)
}

// KeyName is what names a managed object: its CompoundName, its Unique ID or, if it has no ID at all, its ARN.
func KeyName(o *statefile.Object) string {
	if o.Addr().Mode != statefile.Managed {
		return ""
	}
	if name := CompoundName(o.Addr().Type, o.Attributes()); name != "" {
		return name
	}
	if o.ID() == "" {
		return Text(o, "arn")
	}
	return Unique(o)
}

// CompoundName spells the attributes that name an object as KEY=VALUE,KEY=VALUE.
// It is "" if the type goes by its ID, or if the record lacks one of them.
func CompoundName(resourceType string, attributes []byte) string {
	facts := typefacts.Of(resourceType)
	var parts []string
	for _, name := range slices.Concat(facts.NamedBy, facts.AlsoNamedBy) {
		value := jsonspan.Value(attributes).Key(name).Scalar()
		if value != "" {
			parts = append(parts, name+"="+value)
		} else if slices.Contains(facts.NamedBy, name) {
			return ""
		}
	}
	return strings.Join(parts, ",")
}

// isAzureID reports an Azure resource ID, in which case means nothing.
func isAzureID(id string) bool {
	const prefix = "/subscriptions/"
	return len(id) > len(prefix) && strings.EqualFold(id[:len(prefix)], prefix)
}

func ownsAzureID(o *statefile.Object) bool {
	return isAzureID(o.ID()) && typefacts.OwnsAzureID(o.Addr().Type, o.ID())
}

// keyQualifiers are the Qualifiers that can tell apart two records with one Key.
func keyQualifiers(o *statefile.Object) map[string]string {
	if ownsAzureID(o) {
		return map[string]string{}
	}
	values := Qualifiers(o)
	hasCompoundName := CompoundName(o.Addr().Type, o.Attributes()) != ""
	for name, value := range values {
		switch {
		case hasCompoundName && !IsFixed(name):
			delete(values, name) // It is a setting, or another spelling of the name.
		case isAzureID(o.ID()):
			values[name] = strings.ToLower(value)
		}
	}
	return values
}
