package verify

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// objectBehindKey names the object that a change starts from, since after a move its key does not say which it is.
// It is "" for an address without a key, and where the name and the ID are absent or secret.
func (j *judge) objectBehindKey(c tfplan.Change) string {
	o := j.edit.after.Object(c.StoredRef())
	if o == nil || c.Values == nil || c.Addr == c.Addr.Resource() {
		return ""
	}
	masker := secret.Policy{}.For(o)
	// The plan knows what the provider's schema calls sensitive, which a state may not record.
	marks, _ := c.Values.BeforeSensitive.(map[string]any)
	for _, attribute := range []string{"name", "id"} {
		value := jsonspan.Value(o.Attributes()).Key(attribute)
		if value.Str() == "" || marks[attribute] == true {
			continue
		}
		if !masker.Sensitive(statefile.Path{statefile.StringKey(attribute)}, []byte(value)) {
			return attribute + " " + value.Str()
		}
	}
	return ""
}
