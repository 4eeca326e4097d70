package crosscheck

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

func TestIdentities(t *testing.T) {
	known := tfrun.Identities{"aws_a": {Version: 1, Attributes: map[string]*tfjson.IdentityAttribute{"id": {IdentityType: cty.String}}}}
	for _, c := range []struct {
		name, fields string
		identities   tfrun.Identities
		err          error
		want         []string
	}{
		{"fits", `"identity_schema_version":1,"identity":{"id":"x"}`, known, nil, nil},
		{"none yet", `"identity_schema_version":1`, known, nil, nil},
		{"older", `"identity_schema_version":0,"identity":{"old":"x"}`, known, nil, nil},
		{"newer", `"identity_schema_version":2`, known, nil, []string{"error schema-too-new aws_a.a"}},
		{"another member", `"identity_schema_version":1,"identity":{"x":"x"}`, known, nil, []string{"error wrong-kind aws_a.a"}},
		{"another kind", `"identity_schema_version":1,"identity":{"id":[]}`, known, nil, []string{"error wrong-kind aws_a.a"}},
		{"a type with none", `"identity":{"id":"x"}`, tfrun.Identities{}, nil, nil},
		{"newer than none", `"identity_schema_version":1`, tfrun.Identities{}, nil, []string{"error schema-too-new aws_a.a"}},
		{"a tool that ignores them", `"identity_schema_version":2`, nil, nil, nil},
		{"not cached", `"identity_schema_version":2`, nil, tfrun.ErrNotCached, []string{"note not-checked"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			check := newSchemaCheck(Setting{
				Schema: func(_, _ string) (*tfjson.Schema, error) {
					return &tfjson.Schema{Version: 1, Block: &tfjson.SchemaBlock{}}, nil
				},
				Identities: func(string) (tfrun.Identities, error) { return c.identities, c.err },
			})
			record := strings.Replace(resource("aws_a.a", aws, `{}`), `"attributes"`, c.fields+`,"attributes"`, 1)
			wantFindings(t, check.run(stateOf(t, "1", record)), c.want...)
		})
	}
}
