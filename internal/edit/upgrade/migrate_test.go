package upgrade

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

func TestLostValuesAreNamedWithoutMapKeys(t *testing.T) {
	t.Parallel()
	block := cty.Object(map[string]cty.Type{"port": cty.Number})
	shape := cty.Object(map[string]cty.Type{"size": cty.Number, "name": cty.String, "tags": cty.Map(cty.String), "rule": cty.Set(block), "only": block})
	before := `{"size":"1","name":"n","tags":{"a":"1","secret":"2"},"rule":[{"port":"1","old":"x"},{"port":"2"}],"only":[{"port":"3"}],"gone":{"secret":"x"},"blank":""}`
	after := `{"size":1,"name":null,"tags":{"a":"1"},"rule":[{"port":2},{"port":1}],"only":{"port":3}}`
	if got, want := lostValues(jsonspan.Value(before), jsonspan.Value(after), shape), []string{"gone", "name", "rule.old", "tags"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
