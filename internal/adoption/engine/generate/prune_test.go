package generate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/generate"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func bodyText(d *generate.Draft) string {
	asIs := func(statefile.Path, any) (tfconfig.Expr, bool) { return "", false }
	return strings.Join(strings.Fields(string(tfconfig.Render(d.BlockWith(asIs, func(statefile.Path, any) bool { return true })))), " ")
}

func TestDropsOnlyWhatRepeatsADefault(t *testing.T) {
	text := &schema.Node{Kind: schema.String, Optional: true}
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{
		"name": text, "path": text, "note": text, "ttl": {Kind: schema.Number, Optional: true},
	}}
	d := generate.New(node, attr.Object{"name": "n", "path": "/", "note": "two words", "ttl": json.Number("60")})
	paths := d.PossibleDefaults()
	if got := fmt.Sprint(paths); got != "[path ttl]" {
		t.Fatalf("possible defaults: %s", got)
	}
	d.DropDefault(paths[0], "/")
	d.DropDefault(paths[1], json.Number("30"))
	if got := bodyText(d); got != `name = "n" note = "two words" ttl = 60` {
		t.Errorf("got %s", got)
	}
	if !d.Match(paths[0]) || !strings.Contains(bodyText(d), `path = "/"`) {
		t.Errorf("a difference did not put it back: %s", bodyText(d))
	}
}

func TestListsBecomeBlocksOnlyWhereTerraformTakesThem(t *testing.T) {
	text := &schema.Node{Kind: schema.String, Optional: true}
	route := &schema.Node{Kind: schema.Object, Plain: true, Optional: true, Fields: map[string]*schema.Node{"to": text, "via": text}}
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{"route": {Kind: schema.Set, Optional: true, Elem: route}}}
	object := attr.Object{"route": []any{attr.Object{"to": "a", "via": ""}}}
	if got := bodyText(generate.New(node, object)); got != `route { to = "a" }` {
		t.Errorf("got %s", got)
	}
	node.Fields["nested"] = &schema.Node{Kind: schema.Object, Optional: true}
	if got := bodyText(generate.New(node, object)); got != `route = [ { to = "a" via = null }, ]` {
		t.Errorf("beside a nested attribute, got %s", got)
	}
}
