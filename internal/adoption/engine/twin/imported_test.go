package twin

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestAMadeUpIDKeepsItsFormItsParentAndItsHost(t *testing.T) {
	for id, want := range map[string]string{
		"default/web-1":                   "default/hda-1",
		"kv/":                             "pg/",
		"vpc-0a1b2c3d@eu-west-1":          "vpc-0a1b7b8c@eu-west-1",
		"Z12_www.acme.example_A":          "Z12_www.acme.exaruqd_A",
		"https://sqs.example.com/12/jobs": "https://sqs.example.com/12/otax",
		"my-web-app-1":                    "my-web-fuu-1",
		"https://vault.example.com/":      "",
		"us-east-1":                       "",
		"":                                "",
	} {
		if got := ID(id); got != want {
			t.Errorf("ID(%q) = %q, want %q", id, got, want)
		}
	}
	identity := Identity(attr.Object{"name": "web", "namespace": "shop", "region": "eu"})
	if !attr.Equal(identity, attr.Object{"name": "hda", "namespace": "shop", "region": "eu"}) {
		t.Errorf("got %v", identity)
	}
}

func TestOnlyWhatWasReadShowsExistence(t *testing.T) {
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{
		"name":   {Kind: schema.String, Required: true},
		"policy": {Kind: schema.String, Required: true},
		"mode":   {Kind: schema.String, Optional: true},
		"path":   {Kind: schema.String, Computed: true},
		"hash":   {Kind: schema.String, Computed: true},
	}}
	imported := func(asked, name, policy, hash string) Reading {
		return Reading{node, asked, attr.Object{"id": name, "name": name, "policy": policy, "mode": "default", "path": "acl/" + name, "hash": hash}}
	}
	madeUp := imported("wdfq", "wdfq", "", "01")
	if imported("typo", "typo", "", "02").HasMoreThan(madeUp, true) {
		t.Error("a default, or a value made from the ID, passed for one that was read")
	}
	if !imported("real", "real", "allow all", "03").HasMoreThan(madeUp, true) {
		t.Error("a policy that was read showed nothing")
	}

	onlyObject := imported("wdfq", "real", "allow all", "03")
	if !imported("real", "real", "allow all", "03").HasMoreThan(onlyObject, true) {
		t.Error("the only object was doubted under its own name")
	}
	if imported("typo", "real", "allow all", "03").HasMoreThan(onlyObject, true) {
		t.Error("the only object passed under a wrong name")
	}
}
