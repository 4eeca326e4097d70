package engine

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestSecretsAreSharedAcrossTheBatch(t *testing.T) {
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{
		"id":    {Kind: schema.String, Computed: true},
		"value": {Kind: schema.String, Optional: true, Sensitive: true},
	}}
	b := &batch{}
	for _, text := range []string{"", "hunter2-real", "production", "us-east-1", "net-0a1b2c3d"} {
		o := &object{schema: node, secrets: secrets{schema: node}}
		values := attr.Object{"value": text}
		if text == "" {
			values["id"] = "net-0a1b2c3d"
		}
		o.take(entry.New("", 0, values))
		b.objects = append(b.objects, o)
	}
	b.shareSecrets()
	for text, want := range map[string]bool{"login hunter2-real": true, "production": false, "us-east-1": false, "net-0a1b2c3d": false} {
		if got := b.objects[0].secrets.holds(attr.Top("script"), text); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}

func TestAValueIsSecretByTheNameBesideIt(t *testing.T) {
	var s secrets
	s.learn(attr.Object{"variable": []any{
		attr.Object{"name": "DB_PASSWORD", "value": "hunter2"},
		attr.Object{"name": "STAGE", "value": "orders"},
	}})
	at := attr.Member(attr.Element(attr.Top("variable"), 0), "value")
	if !s.holds(at, "hunter2") || s.holds(at, "orders") {
		t.Errorf("the secrets are %v", s.texts)
	}
}

func TestAnARNIsNoSecretByNameAlone(t *testing.T) {
	var s secrets
	at := attr.Top("encryption_key")
	if s.holds(at, "arn:aws:kms:us-east-1:123456789012:key/1") || !s.holds(at, "hunter2") {
		t.Error("only the key itself is a secret")
	}
}
