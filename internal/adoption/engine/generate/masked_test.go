package generate

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestAMaskIsNotTakenForAValue(t *testing.T) {
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{
		"parameters": {Kind: schema.Map, Optional: true, Elem: &schema.Node{Kind: schema.String, Optional: true}},
	}}
	d := New(node, attr.Object{"parameters": attr.Object{"Hidden": "****", "Glob": "**", "Size": "3"}})
	placeholders, ignored := d.Placeholders(), d.Ignored()
	if len(placeholders) != 1 || attr.LastName(placeholders[0]) != "Hidden" || len(ignored) != 1 || attr.LastName(ignored[0].Path) != "Hidden" {
		t.Errorf("placeholders %v, ignored %v", placeholders, ignored)
	}
}

func TestADigestIsNotTakenForAValue(t *testing.T) {
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{
		"script": {Kind: schema.String, Optional: true},
		"etag":   {Kind: schema.String, Optional: true, Computed: true},
	}}
	stored, script := strings.Repeat("a1", 20), attr.Top("script")
	d := New(node, attr.Object{"script": stored, "etag": stored})
	if d.args["etag"] != nil {
		t.Error("the block pins a checksum of content that it lacks")
	}
	if d.MarkDigest(schema.Difference{Path: script, Before: stored, After: "other"}) {
		t.Error("a plan with no digest passed for hashing")
	}
	if !d.MarkDigest(schema.Difference{Path: script, Before: stored, After: strings.Repeat("b2", 20)}) || len(d.Placeholders()) != 1 {
		t.Errorf("placeholders %v", d.Placeholders())
	}
}

func TestABlockOutlivesItsWithheldSecret(t *testing.T) {
	login := &schema.Node{Kind: schema.Object, Block: true, Optional: true, Fields: map[string]*schema.Node{
		"header": {Kind: schema.String, Required: true},
		"value":  {Kind: schema.String, Required: true, Sensitive: true},
	}}
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{"login": login}}
	d := New(node, attr.Object{"login": attr.Object{"header": "x-key", "value": ""}})
	at := attr.Top("login")
	if !d.withdraw(attr.Member(at, "value"), "expected length to be in the range (1 - 512)") || attr.Get(d.args, attr.Member(at, "header")) != "x-key" || !d.standsIn(attr.Member(at, "value")) {
		t.Errorf("the block is %v", d.args)
	}
}
