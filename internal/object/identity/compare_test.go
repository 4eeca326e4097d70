package identity

import (
	"fmt"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func record(t *testing.T, resourceType, alias, attributes string) *statefile.Object {
	t.Helper()
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":%q,"name":"a",
		"provider":"provider[\"registry.terraform.io/hashicorp/p\"]%s","instances":[{"attributes":{%s}}]}]}`, resourceType, alias, attributes))
	if err != nil {
		t.Fatal(err)
	}
	return state.Objects()[0]
}

func TestCompare(t *testing.T) {
	const uuid = `"id":"7c1f0a52-9d3e-4b8a-a1c4-52e0f6b7d913"`
	for _, c := range []struct {
		name, resourceType, a, b, alias string
		want                            Likeness
	}{
		{"other IDs", "p_t", `"id":"a"`, `"id":"b"`, "", Distinct},
		{"versions of one secret", "p_t", `"id":"a|1","arn":"x"`, `"id":"a|2","arn":"x"`, "", Distinct},
		{"one name in two accounts", "p_t", `"id":"admin","arn":"x"`, `"id":"admin","arn":"y"`, "", Distinct},
		{"one name in two projects", "p_t", `"id":"admin","self_link":"x"`, `"id":"admin","self_link":"y"`, "", Distinct},
		{"two passwords", "random_password", `"id":"none","result":"a"`, `"id":"none","result":"b"`, "", Distinct},
		{"no ID", "p_t", `"id":"-"`, `"id":"-"`, "", Possible},
		{"an ID that often coincides", "time_sleep", `"id":"noon"`, `"id":"noon"`, "", Possible},
		{"one key in two buckets", "p_t", `"id":"k","bucket":"a"`, `"id":"k","bucket":"b"`, "", Possible},
		{"another provider configuration", "p_t", `"id":"a"`, `"id":"a"`, ".west", Possible},
		{"an older provider stores less", "p_t", `"id":"a","region":"r"`, `"id":"a"`, "", Probable},
		{"one ARN under two aliases", "p_t", `"id":"a","arn":"x"`, `"id":"a","arn":"x"`, ".west", Certain},
		{"made again under one ARN", "p_t", `"id":"a","arn":"x","unique_id":"1"`, `"id":"a","arn":"x","unique_id":"2"`, "", Certain},
		{"a UUID", "p_t", uuid, uuid, "", Certain},
	} {
		a := record(t, c.resourceType, "", c.a)
		b := record(t, c.resourceType, c.alias, c.b)
		if Compare(a, b) != c.want || Compare(b, a) != c.want {
			t.Errorf("%s: got %d and %d, want %d", c.name, Compare(a, b), Compare(b, a), c.want)
		}
	}
}
