package generate

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
)

func TestAMaskIsNotTakenForAValue(t *testing.T) {
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{
		"parameters": {Kind: schema.Map, Optional: true, Elem: &schema.Node{Kind: schema.String, Optional: true}},
	}}
	d := New(node, value.Object{"parameters": value.Object{"Hidden": "****", "Glob": "**", "Size": "3"}})
	placeholders, ignored := d.Placeholders(), d.Ignored()
	if len(placeholders) != 1 || placeholders[0].Name() != "Hidden" || len(ignored) != 1 || ignored[0].Path.Name() != "Hidden" {
		t.Errorf("placeholders %v, ignored %v", placeholders, ignored)
	}
}
