package naming_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/naming"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestGiven(t *testing.T) {
	hidden := func(_ statefile.Path, v any) bool { return v == "hunter2" }
	for want, values := range map[string]attr.Object{
		"cafe_prod": {"name": "other", "tags": attr.Object{"Name": "Café (prod)"}},
		"_1st":      {"name": "1st", "tags": attr.Object{"Name": "hunter2"}},
		"deploy":    {"key_name": "deploy", "tags": attr.Object{"Name": "日本"}},
		"":          {"name": "hunter2", "role_name": "web"},
	} {
		if got := naming.Given("x_key_pair", values, hidden); got != want {
			t.Errorf("%v: got %q, want %q", values, got, want)
		}
	}
}

func TestFromID(t *testing.T) {
	known := map[string]string{"subnet-0a1b2c3d": "private", "rtb-0a1b2c3d": "main"}
	for id, want := range map[string]string{
		"vpc-0a1b2c3d4e5f60718":        "vpc_0a1b2c3d4e5f60718",
		"subnet-0a1b2c3d/rtb-0a1b2c3d": "private_main",
		"https://q.test/1234/jobs":     "jobs",
		"arn:aws:sns:us-east-1:123456789012:events:5e9793d3-f2d2-40d7-9fac-d3b5625c6e21": "events",
		"5e9793d3-f2d2-40d7-9fac-d3b5625c6e21":                                           "",
		strings.Repeat("x", 99):                                                          strings.Repeat("x", 48),
	} {
		if got := naming.FromID(id, known); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestPoolNeverRepeats(t *testing.T) {
	pool := naming.NewPool(func(name string) bool { return name == "db" })
	var got []string
	for _, stem := range []string{"web_2", "web", "web", "web_3", "db", "db"} {
		got = append(got, pool.Claim(stem))
	}
	if want := []string{"web_2", "web", "web_3", "web_3_2", "db_2", "db_3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGroups(t *testing.T) {
	in := func(service string) attr.Object { return attr.Object{"arn": "arn:x:" + service + ":::a"} }
	got := naming.Groups([]naming.Member{
		{Type: "x_net", Values: in("compute")}, {Type: "x_route", Values: in("compute")}, {Type: "x_route_link"},
		{Type: "x_lb", Values: in("balancing")}, {Type: "y_pet"},
	}, 2)
	want := map[string]string{"x_net": "compute", "x_route": "compute", "x_route_link": "compute", "x_lb": "balancing", "y_pet": "y"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
