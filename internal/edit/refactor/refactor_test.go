package refactor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type files = map[string]string

func writeAll(t *testing.T, contents files) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// relocations reads words in pairs.
func relocations(t *testing.T, words string) (all []tfconfig.Relocation) {
	t.Helper()
	var addrs []statefile.Addr
	for word := range strings.FieldsSeq(words) {
		addr, err := statefile.ParseAddr(word)
		if err != nil {
			t.Fatal(err)
		}
		addrs = append(addrs, addr)
	}
	for i := 0; i < len(addrs); i += 2 {
		all = append(all, tfconfig.Relocation{From: addrs[i], To: addrs[i+1]})
	}
	return all
}

func byName(dir string, edits []File) files {
	contents := files{}
	for _, edit := range edits {
		name, _ := filepath.Rel(dir, edit.Path)
		contents[filepath.ToSlash(name)] = string(edit.After)
	}
	return contents
}

func TestFollow(t *testing.T) {
	const call = "module \"m\" {\n  source    = \"./m\"\n  providers = { t = t.west }\n}\n"
	for _, c := range []struct {
		name, moves   string
		before, after files
	}{
		{
			"a swap", "t.a t.b t.b t.a",
			files{"a.tf": `resource "t" "a" { x = t.b.id }` + "\n" + `resource t b {}`},
			files{"a.tf": `resource "t" "b" { x = t.a.id }` + "\n" + `resource t "a" {}`},
		},
		{
			"a data source, and not its namesakes", "data.t.a data.t.b",
			files{"a.tf": "data \"t\" \"a\" {}\nresource \"t\" \"a\" {\n  x = [data.t.a.id, t.a.id, \"data.t.a\"]\n  lifecycle { ignore_changes = [data.t.a] }\n}\n"},
			files{"a.tf": "data \"t\" \"b\" {}\nresource \"t\" \"a\" {\n  x = [data.t.b.id, t.a.id, \"data.t.a\"]\n  lifecycle { ignore_changes = [data.t.a] }\n}\n"},
		},
		{
			"imports, tests and OpenTofu's own files", "t.a t.b",
			files{"a.tf": `resource "t" "a" {}`, "a.tofu": `resource "t" "a" {}`, "i.tf": `import { to = t.a[each.key] }`, "tests/x.tftest.hcl": `run "r" { x = t.a.id }`},
			files{"a.tf": `resource "t" "b" {}`, "a.tofu": `resource "t" "b" {}`, "i.tf": `import { to = t.b[each.key] }`, "tests/x.tftest.hcl": `run "r" { x = t.b.id }`},
		},
		{
			"a move that is taken back", "t.b t.a",
			files{"a.tf": `resource "t" "b" {}`, "moved.tf": "moved {\n  from = t.a\n  to   = t.b\n}\n"},
			files{"a.tf": `resource "t" "a" {}`, "moved.tf": ""},
		},
		{
			"an import into a module with keys", `module.m["x"].t.a module.m["x"].t.b`,
			files{"a.tf": "module \"m\" { source = \"./m\" }\nimport { to = module.m[\"x\"].t.a }", "m/a.tf": `resource "t" "a" {}`},
			files{"a.tf": "module \"m\" { source = \"./m\" }\nimport { to = module.m[\"x\"].t.b }", "m/a.tf": `resource "t" "b" {}`},
		},
		{
			"a byte order mark stays behind", "t.a module.m.t.a",
			files{"a.tf": "\ufeffresource \"t\" \"a\" { provider = t.west }\n" + call, "m/b.tf": ""},
			files{"a.tf": "\ufeff" + call, "m/a.tf": "resource \"t\" \"a\" { provider = t }\n"},
		},
		{
			"the order around the module", "module.m.t.a t.a",
			files{"a.tf": "module \"m\" {\n  source = \"./m\"\n  depends_on = [t.first]\n}\nresource \"t\" \"last\" { depends_on = [module.m] }", "m/b.tf": `resource "t" "a" {}`},
			files{
				"a.tf": "module \"m\" {\n  source = \"./m\"\n  depends_on = [t.first]\n}\nresource \"t\" \"last\" { depends_on = [module.m, t.a] }",
				"b.tf": "resource \"t\" \"a\" {\n  depends_on = [t.first]\n}\n", "m/b.tf": "",
			},
		},
		{
			"the provider that the module was given", "module.m.t.a t.a",
			files{"a.tf": call, "m/a.tf": `resource "t" "a" { x = file("${path.module}/x") }`},
			files{"a.tf": call + "\nresource \"t\" \"a\" {\n  x = file(\"${path.module}/m/x\")\n\n  provider = t.west\n}\n", "m/a.tf": ""},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := writeAll(t, c.before)
			config, err := tfconfig.Load(dir, false)
			if err != nil {
				t.Fatal(err)
			}
			result, err := Follow(config, relocations(t, c.moves), false)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.after, byName(dir, result.Files)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAModuleCallDoesNotChangeItsProviders(t *testing.T) {
	dir := writeAll(t, files{"a.tf": "module \"m\" {\n  source = \"./m\"\n  providers = { t = t.west }\n}", "m/a.tf": `module "n" { source = "../n" }`, "n/a.tf": ""})
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Follow(config, relocations(t, "module.m.module.n module.n"), false)
	if err == nil || !strings.Contains(err.Error(), "would inherit other providers") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyWhatIsReadCrosses(t *testing.T) {
	const read = "data.terraform_remote_state.to.outputs."
	for _, c := range []struct{ repeat, before, after, output string }{
		{"", "t.a.meta[0].name", read + "t_a_meta_name", "t.a.meta[0].name"},
		{"", "try(t.a.meta[0].name, 1)", "try(" + read + "t_a_meta[0].name, 1)", "t.a.meta"},
		{"count = 1", "var.on ? t.a[0].id : null", "var.on ? " + read + "t_a_id[0] : null", "t.a[*].id"},
		{"count = 1", "t.a.*.id", read + "t_a_id", "t.a[*].id"},
		{"count = 1", "t.a[*].tags.x", read + "t_a_tags[*].x", "t.a[*].tags"},
		{"count = 1", "[for a in t.a : a.id if a.on]", "[for a in " + read + "t_a : a.id if a.on]", "[for item in t.a : { id = item.id, on = item.on }]"},
		{"for_each = {}", "values(t.a)[*].id", "values(" + read + "t_a)[*].id", "{ for key, item in t.a : key => { id = item.id } }"},
		{"for_each = {}", "[for a in t.a : a]", "[for a in " + read + "t_a : a]", "t.a"},
	} {
		dir := writeAll(t, files{"from/a.tf": `resource "t" "a" { ` + c.repeat + " }", "from/b.tf": `resource "t" "b" { x = ` + c.before + " }"})
		result, err := Split(SplitRequest{
			Source: Root{Dir: filepath.Join(dir, "from")}, Destination: Root{Dir: filepath.Join(dir, "to")}, Relocations: relocations(t, "t.a t.a"),
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := byName(dir, result.Source)["from/b.tf"]; got != `resource "t" "b" { x = `+c.after+" }" {
			t.Errorf("%s became %s", c.before, got)
		}
		if got := byName(dir, result.Destination)["to/outputs.tf"]; !strings.Contains(got, "value = "+c.output+"\n") {
			t.Errorf("%s is given by %s", c.before, got)
		}
	}
}
