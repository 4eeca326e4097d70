package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const modulePath = "github.com/tfsurgeon/tfsurgeon/"

// groups is docs/architecture.md's table. A name covers the packages below it too.
var groups = []string{
	"internal/base", "internal/stateformat", "statefile", "internal/object", "diff", "internal/terraform", "internal/store", "internal/session",
	"internal/diagnose", "internal/edit", "internal/write", "internal/adoption", "adopt", "internal/migration",
	"tui", "internal/cli", "cmd", "internal/dev", "fixtures", "e2e",
}

func groupOf(pkg string) int {
	return slices.IndexFunc(groups, func(group string) bool { return pkg == group || strings.HasPrefix(pkg, group+"/") })
}

// soleImporters names the packages of the product that alone may import a library.
var soleImporters = map[string]string{
	// Only jsonspan guards against their silent failures.
	"github.com/tidwall/gjson": "internal/base/jsonspan",
	"github.com/tidwall/sjson": "internal/base/jsonspan",
	// HCL 1 is for Terraform 0.11 alone.
	"github.com/hashicorp/hcl": "internal/terraform/tf011",
}

func TestPackagesImportOnlyFromTheirGroupAndThoseAbove(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = testenv.Root(t)
	result := testenv.Capture(t, list)
	expect(t, result, 0, modulePath+"statefile")
	for line := range strings.Lines(result.Stdout) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], modulePath)
		group := groupOf(pkg)
		if group < 0 {
			t.Errorf("%s is in no group", pkg)
			continue
		}
		if group >= groupOf("internal/dev") {
			continue
		}
		for _, imported := range words[1:] {
			own, ours := strings.CutPrefix(imported, modulePath)
			if ours && groupOf(own) > group {
				t.Errorf("%s imports %s, which is in a group below it", pkg, own)
			}
			if sole, limited := soleImporters[imported]; limited && pkg != sole {
				t.Errorf("%s imports %s, which only %s may", pkg, imported, sole)
			}
		}
	}
}

func TestHCLIsParsedOnlyBehindTheCheckOfItsDepth(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`, "./...")
	list.Dir = testenv.Root(t)
	result := testenv.Capture(t, list)
	expect(t, result, 0, "internal/terraform/tffile/parse.go")
	parser := regexp.MustCompile(`hcl(syntax|write)\.Parse(Config|Expression|Template)\(|hcl/v2/(json|hclparse|hclsimple)"`)
	for line := range strings.Lines(result.Stdout) {
		path := strings.TrimSpace(line)
		if path == "" || strings.HasSuffix(path, "internal/terraform/tffile/parse.go") {
			continue
		}
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if found := parser.Find(src); found != nil {
			t.Errorf("%s has %s, which can overflow the stack; use tffile", path, found)
		}
	}
}
