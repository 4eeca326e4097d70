package tfconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func load(t *testing.T, openTofu bool, files map[string]string) *Config {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, "root", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err := Load(filepath.Join(dir, "root"), openTofu)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestEveryShortTextStaysText(t *testing.T) {
	var check func(text string, depth int)
	check = func(text string, depth int) {
		src := Literal(map[string]any{text: text, "for": true})
		expr, diags := hclsyntax.ParseExpression([]byte(src), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("%q became %s: %v", text, src, diags)
		}
		got, diags := expr.Value(nil)
		if want := cty.ObjectVal(map[string]cty.Value{text: cty.StringVal(text), "for": cty.True}); !got.RawEquals(want) {
			t.Fatalf("%q became %s, which reads as %#v (%v)", text, src, got, diags)
		}
		for _, c := range "$%{}\"\\\n\x1ba~" {
			if depth > 0 {
				check(text+string(c), depth-1)
			}
		}
	}
	check("", 4)
}

func TestOutlineOfMixedFiles(t *testing.T) {
	config := load(t, true, map[string]string{
		"a.tf":          "\ufeffresource \"x_a\" \"n\" {\r\n  count = 2\r\n  rule {}\r\n}\r\nimport {\r\n  to = x_a.n[1]\r\n  id = \"i\"\r\n}\r\n",
		"a_override.tf": `resource "x_a" "n" { provider = x.west }`,
		"b.tf.json":     `{"resource":{"x_b":{"n":{"for_each":{},"provider":"x.east"}}}}`,
		"c.tf":          `resource "x_hidden" "n" {}`,
		"c.tofu":        `resource "x_c" "n" { provider = x.each[each.key] }`,
	})
	a, b, c := config.Root.Resources["x_a.n"], config.Root.Resources["x_b.n"], config.Root.Resources["x_c.n"]
	if !a.Count || a.Provider.String() != "x.west" || a.JSON() || !b.ForEach || b.Provider.String() != "x.east" || !b.JSON() {
		t.Errorf("a = %+v, b = %+v", a, b)
	}
	if !c.Provider.Keyed || config.Root.Resources["x_hidden.n"] != nil {
		t.Errorf("c.tofu should hide c.tf: %+v", config.Root.Resources)
	}
	if got := config.Root.Imports; len(got) != 1 || got[0].To != "x_a.n[1]" || got[0].ID != "i" {
		t.Errorf("imports = %+v", got)
	}
}

func TestProvidersAndSharingAcrossModules(t *testing.T) {
	config := load(t, false, map[string]string{
		"main.tf": `provider "x" { alias = "west" }
module "passed" {
  source    = "./once"
  providers = { x = x.west }
}
module "own" { source = "./own" }
module "a" { source = "./twice" }
module "b" { source = "./twice/" }
module "outside" { source = "../outside" }
module "counted" {
  source = "./counted"
  count  = 1
}`,
		"once/m.tf": "terraform {\n required_providers {\n x = { source = \"Acme/x\", configuration_aliases = [x.y] }\n}\n}",
		"own/m.tf":  `provider "x" { region = "r" }`, "twice/m.tf": "", "counted/m.tf": "", "../outside/m.tf": "",
	})
	for name, want := range map[string]struct {
		provider Provider
		shared   string
	}{
		"passed":  {Provider{Source: "acme/x", Ref: ProviderRef{Name: "x", Alias: "west"}}, ""},
		"own":     {Provider{Source: "hashicorp/x", Module: []string{"own"}, Ref: ProviderRef{Name: "x"}}, ""},
		"a":       {Provider{Source: "hashicorp/x", Ref: ProviderRef{Name: "x"}}, "more than once"},
		"outside": {Provider{Source: "hashicorp/x", Ref: ProviderRef{Name: "x"}}, "outside"},
		"counted": {Provider{Source: "hashicorp/x", Ref: ProviderRef{Name: "x"}}, "count or for_each"},
	} {
		m, err := config.Module([]string{name})
		if err != nil {
			t.Fatal(err)
		}
		got, err := m.Provider(ProviderRef{Name: "x"})
		if diff := cmp.Diff(want.provider, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
		if shared := config.Shared(m); !strings.Contains(shared, want.shared) || (shared == "") != (want.shared == "") {
			t.Errorf("%s: shared = %q, want %q", name, shared, want.shared)
		}
	}
	if _, err := config.Root.Provider(ProviderRef{Name: "x", Alias: "typo"}); err == nil {
		t.Error("an undeclared alias was accepted")
	}
}

func TestLocateInAppendedBlock(t *testing.T) {
	rule := Block{Type: "rule", Attrs: []Attr{{Name: "port", Value: "1"}}}
	src := Append([]byte("# mine\r\nlocals {}"), Render(Block{Type: "resource", Labels: []string{"x_a", "n"}, Blocks: []Block{rule, rule}}))
	if text := string(src); !strings.HasPrefix(text, "# mine\r\nlocals {}\r\n\r\n") || strings.Count(text, "\n") != strings.Count(text, "\r\n") {
		t.Fatalf("line endings not kept: %q", text)
	}
	got, _ := NewLocator(src).At(10)
	if diff := cmp.Diff(Place{"x_a.n", []BlockPlace{{Type: "rule", Index: 1}}, "port"}, got); diff != "" {
		t.Error(diff)
	}
}
