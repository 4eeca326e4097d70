package providercall

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// UpgradeRequest is the request of plugin.UpgradeResource that Terraform makes for an object of a version 4 state.
func UpgradeRequest(o *statefile.Object) plugin.Message {
	const (
		askType, askVersion, askState = 1, 2, 3
		inJSON, inFlatmap             = 1, 2
		key, value                    = 1, 2
	)
	stored := plugin.Message{}
	if o.IsFlat() {
		for name, text := range jsonspan.Value(o.JSON()).Field("attributes_flat").Members() {
			stored = stored.With(inFlatmap, plugin.Message{}.WithText(key, name).WithText(value, text.Str()))
		}
	} else {
		stored = stored.With(inJSON, plugin.Message(o.Attributes()))
	}
	return plugin.Message{}.WithText(askType, o.Addr().Type).WithNumber(askVersion, o.SchemaVersion()).With(askState, stored)
}
