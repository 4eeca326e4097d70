package hcp_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const oneResource = `resource "terraform_data" "a" {}`

func TestLeavingASensitiveVariableBehindIsNotVerified(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Put("app", []byte(stateOf("app")))
	server.Workspace("app", func(w *testenv.HCPWorkspace) {
		w.Mode = "remote"
		w.Variables = []testenv.HCPVariable{{Key: "wanted", Sensitive: true}}
	})
	p := newProject(t, server, testenv.HCPBlock("cloud", `name = "app"`), `variable "wanted" { default = 0 }
resource "terraform_data" "a" { count = var.wanted }`)
	p.Init()
	expect(t, p.Surgeon("migrate", ".", "local:.", "--yes"), 2, "Not verified", "may set wanted otherwise")
	expect(t, p.Surgeon("migrate", ".", "local:.", "--yes", "--var", "wanted=1"), 0, "Verified", "gives its runs wanted, and the new backend will not")
}

func TestANamedWorkspaceMovesToAnother(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Put("app", []byte(stateOf("app")))
	p := newProject(t, server, testenv.HCPBlock("cloud", `name = "app"`), oneResource)
	p.Init()
	dryRun := []string{"migrate", ".", "local:.", "--write-config", "--dry-run", "--verify=off", "--to-workspace"}
	expect(t, p.Surgeon(append(dryRun, "default")...), 0, "-> terraform.tfstate\n")
	expect(t, p.Surgeon(append(dryRun, "app")...), 0, "the copy is workspace app")
	expect(t, p.Surgeon(append(dryRun, "other")...), 1, "would plan to create everything again")

	expect(t, p.Surgeon("migrate", ".", testenv.HCPURL("next"), "--write-config", "--yes"), 0, "Verified", "delete .terraform/environment")
	if !strings.Contains(p.Read("main.tf"), `"next"`) {
		t.Fatalf("the block was not rewritten:\n%s", p.Read("main.tf"))
	}
	must(t, os.Remove(filepath.Join(p.Dir, ".terraform", "environment")))
	must(t, os.Remove(filepath.Join(p.Dir, ".terraform", "terraform.tfstate")))
	p.Init()
	p.MustRun("plan", "-detailed-exitcode")
}

func TestAllWorkspacesSkipADefaultWithNoState(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Put("app-old", []byte(stateOf("old")))
	p := newProject(t, server, testenv.HCPBlock("remote", `prefix = "app-"`), "")
	p.Env = append(p.Env, "TF_WORKSPACE=old")
	p.Init()
	p.Write("from/terraform.tfstate.d/dev/terraform.tfstate", stateOf("dev"))
	migrate := []string{"migrate", "local:from", ".", "--all-workspaces", "--verify=off", "--yes"}
	expect(t, p.Surgeon(migrate...), 0, "Copied to "+testenv.HCPURL("app-dev"))
	p.Write("from/terraform.tfstate", stateOf("default"))
	expect(t, p.Surgeon(migrate...), 1, "default workspace has a state", "--to-workspace")
}

func TestHistoryOfAStateThatCannotBeRead(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Put("app", []byte(stateOf("app")))
	p := newProject(t, server, "", "")
	expect(t, p.Surgeon("history", "--state", testenv.HCPURL("nope")), 1, "no such workspace")
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isListing := strings.HasSuffix(r.URL.Path, "/state-versions")
		if isListing {
			w.WriteHeader(http.StatusForbidden)
		}
		return isListing
	})
	expect(t, p.Surgeon("history", "--state", testenv.HCPURL("app")), 0, "versions cannot be listed")
}

func TestAFailedFirstWriteNamesTheEmptyWorkspace(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	p := newProject(t, server, "", "")
	p.Write("from.tfstate", stateOf("app"))
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isUpload := r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/state-versions")
		if isUpload {
			w.WriteHeader(http.StatusForbidden)
		}
		return isUpload
	})
	expect(t, p.Surgeon("migrate", "from.tfstate", testenv.HCPURL("app"), "--yes", "--verify=off"), 1, "was created, and is left empty")
}

func TestASetOffersAWorkspaceOfItsOwn(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	p := newProject(t, server, "", "")
	const dev = "tree/a/terraform.tfstate.d/dev/terraform.tfstate"
	p.Write(dev, stateOf("dev"))
	expect(t, p.Surgeon("migrate", "--states", "tree/**", testenv.HCPURL(""), "--yes"), 1, "migrate "+dev+" "+testenv.HCPURL("a-dev"))
	expect(t, p.Surgeon("migrate", dev, testenv.HCPURL("a-dev"), "--yes"), 0)
}
