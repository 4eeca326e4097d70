package identity

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Likeness says how far two records show that they stand for one real object. A caller chooses the least that it
// needs by what a mistake would cost: Certain to drop a record, Probable to warn of a duplicate.
type Likeness int

// The likenesses, from least to most.
const (
	// Distinct records differ in their ID, their generated value, or a name that no two objects share.
	Distinct Likeness = iota
	// Possible ones have no ID that tells, or one ID under different qualifiers or provider configurations.
	Possible
	// Probable ones have one ID, and nothing that they both hold tells them apart.
	Probable
	// Certain ones also agree in a name that no two objects share.
	Certain
)

var (
	// globalNames identify an object across accounts and regions. The first that both records have decides.
	globalNames = []string{"arn", "self_link", "unique_id"}
	// globalID matches a UUID, an ARN and an Azure resource ID.
	globalID = lazy.Regexp(`^(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|arn:|/subscriptions/)`)
	// qualifierNames, and names with qualifierEndings, say where an ID is unique: an S3 object's ID is only its key.
	qualifierNames = []string{
		"name", "region", "location", "zone", "availability_zone", "project", "account", "namespace", "bucket", "cluster", "database",
		"repository", "role", "user", "group", "filename", "path", "backend", "datacenter", "qualifier", "scalable_dimension",
	}
	qualifierEndings = []string{"_id", "_arn", "_name"}
)

// Places are the parts of a resource identity that say where an object is, and not which one it is.
var Places = []string{"account_id", "project", "subscription_id", "tenant_id", "region", "location", "zone"}

// Compare is the rule for "is this the same real object?". It goes by what both records have, since an older provider stores less.
func Compare(a, b *statefile.Object) Likeness {
	if a.Addr().Type != b.Addr().Type || Mark(a) != Mark(b) || NamedApart(a, b) {
		return Distinct
	}
	if first, _ := sharedGlobalName(a, b); first != "" {
		return Certain
	}
	if Unique(a) == "" || Provider(a) != Provider(b) {
		return Possible
	}
	others := Qualifiers(b)
	for name, value := range Qualifiers(a) {
		if others[name] != "" && others[name] != value {
			return Possible
		}
	}
	if HasGlobalID(a) {
		return Certain
	}
	return Probable
}

// OneObject reports whether two records with a unique ID probably stand for one real object.
func OneObject(a, b *statefile.Object) bool {
	return Same(Unique(a), Unique(b)) && Compare(a, b) >= Probable
}

// NamedApart reports whether a global name or, where there is no ID, the resource identity tells two records apart.
func NamedApart(a, b *statefile.Object) bool {
	if first, second := sharedGlobalName(a, b); first != second {
		return true
	}
	if ID(a) != "" {
		return false
	}
	first := jsonspan.Value(a.JSON()).Field("identity")
	second := jsonspan.Value(b.JSON()).Field("identity")
	return hasMembers(first) && hasMembers(second) && !jsonspan.Equal(first, second)
}

func hasMembers(v jsonspan.Value) bool {
	for range v.Members() {
		return true
	}
	return false
}

// sharedGlobalName returns both values of the first global name that both records have.
func sharedGlobalName(a, b *statefile.Object) (first, second string) {
	for _, name := range globalNames {
		first = Text(a, name)
		if first == "" {
			continue
		}
		second = Text(b, name)
		if second != "" {
			return first, second
		}
	}
	return "", ""
}

// Text returns an attribute that is a string or a number, or "".
func Text(o *statefile.Object, name string) string {
	return jsonspan.Value(o.Attributes()).Key(name).Scalar()
}

// HasGlobalID reports an ID that no other object has, in any account.
func HasGlobalID(o *statefile.Object) bool { return globalID().MatchString(o.ID()) }

// IsGlobal reports an attribute that identifies an object across accounts and regions.
func IsGlobal(name string) bool { return slices.Contains(globalNames, name) }

// IsFixed reports an attribute that says which object this is or where, so that no update changes it.
func IsFixed(name string) bool {
	return IsGlobal(name) || slices.Contains(Places, name) || name == "owner_id" || name == "namespace"
}

// uidQualifier is what Kubernetes gives each object, in whichever cluster.
const uidQualifier = "metadata.uid"

// Qualifiers returns the attributes, and the parts of the resource identity, that may say where an object's ID is unique.
func Qualifiers(o *statefile.Object) map[string]string {
	values := map[string]string{}
	add := func(name string, value jsonspan.Value) {
		if text := value.Scalar(); text != "" {
			values[name] = text
		}
	}
	for name, value := range jsonspan.Value(o.JSON()).Field("identity").Members() {
		if slices.Contains(Places, name) {
			add(name, value)
		}
	}
	for name, value := range jsonspan.Value(o.Attributes()).Members() {
		hasEnding := slices.ContainsFunc(qualifierEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
		switch {
		case hasEnding, IsGlobal(name), slices.Contains(qualifierNames, name):
			add(name, value)
		case name == "metadata":
			add(uidQualifier, value.Query("0.uid"))
		}
	}
	return values
}
