package repository

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkout writes a repository. A content that begins with "-> " makes a link.
func checkout(t *testing.T, files map[string]string) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	files[".git/HEAD"] = ""
	files["modules/app/main.tf"] = ""
	for name, content := range files {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = os.Symlink(target, path)
		} else {
			err = os.WriteFile(path, []byte(strings.ReplaceAll(content, "TOP", top)), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return top
}

// With no Terragrunt to ask, each unit that may share the module is named with an error.
func TestWhatMayShareAModule(t *testing.T) {
	t.Setenv("PATH", "")
	source := func(address string) string { return `terraform { source = "` + address + `" }` }
	call := func(address string) string { return `module "m" { source = "` + address + `" }` }
	stack := "unit \"one\" {\n source = \"../catalog/t\"\n path = \"one\"\n}\n"
	other := source("../modules//db")
	type files = map[string]string
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"another module":          {files{"u/terragrunt.hcl": other, "r/main.tf": call("../modules/db")}, ""},
		"a folder of that name":   {files{"u/terragrunt.hcl": source("../others//app")}, ""},
		"a source":                {files{"u/terragrunt.hcl": source("file::${get_repo_root()}/modules//app")}, "u"},
		"a computed source":       {files{"u/terragrunt.hcl": source("../modules//${local.name}")}, "u"},
		"JSON":                    {files{"u/terragrunt.hcl.json": "{}"}, "u"},
		"a unit's own call":       {files{"u/terragrunt.hcl": other, "u/extra.tf": call("../app")}, "u"},
		"a generated call":        {files{"u/terragrunt.hcl": other + "\n# common.hcl", "common.hcl": "# m.tftpl", "m.tftpl": call("x"), "v/terragrunt.hcl": other}, "u"},
		"a linked folder":         {files{"u/terragrunt.hcl": source("../alias//app"), "alias": "-> modules"}, "u"},
		"a linked file":           {files{"r/main.tf": "-> ../modules/app/main.tf"}, "r"},
		"a caller and its caller": {files{"r/main.tf": call("../s"), "s/main.tf": call("TOP/modules/app")}, "r s"},
		"a stack":                 {files{"s/terragrunt.stack.hcl": stack, "catalog/t/terragrunt.hcl": source("../../modules//${values.name}")}, "s"},
		"a stack of others":       {files{"s/terragrunt.stack.hcl": stack, "catalog/t/terragrunt.hcl": other}, ""},
		"a stack that has grown": {files{
			"s/terragrunt.stack.hcl": stack, "s/.terragrunt-stack/old/terragrunt.hcl": other, "catalog/t/terragrunt.hcl": source("../../modules//app"),
		}, "s"},
	} {
		top := checkout(t, c.files)
		module := filepath.Join(top, "modules", "app")
		sharers, err := Sharers(t.Context(), Home{Dir: module}, []string{filepath.Join(module, "main.tf")})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, sharer := range sharers {
			got = append(got, filepath.Base(sharer.Dir))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
