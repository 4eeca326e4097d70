package selector

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const filtered = `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"p_t","name":"x","provider":"provider.p","instances":[
{"index_key":0,"attributes":{"id":"web","arn":"arn:p:logs:a\/b:*","port":22,"on":true,"note":null,"tags":{"Team":"web","a=b":"c","k8s.io/role":"node"},
	"rule":[{"port":80,"cidrs":["10.0.0.0/8"]},{"port":443,"cidrs":["0.0.0.0/0","::/0"]}],"input":{"value":"typed","type":"string"}}},
{"index_key":1,"attributes":{"id":"\u0064b","self_link":"https://p/db","port":5432,"note":"null?","tags":{"Team":"data"},"rule":[]},
	"identity":{"region":"north","name":"main-db"}},
{"index_key":2,"attributes":{"id":"c=d"},"identity":{"kind":"Secret","name":"db","namespace":"shop"}},
{"index_key":3,"attributes_flat":{"id":"old","rule.#":"1","rule.123456.port":"443","tags.%":"1","tags.Team":"web"}}]}]}`

func TestFiltersByNameAndByValue(t *testing.T) {
	state, err := statefile.Parse([]byte(filtered))
	if err != nil {
		t.Fatal(err)
	}
	ids := func(names ...string) Filter { return Filter{IDs: names} }
	where := func(conditions ...string) Filter { return Filter{Where: conditions} }
	for _, c := range []struct {
		filter Filter
		want   string
	}{
		{ids("web", "db"), "01"},
		{ids("we"), ""},
		{ids("arn:p:logs:a/b"), "0"},
		{ids("arn:p:logs:a/b:*"), "0"},
		{ids("https://p/db"), "1"},
		{ids("main-db"), "1"},
		{ids("north"), ""},
		{ids("Secret"), ""},
		{ids("namespace=shop,name=db"), "2"},
		{ids("namespace=shop,name=web"), ""},
		{ids("c=d"), "2"},
		{where("tags.Team=web"), "03"},
		{where("tags.Team = web"), "03"},
		{where("tags.Team=web", "tags.Team=data"), "013"},
		{where("tags.Team=*", "port=22"), "0"},
		{where(`tags["a=b"]=c`), "0"},
		{where("tags.k8s.io/role=node"), "0"},
		{where("on=true"), "0"},
		{where("note=null"), "0"},
		{where("note=*"), "1"},
		{where("input=typed"), "0"},
		{where("rule.port=443"), "03"},
		{where("rule[*].cidrs=0.0.0.0/0"), "0"},
		{where("rule[0].port=443"), "3"},
		{where("rule.2.port=443"), ""},
		{where("absent=*"), ""},
	} {
		if err := c.filter.Validate(); err != nil {
			t.Errorf("%v: %v", c.filter, err)
		}
		got := ""
		for _, o := range c.filter.Apply(state.Objects()) {
			got += strings.Trim(o.Addr().Key.String(), "[]")
		}
		if got != c.want {
			t.Errorf("%v keeps %q, want %q", c.filter, got, c.want)
		}
	}
}

func TestAConditionThatCannotBeReadIsRefusedWithoutItsValue(t *testing.T) {
	for _, text := range []string{"port", "=hunter2", "port!=hunter2", "port==hunter2", "port>=hunter2", "tags[=hunter2"} {
		err := Filter{Where: []string{text}}.Validate()
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}
