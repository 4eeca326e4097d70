package statecopy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

func TestALocalDestinationIsSpelledAsItWasGiven(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(top, "root")
	if err := os.Mkdir(root, 0o755); err != nil {
		t.Fatal(err)
	}
	m := &Migration{opts: Options{Locate: locate.Options{Dir: root}}}
	for given, want := range map[string]string{
		top + "/new.tfstate":       top + "/new.tfstate",
		root + "/new.tfstate":      root + "/new.tfstate",
		"local:" + top + "/states": top + "/states/terraform.tfstate",
		"../new.tfstate":           "../new.tfstate",
		"local:states":             "states/terraform.tfstate",
	} {
		destination, err := m.find(given, "", true)
		if err != nil {
			t.Fatal(err)
		}
		if block := backendOf(destination, root).String(); !strings.Contains(block, `= "`+want+`"`) {
			t.Errorf("%s: want the path %s in:\n%s", given, want, block)
		}
	}
}
