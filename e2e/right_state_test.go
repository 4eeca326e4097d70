package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const oneObject = `resource "terraform_data" "a" {}`

func backendBlock(kind, body string) string {
	return fmt.Sprintf("terraform {\n  backend %q {\n%s\n  }\n}\n", kind, body)
}

func httpBackend(server *testenv.HTTPState, path string) string {
	return "terraform {\n" + server.Block(path) + "\n}\n"
}

const renameScript = "migration \"state\" \"x\" {\n  actions = [\"mv terraform_data.a terraform_data.b\"]\n}\n"

func transactionIn(t *testing.T, got testenv.Result) string {
	t.Helper()
	ids := regexp.MustCompile(`tfsurgeon undo (\w+)`).FindAllStringSubmatch(got.Stdout, -1)
	if len(ids) == 0 {
		t.Fatalf("no transaction is named:\n%s", got)
	}
	return ids[len(ids)-1][1]
}

func filesUnder(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		found[path] = ""
		if err == nil && entry.Type().IsRegular() {
			found[path] = fileText(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAnEditedBackendBlockStopsAWrite(t *testing.T) {
	t.Parallel()
	server := testenv.StartHTTPState(t)
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": oneObject, "b.tf": httpBackend(server, "/prod"), "m.hcl": renameScript})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	first := transactionIn(t, p.MustSurgeon("taint", "terraform_data.a", "--yes", "--verify=off"))
	written := transactionIn(t, p.MustSurgeon("bump", "--yes", "--verify=off"))
	before := string(server.State("/prod"))

	p.Write("b.tf", httpBackend(server, "/staging"))
	expect(t, p.Surgeon("untaint", "terraform_data.a", "--yes"), 1, "differs from the last init in address", "init -reconfigure")
	expect(t, p.Surgeon("run", "m.hcl", "--yes"), 1, "differs from the last init")
	expect(t, p.Surgeon("migrate", ".", "copy.tfstate", "--yes"), 1, "put the old one back")
	if string(server.State("/prod")) != before {
		t.Fatal("the state was written")
	}
	expect(t, p.Surgeon("list"), 0, "terraform_data.a", "reading the state that init set up")
	expect(t, p.Surgeon("history"), 0, written)
	expect(t, p.Surgeon("undo", "--yes", "--verify=off"), 0, "Undoing "+written)

	// The journal knows how the old state is locked.
	p.Init("-reconfigure")
	expect(t, p.Surgeon("undo", first, "--yes", "--verify=off"), 0, "Undoing "+first)
	p.MustRun("apply", "-auto-approve")
	expect(t, p.Surgeon("taint", "terraform_data.a", "--yes"), 0, "Written")
}

func TestBackendConfigLeavesTheDirectoryAlone(t *testing.T) {
	t.Parallel()
	server := testenv.StartHTTPState(t)
	const named = `resource "random_pet" "p" {}` + "\n"
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": named + oneObject, "b.tf": backendBlock("http", ""), "m.hcl": renameScript,
		"prod.tfbackend": fmt.Sprintf("address = %q\nlock_address = %[1]q\nunlock_address = %[1]q\n", server.URL+"/prod"),
	})
	p.Init("-backend-config=prod.tfbackend")
	p.MustRun("apply", "-auto-approve")
	p.Init("-reconfigure", "-backend-config=address="+server.URL+"/dev")
	p.Write("main.tf", named+strings.Replace(oneObject, `"a"`, `"b"`, 1))

	run := func(code int, text string, args ...string) testenv.Result {
		t.Helper()
		before := filesUnder(t, p.Dir)
		got := p.Surgeon(append([]string{"run", "m.hcl"}, args...)...)
		expect(t, got, code, text)
		if !maps.Equal(before, filesUnder(t, p.Dir)) {
			t.Fatalf("%v changed the directory", args)
		}
		return got
	}
	run(0, "Verified", "--dry-run", "--backend-config", "prod.tfbackend")
	run(1, "cannot initialise", "--dry-run", "--backend-config", "no_such_key=x")
	written := run(0, "Verified", "--yes", "--backend-config", "prod.tfbackend")
	if !strings.Contains(string(server.State("/prod")), `"name": "b"`) || server.State("/dev") != nil {
		t.Errorf("the run must write prod alone:\n%s", server.State("/prod"))
	}
	p.MustSurgeon("undo", transactionIn(t, written), "--yes", "--verify=off")

	// A fresh checkout.
	p.Write("b.tf", httpBackend(server, "/prod"))
	for _, name := range []string{".terraform", ".terraform.lock.hcl"} {
		if err := os.RemoveAll(filepath.Join(p.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	run(0, "Verified", "--dry-run")
}

func TestBackendConfigForAnEncryptedLocalState(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "tofu", map[string]string{
		"main.tf": oneObject, "b.tf": backendBlock("local", "") + stateEncryption, "m.hcl": renameScript,
	})
	p.Init("-backend-config=path=prod.tfstate")
	p.MustRun("apply", "-auto-approve")
	p.Init("-reconfigure", "-backend-config=path=dev.tfstate")
	p.Write("main.tf", strings.Replace(oneObject, `"a"`, `"b"`, 1))
	expect(t, p.Surgeon("run", "m.hcl", "--yes", "--backend-config", "path=prod.tfstate"), 0, "Verified")
	if !strings.Contains(p.Read(".terraform/terraform.tfstate"), "dev.tfstate") {
		t.Error("the directory leads elsewhere now")
	}
	p.Init("-reconfigure", "-backend-config=path=prod.tfstate")
	expect(t, p.Run("plan", "-detailed-exitcode"), 0)
}
