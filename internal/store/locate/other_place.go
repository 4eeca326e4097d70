package locate

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// OtherPlace names a setting by which a backend of the target's type leads to another state, or is "".
func (t Target) OtherPlace(settings map[string]string) string {
	if t.Settings == nil {
		return ""
	}
	values := t.Settings.Values()
	for _, key := range slices.Concat(locationSettings, []string{"organization", "schema_name", "secret_suffix"}) {
		own := jsonspan.Value(values[key]).Str()
		other := settings[key]
		// One that is left out may come from the environment.
		if own != "" && other != "" && own != other {
			return key
		}
	}
	return ""
}
