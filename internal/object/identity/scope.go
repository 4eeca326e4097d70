package identity

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	// globalNames identify an object across accounts and regions.
	globalNames = []string{"arn", "self_link"}
	// scopeNames, and names with scopeEndings, say where an ID is unique: an S3 object's ID is only its key.
	scopeNames = []string{
		"name", "region", "location", "zone", "availability_zone", "project", "account", "namespace", "bucket", "cluster", "database",
		"repository", "role", "user", "group", "filename", "path", "backend", "datacenter", "qualifier", "scalable_dimension",
	}
	scopeEndings = []string{"_id", "_arn", "_name"}
)

// IsGlobal reports an attribute that identifies an object across accounts and regions.
func IsGlobal(name string) bool { return slices.Contains(globalNames, name) }

// Scope returns the attributes that qualify an object's ID.
func Scope(o *statefile.Object) map[string]string {
	values := map[string]string{}
	for name, value := range jsonspan.Value(o.Attributes()).Members() {
		qualifies := IsGlobal(name) || slices.Contains(scopeNames, name) ||
			slices.ContainsFunc(scopeEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
		if text := value.Scalar(); qualifies && text != "" {
			values[name] = text
		}
	}
	return values
}

// OneObject reports whether two records stand for one real object. It goes by the qualifiers
// that both have, since an older provider stores fewer.
func OneObject(a, b *statefile.Object) bool {
	if a.Addr().Type != b.Addr().Type || !Same(Unique(a), Unique(b)) {
		return false
	}
	first := Scope(a)
	second := Scope(b)
	for _, name := range globalNames {
		if first[name] != "" && second[name] != "" {
			return first[name] == second[name]
		}
	}
	for name, value := range first {
		if second[name] != "" && second[name] != value {
			return false
		}
	}
	return Provider(a) == Provider(b)
}
