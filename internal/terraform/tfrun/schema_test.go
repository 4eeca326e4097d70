package tfrun

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestSchema(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{"main.tf": `resource "null_resource" "a" {}`})
		root := Root{Dir: p.Dir, Home: t.TempDir()}
		installed, err := p.runner(root).Providers(t.Context()) // never initialised
		must(t, err)
		equal(t, "hashicorp/null", shortSource(installed[0].Source))

		p.Init()
		freeze(t, p.Dir)
		_, err = CachedSchema(root, "hashicorp/null", "null_resource")
		equal(t, true, errors.Is(err, ErrNotCached))

		r := p.runner(root)
		for _, host := range []string{terraformRegistry, tofuRegistry} {
			schema, err := r.Schema(t.Context(), host+"/hashicorp/null", "null_resource")
			must(t, err)
			equal(t, true, schema.Block.Attributes["triggers"].AttributeType.Equals(cty.Map(cty.String)))
		}
		_, err = r.DataSchema(t.Context(), "hashicorp/null", "null_data_source")
		must(t, err)
		_, err = r.Schema(t.Context(), "hashicorp/null", "null_data_source")
		equal(t, "null_data_source", as[*TypeNotFoundError](t, err).Type)
		_, err = r.Schema(t.Context(), "other/null", "null_resource")
		equal(t, "other/null", as[*ProviderNotFoundError](t, err).Source)
		_, err = r.Schema(t.Context(), BuiltinProvider, "terraform_data")
		must(t, err)

		if tool == "terraform" { // The run that gave a resource's schema gave those of the lists too.
			lists := root
			lists.Progress = func(e Event) { t.Errorf("list schemas took a run: %v", e) }
			_, err = p.runner(lists).ListSchemas(t.Context(), "hashicorp/null")
			must(t, err)
		}

		t.Setenv("PATH", "")
		schema, err := CachedSchema(root, "hashicorp/null", "null_resource")
		must(t, err)
		equal(t, true, schema.Block.Attributes["id"].Computed)

		cached, _ := filepath.Glob(filepath.Join(root.Home, "schemas", "*", "*"))
		for _, file := range cached {
			must(t, os.Truncate(file, 10))
		}
		_, err = r.Schema(t.Context(), "hashicorp/null", "null_resource")
		must(t, err)
	})
}

func BenchmarkCachedSchema(b *testing.B) {
	p := testenv.NewProject(b, "terraform", files{"main.tf": `provider "aws" {}`})
	testenv.Setenv(b, p.Env)
	p.Init()
	root := Root{Dir: p.Dir, Home: b.TempDir(), Binary: p.Tool}
	r := New(root)
	_, err := r.Schema(b.Context(), "hashicorp/aws", "aws_instance")
	if err := errors.Join(err, r.Close()); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := CachedSchema(root, "hashicorp/aws", "aws_instance"); err != nil {
			b.Fatal(err)
		}
	}
}
