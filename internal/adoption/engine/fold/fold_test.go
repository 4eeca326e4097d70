package fold

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

func TestJoinPutsOnlyWhatDiffersInTheMap(t *testing.T) {
	t.Parallel()
	rule := func(port string) tfconfig.Block {
		return tfconfig.Block{Type: "rule", Attrs: []tfconfig.Attr{{Name: "port", Value: port}}}
	}
	joined := Join(tfconfig.Block{Type: "resource", Labels: []string{"t", "n"}}, []Instance{
		{"a", tfconfig.Block{
			Attrs:  []tfconfig.Attr{{Name: "name", Value: "a"}, {Name: "tags", Value: map[string]any{"Team": "x", "Size": "s"}}},
			Blocks: []tfconfig.Block{rule("80")},
		}},
		{"b", tfconfig.Block{
			Attrs: []tfconfig.Attr{{Name: "name", Value: "b"}, {Name: "tags", Value: map[string]any{"Team": "x", "Size": "l"}}, {Name: "note", Value: "b's"}},
		}},
	})
	const want = `resource "t" "n" {
  for_each = {
    a = {
      note = null
      rule = [
        {
          port = "80"
        },
      ]
      tags_size = "s"
    }
    b = {
      note      = "b's"
      rule      = []
      tags_size = "l"
    }
  }

  name = each.key
  tags = {
    Size = each.value.tags_size
    Team = "x"
  }
  note = each.value.note

  dynamic "rule" {
    for_each = each.value.rule

    content {
      port = rule.value.port
    }
  }
}
`
	if diff := cmp.Diff(want, string(tfconfig.Render(joined))); diff != "" {
		t.Error(diff)
	}
}
