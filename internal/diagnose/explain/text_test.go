package explain

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

func TestLongValuesAreCutToWhereTheyDiffer(t *testing.T) {
	t.Parallel()
	same := strings.Repeat("é", 100)
	got := cells(Attribute{Configuration: attr.Encode(same + "new" + same), State: attr.Encode(same + "old" + same)})
	if !strings.Contains(got[0], "new") || !strings.Contains(got[1], "old") || got[2] != "-" || len([]rune(got[0])) > cellWidth {
		t.Errorf("the cells are %q", got)
	}
}

func TestTextIsInertOnATerminal(t *testing.T) {
	t.Parallel()
	const text = "a\x1b[2J"
	report := Report{Objects: []Explanation{{
		Address: text, Noise: []string{text}, Reasons: []Reason{{Text: text}},
		Attributes: []Attribute{{Path: text, Real: attr.Encode(text)}},
	}}}
	var out strings.Builder
	if err := report.Write(&out, termtext.Style{}); err != nil || strings.Contains(out.String(), "\x1b") || strings.Count(out.String(), "[2J") != 5 {
		t.Errorf("%v: %q", err, out.String())
	}
}
