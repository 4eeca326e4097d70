package engine

import (
	"fmt"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestAWriteOnlyArgumentIsSeenInADynamicBlockBesideAStaticOne(t *testing.T) {
	user := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{
		"password_wo": {Kind: schema.String, WriteOnly: true}, "password_wo_version": {Kind: schema.Number},
	}}
	planned := attr.Decoded([]byte(`[{"password_wo_version": null}, {"password_wo_version": 1}]`))
	paths := writeOnlyIn(&schema.Node{Kind: schema.List, Elem: user}, attr.Top("user"), planned, []body{{}})
	if got := fmt.Sprint(paths); got != "[user[1].password_wo]" {
		t.Error(got)
	}
}
