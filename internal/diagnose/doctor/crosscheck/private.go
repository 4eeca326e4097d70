package crosscheck

import (
	"encoding/base64"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// private checks what Terraform passes on unread, and both of the providers' SDKs decode as a JSON object.
func (s Setting) private(o *statefile.Object, source string) []doctor.Finding {
	if source == tfrun.BuiltinProvider {
		return nil // It never reads any.
	}
	data, err := base64.StdEncoding.DecodeString(jsonspan.Value(o.JSON()).Field("private").Str())
	if err != nil || len(data) == 0 {
		return nil // Bad base64 is a fault of the state's structure.
	}
	value, err := jsonspan.Parse(data)
	if err == nil && (value.IsNull() || value.Kind() == jsonspan.Object) {
		return nil
	}
	return []doctor.Finding{{
		Code: doctor.BadPrivate, Severity: doctor.Error, Address: o.Ref().String(),
		Explanation: "Its private data is not a JSON object, so the provider cannot decode it, and every plan fails.",
		Cure:        "It holds the provider's own notes, such as timeouts. Correct it from a backup, or have repair drop it on request.",
		Options: []doctor.Option{{
			Name: "drop", Description: "remove the private data",
			Fix: doctor.Fix{Edit: func(e *statefile.Editor) error {
				return e.SetField(o.Ref(), statefile.Path{statefile.StringKey("private")}, nil)
			}},
		}},
	}}
}
