package tfconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMissingReadsBlocksAsTerraformDoes(t *testing.T) {
	t.Parallel()
	moved := Block{Type: "moved", Attrs: []Attr{{Name: "from", Value: Expr(`t.a["é$${x}"]`)}, {Name: "to", Value: Expr("t.b[0]")}}}
	removed := Block{Type: "removed", Attrs: []Attr{{Name: "from", Value: Expr("t.c")}}, Blocks: []Block{{Type: "lifecycle", Attrs: []Attr{{Name: "destroy", Value: false}}}}}
	both := string(Render(moved, removed))
	for _, c := range []struct{ file, text, want string }{
		{"a.tf", both, "[] <nil>"},
		{"a.tf", "/*\n" + both + "*/", "[moved removed]"},
		{"a.tf", "locals {\n x = <<EOF\n" + both + "EOF\n}", "[moved removed]"},
		{"a.tofu", both, "[moved removed]"},
		{"a.tf", "moved {\r\nto=t.b.0 # why\r\nfrom=t.a[\"\\u00e9$${x}\"]\r\n}", "[removed]"},
		{"a.tf.json", `{"removed": {"from": "t.c", "lifecycle": {"destroy": false}}}`, "[moved]"},
		{"a.tf", "moved {\n from = t.c\n to = t.b[0]\n}", "[moved removed]"},
		{"a.tf", both + "removed { from = t.c }", "a.tf line 13 has a removed block for t.c"},
		{"a.tf", strings.Replace(both, "false", "true", 1), "without destroy = false"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, c.file), []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		config, err := Load(dir, false)
		if err != nil {
			t.Fatal(err)
		}
		missing, err := config.Missing([]Block{moved, removed})
		var types []string
		for _, block := range missing {
			types = append(types, block.Type)
		}
		if got := fmt.Sprint(types, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}
