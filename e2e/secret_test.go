//go:build unix

package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func expectHidden(t *testing.T, got testenv.Result, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(got.Stdout+got.Stderr, secret) {
			t.Errorf("%q is printed:\n%s", secret, got)
		}
	}
}

// filesHolding searches the journal's home and the temporary directory.
func filesHolding(t *testing.T, p *testenv.Project, secret string) []string {
	t.Helper()
	var found []string
	for _, dir := range []string{testenv.Getenv(p.Env, "TFSURGEON_HOME"), testenv.Getenv(p.Env, "TMPDIR")} {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && strings.Contains(fileText(t, path), secret) {
				found = append(found, path)
			}
			return err
		})
		if err != nil && !os.IsNotExist(err) {
			t.Fatal(err)
		}
	}
	return found
}

func TestUnmarkedSecretsOfARealState(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `
resource "tls_private_key" "k" { algorithm = "ED25519" }
resource "random_string" "admin" {
  length  = 20
  special = false
}
output "admin" {
  value     = random_string.admin.result
  sensitive = true
}
resource "terraform_data" "n" {
  triggers_replace = {
    a = "auth:\n  adminPassword: LEAKyaml1234\n"
    b = "AWS_SECRET_ACCESS_KEY=LEAKaws1234"
    c = "app:LEAKgo1234@tcp(db:3306)/app"
    d = "postgres://app:LEAK/url+1234@db/app"
    e = "Server=db; User Id = sa; Password = LEAKado1234"
    f = ["--password", "LEAKflag1234"]
    g = [{ name = "DB_PW", value = "LEAKenv1234" }]
    h = base64encode(nonsensitive(tls_private_key.k.private_key_pem))
    i = "level: info\nreplicas: 3\n"
    j = "login ${random_string.admin.result}"
  }
}`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	admin := p.MustRun("output", "-raw", "admin").Stdout

	shown := p.MustSurgeon("show", "*")
	expect(t, shown, 0, "replicas: 3", "postgres://app:(sensitive)@db/app", "login (sensitive)")
	expectHidden(t, shown, "LEAK", "LS0tLS1CRUdJT", admin)
	expectHidden(t, p.MustSurgeon("list", "--json"), admin)
	expectHidden(t, p.MustSurgeon("rm", "random_string.admin", "--dry-run", "--verify=off"), admin)

	// Now nothing in the state marks it.
	p.MustSurgeon("rm", "output.admin", "--yes", "--verify=off")
	expectHidden(t, p.MustSurgeon("show", "*"), admin)
}

func TestTheRootModulesSchemaMasksWithNoCache(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform-1.5.7", map[string]string{"main.tf": `
data "fixture_voucher" "v" {
  label   = "spring sale"
  wording = "open sesame"
}`})
	p.UseFixtureProvider()
	p.Env = append(p.Env, "TMPDIR="+t.TempDir())
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("bare.tfstate", p.Read("terraform.tfstate"))
	expect(t, p.Surgeon("show", "data.fixture_voucher.v", "--state", "bare.tfstate"), 0, "open sesame") // Only the schema tells.

	broken := p.Surgeon("show", "data.fixture_voucher.v", "--terraform", "false")
	expect(t, broken, 0, "the schema of example.com/tfsurgeon/fixture could not be read")

	shown := p.Surgeon("show", "data.fixture_voucher.v", "--terraform", p.Tool)
	expect(t, shown, 0, "spring sale", "wording = (sensitive)")
	if left := filesHolding(t, p, "open sesame"); len(left) > 0 {
		t.Errorf("%q hold the secret", left)
	}
}

func TestNoPlaintextOfAnEncryptedStateIsLeft(t *testing.T) {
	t.Parallel()
	p := bridgeProject(t, "tofu", "encryption {"+bridgeEncryption+"}")
	expectNone := func(after string) {
		t.Helper()
		if left := filesHolding(t, p, bridgeSecret); len(left) > 0 {
			t.Errorf("after %s, %q hold the secret", after, left)
		}
	}
	editWith := func(script string) testenv.Result {
		editor := filepath.Join(t.TempDir(), "editor")
		if err := os.WriteFile(editor, []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := p.SurgeonCommand("edit", "--dry-run", "--verify=off")
		cmd.Env = append(cmd.Env, "VISUAL=sh "+editor)
		return testenv.Capture(t, cmd)
	}
	expectKilledAndSwept := func(what string) {
		t.Helper()
		if len(filesHolding(t, p, bridgeSecret)) == 0 {
			t.Fatalf("%s left nothing, so the sweep proves nothing", what)
		}
		p.MustSurgeon("history")
		expectNone(what)
	}

	expect(t, editWith(`text=$(sed 's/"old"/"new"/' "$1") && printf '%s\n' "$text" >"$1"`), 0, "Your text is not kept")
	expectNone("a dry run")
	expect(t, editWith(`cp "$1" "$1.swp"; echo broken >>"$1"`), 1, "Your text is not kept")
	expectNone("a refused edit")

	editWith(`kill -9 $PPID`)
	expectKilledAndSwept("a killed edit")
	bridgeAround(t, p, "show -json", `kill -9 $PPID; exit 1`, ":", "verify")
	expectKilledAndSwept("a killed plan")
}

func TestCredentialsInAURLStayOutOfTheJournalAndErrors(t *testing.T) {
	t.Parallel()
	const body = "q7Zx81LmT0vB5nRw2Kd94"
	const token = "glpat-" + body
	stored := []byte(stateOf([]string{`{"mode":"managed","type":"t","name":"a","provider":"provider.t","instances":[{"attributes":{"id":"1"}}]}`}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/refused"):
			http.Error(w, "no access to "+r.URL.String(), http.StatusForbidden)
		case r.Method == http.MethodGet:
			_, _ = w.Write(stored)
		default:
			stored, _ = io.ReadAll(r.Body)
		}
	}))
	t.Cleanup(server.Close)
	host := strings.TrimPrefix(server.URL, "http://")
	p := testenv.NewProject(t, "terraform", nil)
	p.Env = append(p.Env, "TMPDIR="+t.TempDir())

	for _, form := range []string{
		"http://ci:%s@HOST/NAME?lock=false", "http://%s@HOST/NAME?lock=false", "http://HOST/%s/NAME?lock=false",
		"http://HOST/NAME?lock=false&address=http://HOST/NAME%%3Ft=%s",
	} {
		at := func(name string) string {
			return strings.NewReplacer("HOST", host, "NAME", name).Replace(fmt.Sprintf(form, token))
		}
		expectHidden(t, p.MustSurgeon("bump", "--state", at("state"), "--yes"), body)
		expectHidden(t, p.MustSurgeon("undo", "--state", at("state"), "--yes"), body)
		refused := p.Surgeon("list", "--state", at("refused"))
		expect(t, refused, 1, "403")
		expectHidden(t, refused, body)
	}
	if left := filesHolding(t, p, body); len(left) > 0 {
		t.Errorf("%q hold the credential", left)
	}
}

func TestAdoptionKeepsAContainersCredentialsOutOfItsBlock(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	cluster.Do(t, "POST", "/apis/apps/v1/namespaces/default/deployments", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {
  automountServiceAccountToken: true, enableServiceLinks: true, volumes: [{name: tls, secret: {secretName: web-tls}}],
  containers: [{name: web, image: x, args: ["--password", "FAKE01hunter2"], env: [{name: STAGE, value: live},
    {name: DB_PW, value: FAKE02hunter2}, {name: REDIS_AUTH, value: FAKE03hunter2}, {name: STRIPE_KEY, value: FAKE04q7Zx81LmT0vB5nRw2}]}]}}}}`)
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": "provider \"kubernetes\" {}\n"})
	p.Env = append(p.Env, cluster.Env()...)
	p.Init()

	expectHidden(t, p.MustSurgeon("adopt", "kubernetes_deployment_v1.web", "default/web", "--yes"), "FAKE")
	block := p.Read("adopted.tf")
	if strings.Contains(block, "FAKE") || !strings.Contains(block, `"live"`) || !strings.Contains(block, `"web-tls"`) {
		t.Errorf("want variables for the credentials alone:\n%s", block)
	}
	p.MustRun("plan", "-detailed-exitcode")
}
