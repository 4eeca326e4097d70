package tfrun

import (
	"path/filepath"
	"testing"
)

func TestBinaryChoice(t *testing.T) {
	p := newProject(t, "tofu", files{"main.tf": `resource "null_resource" "a" {}`})
	t.Setenv("PATH", filepath.Dir(p.Tool))
	t.Setenv("TFSURGEON_TERRAFORM", "")
	chosen := func(flag string) string {
		b, err := New(Root{Dir: p.Dir, Binary: flag}).Binary(t.Context())
		must(t, err)
		return b.String()
	}
	equal(t, "Terraform 1.15.5", chosen(""))
	p.Init()
	equal(t, "OpenTofu 1.11.5", chosen(""))
	t.Setenv("TFSURGEON_TERRAFORM", "terraform-1.5.7")
	equal(t, "Terraform 1.5.7", chosen(""))
	equal(t, "Terraform 0.11.14", chosen("terraform-0.11.14"))

	t.Setenv("TFSURGEON_TERRAFORM", "")
	t.Setenv("PATH", t.TempDir())
	_, err := New(Root{Dir: p.Dir}).Binary(t.Context())
	equal(t, "", as[*MissingBinaryError](t, err).Path)
}

func TestOnlyOpenTofuComputesABackend(t *testing.T) {
	for path, want := range map[string]bool{`"a.tfstate"`: false, `"${var.env}.tfstate"`: true, `lower("A")`: true} {
		dir := t.TempDir()
		config := "terraform {\n  backend \"local\" { path = " + path + " }\n}\n"
		if err := writeFile(filepath.Join(dir, "main.tf"), []byte(config)); err != nil {
			t.Fatal(err)
		}
		equal(t, want, BelongsToOpenTofu(dir))
	}
}
