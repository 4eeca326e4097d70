package identity_test

import (
	"fmt"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestMarkTellsAnObjectFromItsReplacement(t *testing.T) {
	mark := func(resourceType, attributes string) string {
		state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","resources":[
			{"mode":"managed","type":%q,"name":"a","provider":"provider.p","instances":[{"attributes":%s}]}]}`, resourceType, attributes))
		if err != nil {
			t.Fatal(err)
		}
		return identity.Mark(state.Objects()[0])
	}
	for _, c := range []struct {
		resourceType, a, b string
		same               bool
	}{
		{"random_password", `{"id":"none","result":"a"}`, `{"id":"none","result":"b"}`, false},
		{"random_password", `{"id":"none","result":"<"}`, `{"id":"none","result":"\u003c","numeric":true}`, true},
		{"random_shuffle", `{"id":"-","result":["a","b"]}`, `{"id":"-","result":["b","a"]}`, false},
		{"random_bytes", `{"base64":"YQ=="}`, `{"base64":"Yg=="}`, false},
		{"job", `{"id":"1","result":"a"}`, `{"id":"1","result":"b"}`, true},
		{"job", `{"result":"a"}`, `{"id":"none","result":"b"}`, true},
	} {
		if same := mark(c.resourceType, c.a) == mark(c.resourceType, c.b); same != c.same {
			t.Errorf("%+v", c)
		}
	}
}
