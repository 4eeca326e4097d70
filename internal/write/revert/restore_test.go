package revert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/write/revert"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// stateOf takes resources as "NAME INSTANCES", with the instances in JSON and single quotes.
func stateOf(namespace string, resources ...string) *statefile.State {
	for i, resource := range resources {
		name, instances, _ := strings.Cut(resource, " ")
		resources[i] = fmt.Sprintf(`{"mode":"managed","type":"a_b","name":%q,"provider":"provider[\"registry.terraform.io/%s/a\"]","instances":[%s]}`,
			name, namespace, strings.ReplaceAll(instances, "'", `"`))
	}
	return must(statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[` + strings.Join(resources, ",") + "]}")))
}

func TestObjects(t *testing.T) {
	const legacy = `{"version":3,"serial":1,"lineage":"l","modules":[{"path":["root"],"resources":{"a_b.x":{"type":"a_b","provider":"provider.a","primary":{"id":"1","attributes":{"id":"1"}}}}}]}`
	for name, c := range map[string]struct {
		earlier, current *statefile.State
		arg, want        string
		twins            int
	}{
		"with its deposed object, and the provider of today": {
			earlier: stateOf("old", "x {'attributes':{'id':'1'}},{'deposed':'00000001','attributes':{'id':'0'}}"),
			current: stateOf("new", "y {'attributes':{'id':'2'}}"),
			arg:     "a_b.x", want: "a_b.x=1 a_b.x/00000001=0 a_b.y=2",
		},
		"in place, and others still depend on it": {
			earlier: stateOf("new", "x {'attributes':{'id':'1'}}"),
			current: stateOf("new", "x {'attributes':{'id':'9'}}", "y {'attributes':{'id':'2'},'dependencies':['a_b.x']}"),
			arg:     "a_b.x", want: "a_b.x=1 a_b.y=2[a_b.x]",
		},
		"by its new address": {
			earlier: stateOf("new", "x {'attributes':{'id':'1','size':1}}"),
			current: stateOf("new", "y {'attributes':{'id':'1','size':2}}"),
			arg:     "a_b.y", want: "a_b.y=1",
		},
		"moved and unchanged": {
			earlier: stateOf("new", "x {'attributes':{'id':'1'}}"),
			current: stateOf("new", "y {'attributes':{'id':'1'}}"),
			arg:     "a_b.x",
		},
		"after its indexes shifted": {
			earlier: stateOf("new", "x {'index_key':0,'attributes':{'id':'1'}},{'index_key':1,'attributes':{'id':'2'}},{'index_key':2,'attributes':{'id':'3'}}"),
			current: stateOf("new", "x {'index_key':0,'attributes':{'id':'2'}},{'index_key':1,'attributes':{'id':'3'}}"),
			arg:     "a_b.x", want: "a_b.x[0]=1 a_b.x[1]=2 a_b.x[2]=3",
		},
		"with dependencies that moved or went": {
			earlier: stateOf("new", "p {'attributes':{'id':'7'}}", "q {'attributes':{'id':'8'}}", "x {'attributes':{'id':'1'},'dependencies':['a_b.p','a_b.q']}"),
			current: stateOf("new", "r {'attributes':{'id':'7'}}"),
			arg:     "a_b.x", want: "a_b.r=7 a_b.x=1[a_b.r]",
		},
		"beside its ID in another region": {
			earlier: stateOf("new", "x {'attributes':{'id':'1','region':'a'}}"),
			current: stateOf("new", "y {'attributes':{'id':'1','region':'b'}}"),
			arg:     "a_b.x", want: "a_b.x=1 a_b.y=1", twins: 1,
		},
		"from Terraform 0.11": {
			earlier: must(statefile.Parse([]byte(legacy))),
			current: stateOf("new", "y {'attributes':{'id':'2'}}"),
			arg:     "a_b.x", want: "a_b.x=1 a_b.y=2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			restored := must(revert.Objects(c.earlier, c.current, []string{c.arg}))
			var got []string
			if restored.State != nil {
				for _, o := range restored.State.Objects() {
					got = append(got, describe(o))
					if !strings.Contains(o.Provider(), "/new/") {
						t.Errorf("%s has %s", o.Ref(), o.Provider())
					}
				}
			}
			if strings.Join(got, " ") != c.want || len(restored.Twins) != c.twins {
				t.Errorf("got %q and %q, want %q", got, restored.Twins, c.want)
			}
		})
	}
}

func describe(o *statefile.Object) string {
	text := o.Addr().String()
	if key := o.Ref().Deposed; key != "" {
		text += "/" + key
	}
	text += "=" + o.ID()
	if dependencies := o.Dependencies(); len(dependencies) > 0 {
		text += fmt.Sprint(dependencies)
	}
	return text
}
