package op

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// manifestName is as in "ConfigMap default/settings". It is "" for anything but a kubernetes_manifest.
func manifestName(o *statefile.Object, policy secret.Policy) string {
	if o.Addr().Type != "kubernetes_manifest" {
		return ""
	}
	masker := policy.For(o)
	// An import leaves "manifest" null until the next apply.
	for _, attribute := range []string{"object", "manifest"} {
		text := func(keys ...string) string {
			path := statefile.Path{statefile.StringKey(attribute), statefile.StringKey("value")}
			value := jsonspan.Value(o.Attributes()).Key(attribute).Key("value")
			for _, key := range keys {
				path = append(path, statefile.StringKey(key))
				value = value.Key(key)
			}
			if value.Str() != "" && masker.Sensitive(path, []byte(value)) {
				return secret.Mask
			}
			return value.Str()
		}
		name := text("metadata", "name")
		if name == "" {
			continue
		}
		if namespace := text("metadata", "namespace"); namespace != "" {
			name = namespace + "/" + name
		}
		return text("kind") + " " + name
	}
	return ""
}
