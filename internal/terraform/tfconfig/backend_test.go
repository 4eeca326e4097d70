package tfconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSetBackend(t *testing.T) {
	t.Parallel()
	pg := Block{Type: "backend", Labels: []string{"pg"}, Attrs: []Attr{{Name: "schema_name", Value: "s"}}}
	const cloud = "terraform {\n    # why\n    cloud {\n        workspaces { name = \"w\" }\n    }\n    required_version=\"1\"\n}\n"
	for name, c := range map[string]struct {
		files map[string]string
		block Block
		want  string // the file and its content, or an error's start
	}{
		"replaced": {map[string]string{"a.tf": cloud}, pg,
			"a.tf terraform {\n    # why\n    backend \"pg\" {\n        schema_name = \"s\"\n    }\n    required_version=\"1\"\n}\n"},
		"removed":  {map[string]string{"a.tf": cloud}, Block{}, "a.tf terraform {\n    # why\n    required_version=\"1\"\n}\n"},
		"appended": {map[string]string{"backend.tf": "# x"}, pg, "backend.tf # x\n\nterraform {\n  backend \"pg\" {\n    schema_name = \"s\"\n  }\n}\n"},
		"twice":    {map[string]string{"a.tf": cloud, "override.tf": cloud}, pg, "a backend is configured more than once (a.tf:3, override.tf:3)"},
		"in JSON":  {map[string]string{"a.tf.json": `{"terraform":{"backend":{"s3":{}}}}`}, pg, "a.tf.json configures the backend in JSON"},
		"broken":   {map[string]string{"a.tf": "terraform {"}, pg, "a.tf does not parse"},
	} {
		dir := t.TempDir()
		for file, content := range c.files {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		edit, err := SetBackend(dir, c.block)
		if got := filepath.Base(edit.Path) + " " + string(edit.After); err == nil && got != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
	}
}
