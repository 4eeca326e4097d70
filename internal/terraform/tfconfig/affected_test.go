package tfconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// In each configuration t.edited is edited, t.read must be read, and t.spared need not be.
func TestWhatAnEditAffects(t *testing.T) {
	t.Parallel()
	const child = "variable \"in\" {}\noutput \"out\" { value = var.in }\noutput \"other\" { value = 1 }\n"
	for name, c := range map[string]struct{ read, more string }{
		"a dependant":              {"a = t.edited.id", ""},
		"by count":                 {"count = t.edited.n", ""},
		"by depends_on":            {"depends_on = [t.edited]", ""},
		"by a lifecycle rule":      {"lifecycle { replace_triggered_by = [t.edited.id] }", ""},
		"in a dynamic block":       {"dynamic \"b\" {\nfor_each = t.edited.list\ncontent {}\n}", ""},
		"through a data source":    {"a = data.d.x.id", `data "d" "x" { a = t.edited.id }`},
		"through a module":         {"a = module.m[0].out", "module \"m\" {\nsource = \"./m\"\ncount = 1\nin = t.edited.id\n}"},
		"through a whole module":   {"a = module.m", "module \"m\" {\nsource = \"./m\"\nin = t.edited.id\n}"},
		"through a module's count": {"a = module.m[0].other", "module \"m\" {\nsource = \"./m\"\ncount = t.edited.n\n}"},
		"by an output in brackets": {`a = module.m["out"].id`, "module \"m\" {\nsource = \"./m\"\nin = t.edited\n}"},
		"by a key after a dot":     {"a = module.m.other.out", "module \"m\" {\nsource = \"./m\"\nfor_each = var.keys\nin = t.edited.id\n}"},
		"beside it in an output":   {"", `output "o" { value = t.edited.id == t.read.id }`},
		"beside it in a check":     {"", "check \"c\" {\nassert { condition = t.edited.id == t.read.id }\n}"},
		"beside it in a dependant": {"", "locals { l = t.read.id }\nresource \"t\" \"x\" { a = [t.edited.id, local.l] }"},
		"in a provider's settings": {"", `provider "t" { token = t.read.id }`},
		"in the ID of an import":   {"", "import {\nto = t.x\nid = t.read.id\n}\nresource \"t\" \"x\" {}"},
	} {
		dir := t.TempDir()
		main := strings.Join([]string{`resource "t" "edited" {}`, `resource "t" "spared" { a = t.read.none }`, `resource "t" "read" {`, c.read, "}", c.more, ""}, "\n")
		if c.read != "" {
			main = strings.Replace(main, "a = t.read.none", "", 1)
		}
		for path, text := range map[string]string{"main.tf": main, "m/main.tf": child} {
			_ = os.Mkdir(filepath.Join(dir, "m"), 0o700)
			if err := os.WriteFile(filepath.Join(dir, path), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		config, err := Load(dir, false)
		if err != nil {
			t.Fatal(name, err)
		}
		dependencies, err := config.Dependencies()
		if err != nil {
			t.Fatal(name, err)
		}
		block := func(name string) statefile.Addr {
			return statefile.Addr{Mode: statefile.Managed, Type: "t", Name: name}
		}
		unaffected := dependencies.Unaffected([]statefile.Addr{block("edited")})
		if unaffected[block("edited")] || unaffected[block("read")] || !unaffected[block("spared")] {
			t.Errorf("%s: unaffected are %v", name, unaffected)
		}
	}
}
