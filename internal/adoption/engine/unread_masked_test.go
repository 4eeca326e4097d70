package engine

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestAMaskIsToldFromAValue(t *testing.T) {
	t.Parallel()
	o := &object{}
	o.secrets.schema = &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{
		"hidden": {Kind: schema.String, Sensitive: true},
		"plain":  {Kind: schema.String},
	}}
	for _, c := range []struct {
		argument, text string
		want           bool
	}{
		{"hidden", "xxxxx", true},
		{"hidden", "********", true},
		{"hidden", "<redacted>", true},
		{"hidden", "xxxxx1", false},
		{"plain", "xxxxx", false},
		{"plain", "postgresql://u:xxxxx@db:5432/shop", true},
		{"plain", "redis://:%2A%2A%2A@cache", true},
		{"plain", "u:*****@tcp(db:3306)/", true},
		{"plain", "Server=db;Password=****;User Id=u", true},
		{"plain", "postgresql://{{username}}:{{password}}@db/shop", false},
		{"plain", "postgresql://xxxxx:real@db/shop", false},
		{"plain", "Connect like this:\npostgresql://u:xxxxx@db/shop", false},
	} {
		if got := o.isMask(attr.Top(c.argument), c.text); got != c.want {
			t.Errorf("%s = %q: got %t", c.argument, c.text, got)
		}
	}
}
