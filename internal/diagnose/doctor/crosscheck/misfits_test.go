package crosscheck

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

func TestAValueIsAMisfitWhereTerraformsDecoderRefusesIt(t *testing.T) {
	const pair = `{"type":["object",{"a":"number"}],"value":`
	values := []string{
		`null`, `""`, `"hush"`, `"1"`, `"1.5e3"`, `"true"`, `"True"`, `1`, `true`, `[]`, `[null]`, `["hush"]`, `[1,2]`, `[[]]`, `[{"a":1}]`,
		`{}`, `{"a":1}`, `{"a":"hush"}`, `{"a":[]}`, pair + `{"a":1}}`, pair + `{}}`, pair + `null}`, pair + `{"a":"hush"}}`, pair + `{"a":1,"b":2}}`,
		pair + `{},"more":1}`, `{"type":"string"}`, `{"value":1}`, `{"type":"text","value":1}`, `{"type":["tuple",["bool"]],"value":[]}`,
	}
	root := rootWith(t, map[string]string{"main.tf": ""})
	for _, typ := range []cty.Type{
		cty.String, cty.Number, cty.Bool, cty.DynamicPseudoType, cty.List(cty.String), cty.Set(cty.Number), cty.Map(cty.Number),
		cty.Tuple([]cty.Type{cty.Number, cty.String}), cty.List(cty.Object(map[string]cty.Type{"a": cty.Bool})),
	} {
		s := Setting{RootDir: root, Schema: func(_, _ string) (*tfjson.Schema, error) {
			return &tfjson.Schema{Version: 1, Block: &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"v": {AttributeType: typ}}}}, nil
		}}
		for _, value := range values {
			findings := newSchemaCheck(s).run(stateOf(t, "1", resource("aws_a.a", aws, `{"v":`+value+`}`)))
			if _, err := ctyjson.Unmarshal([]byte(value), typ); (err != nil) != (len(findings) > 0) {
				t.Errorf("%s as %s: cty says %v, and the findings are %v", value, typ.FriendlyName(), err, findings)
			} else if err != nil {
				wantFindings(t, findings, "error wrong-kind aws_a.a")
				if strings.Contains(findings[0].Explanation+findings[0].Cure, "hush") {
					t.Errorf("%v prints the value", findings[0])
				}
			}
		}
	}
}
