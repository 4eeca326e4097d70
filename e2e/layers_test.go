package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
)

const modulePath = "github.com/tfsurgeon/tfsurgeon/"

// layers is docs/architecture.md's table. A name covers the packages below it too.
var layers = [][]string{
	{"internal/textenc", "internal/lazy", "internal/sieve", "internal/owner"},
	{"internal/jsonspan", "internal/table", "internal/tffile", "internal/emulator", "internal/consent", "internal/tombstone", "internal/scratchdir"},
	{"internal/terragrunt", "internal/flatmap", "internal/provider", "internal/tfschema", "internal/shell"},
	{"statefile"},
	{"internal/identity", "internal/secret"},
	{"diff", "internal/match", "internal/applylog"},
	{"internal/tfrun", "internal/hcledit", "internal/salvage"},
	{"internal/repository", "internal/backend", "internal/verify", "internal/revert", "internal/inventory"},
	{"internal/journal", "internal/render", "internal/doctor"},
	{"internal/loss"},
	{"internal/txn", "internal/preview", "internal/op"},
	{"adopt", "internal/movelist", "internal/infer", "internal/discover", "internal/checkup", "internal/upgrade", "internal/migrate", "internal/script", "internal/watch"},
	{"internal/claim", "internal/batch", "internal/explain"},
	{"internal/rescue"},
	{"internal/workbench"},
	{"tui"},
	{"internal/cli"},
	{"cmd", "e2e", "fixtures", "internal/bench", "internal/manual", "internal/picture", "internal/testenv"},
}

func layerOf(pkg string) (row int, name string) {
	for row, names := range layers {
		for _, name := range names {
			if pkg == name || strings.HasPrefix(pkg, name+"/") {
				return row, name
			}
		}
	}
	return -1, ""
}

func TestPackagesImportOnlyFromRowsAbove(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = testenv.Root(t)
	result := testenv.Capture(t, list)
	expect(t, result, 0, modulePath+"statefile")
	for line := range strings.Lines(result.Stdout) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], modulePath)
		if strings.HasSuffix(pkg, "/backendtest") || strings.HasSuffix(pkg, "/resttest") { // only tests import it
			continue
		}
		row, name := layerOf(pkg)
		if row < 0 {
			t.Errorf("%s is in no layer", pkg)
			continue
		}
		for _, imported := range words[1:] {
			own, ours := strings.CutPrefix(imported, modulePath)
			if otherRow, other := layerOf(own); ours && other != name && otherRow >= row {
				t.Errorf("%s imports %s, which is not in a row above it", pkg, own)
			}
			if slices.Contains([]string{"github.com/tidwall/gjson", "github.com/tidwall/sjson"}, imported) && pkg != "internal/jsonspan" && pkg != "internal/bench" { // bench measures gjson itself
				t.Errorf("%s imports %s, whose silent failures only jsonspan guards against", pkg, imported)
			}
		}
	}
}

func TestHCLIsParsedOnlyBehindTheCheckOfItsDepth(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`, "./...")
	list.Dir = testenv.Root(t)
	result := testenv.Capture(t, list)
	expect(t, result, 0, "internal/tffile/parse.go")
	parser := regexp.MustCompile(`hcl(syntax|write)\.Parse(Config|Expression|Template)\(|hcl/v2/(json|hclparse|hclsimple)"`)
	for line := range strings.Lines(result.Stdout) {
		path := strings.TrimSpace(line)
		if path == "" || strings.HasSuffix(path, "internal/tffile/parse.go") {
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
