package engine

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestAChangeWithNoDifferenceGetsACauseAndANextStep(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"\ufffd\x00": "data holds bytes that are not text, which no string in a configuration can match; write the block yourself, with that value in binary_data",
		"text":       "the plan shows no attribute that differs; write an import block",
	} {
		o := &object{}
		o.schema = &schema.Node{Fields: map[string]*schema.Node{"data": {}, "binary_data": {}}}
		o.observed = attr.Object{"data": attr.Object{"keystore": content}}
		got := o.hiddenCause(&tfjson.ResourceChange{})
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
