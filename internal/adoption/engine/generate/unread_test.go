package generate

import (
	"slices"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestNamesContentThatWasNotRead(t *testing.T) {
	text := &schema.Node{Kind: schema.String, Optional: true}
	node := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{"content": text, "content_base64": text, "content_type": text}}
	if got := UnreadContent(node, attr.Object{"content_type": "text/plain"}); !slices.Equal(got, []string{"content", "content_base64"}) {
		t.Errorf("with no content, got %q", got)
	}
	if got := UnreadContent(node, attr.Object{"content_base64": "aGk="}); got != nil {
		t.Errorf("with content, got %q", got)
	}
}
