package kubernetes_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

var must = backendtest.Must

type cluster struct{ *testenv.Cluster }

func TestOnACluster(t *testing.T) {
	t.Parallel()
	c := cluster{testenv.StartCluster(t)}
	for name, test := range map[string]func(*testing.T){
		"conformance":  c.conformance,
		"terraform":    func(t *testing.T) { c.interop(t, "terraform", ballast(1)) },
		"tofu":         func(t *testing.T) { c.interop(t, "tofu", nil) },
		"kills":        c.killAtEachPiece,
		"one secret":   c.openTofuGetsOneSecret,
		"labels":       c.labels,
		"failures":     c.failures,
		"lost answers": c.lostAnswers,
		"former names": c.formerNames,
		"write config": c.writeConfig,
		"numbered":     c.numberedSuffix,
		"patterns":     c.suffixPatterns,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (c cluster) newNamespace(t *testing.T) string {
	name := strings.ToLower(rand.Text())
	c.Do(t, http.MethodPost, "/api/v1/namespaces", "metadata: {name: '"+name+"'}")
	return name
}

func (c cluster) url(namespace, rest string) string {
	return "kubernetes://" + c.Address() + "/" + namespace + "/" + rest + "?config_path=" + c.Kubeconfig()
}

func (c cluster) block(namespace, more string) string {
	return fmt.Sprintf("backend \"kubernetes\" {\nnamespace = %q\nsecret_suffix = \"app\"\nconfig_path = %q\n%s\n}", namespace, c.Kubeconfig(), more)
}

// applied returns a root module that has terraform_data.old.
func (c cluster) applied(t *testing.T, tool, namespace string, files map[string]string) *testenv.Project {
	p := testenv.NewProject(t, tool, files)
	p.Write("backend.tf", "terraform {\n"+c.block(namespace, "")+"\n}\n")
	p.Write("main.tf", `resource "terraform_data" "old" {}`)
	p.Init()
	p.MustRun("apply", "-auto-approve", "-no-color")
	return p
}

func secretsOf(namespace string) string { return "/api/v1/namespaces/" + namespace + "/secrets" }

func open(t *testing.T, url string) backend.Store {
	t.Helper()
	target, err := locate.Resolve(locate.Options{Dir: t.TempDir(), State: url, Create: true})
	must(t, err)
	return target.Store
}

// noise fills that many pieces, and a little of the next.
func noise(pieces int) string {
	random := make([]byte, pieces<<20+50_000)
	_, _ = rand.Read(random)
	return base64.StdEncoding.EncodeToString(random)
}

func ballast(pieces int) map[string]string {
	return map[string]string{"noise": noise(pieces), "noise.tf": "output \"noise\" {\nvalue = file(\"noise\")\nsensitive = true\n}"}
}

func says(t *testing.T, result testenv.Result, code int, words string) {
	t.Helper()
	if result.Code != code || !strings.Contains(result.Stdout+result.Stderr, words) {
		t.Fatalf("want exit %d and %q: exit %d\n%.500s\n%s", code, words, result.Code, result.Stdout, result.Stderr)
	}
}

func (c cluster) conformance(t *testing.T) {
	backendtest.Run(t, func(t *testing.T) backendtest.Subject {
		namespace := c.newNamespace(t)
		return backendtest.Subject{
			Open: func() backend.Store { return open(t, c.url(namespace, "app")) },
			Tamper: func(data []byte) {
				c.Do(t, http.MethodDelete, secretsOf(namespace), "")
				c.Do(t, http.MethodPost, secretsOf(namespace), fmt.Sprintf(`{metadata: {name: tfstate-default-app,
 labels: {tfstate: "true", tfstateSecretSuffix: app, tfstateWorkspace: default}}, data: {tfstate: %q}}`, base64.StdEncoding.EncodeToString(textenc.Gzip(data))))
			},
		}
	})
}

func (c cluster) interop(t *testing.T, tool string, files map[string]string) {
	namespace := c.newNamespace(t)
	backendtest.Interop(t, backendtest.Remote{
		Tool: tool, Files: files, Block: c.block(namespace, `labels = { "example.com/team" = "net" }`),
		URL: c.url(namespace, "app"), Pattern: c.url(namespace, "**"), Prefix: c.url(c.newNamespace(t), ""),
		Secrets: []string{c.Token()},
	})
	if isCut := strings.Contains(c.Do(t, http.MethodGet, secretsOf(namespace), ""), "app-part-1"); isCut != (files != nil) {
		t.Errorf("the state is in pieces: %t", isCut)
	}
}

func (c cluster) writeConfig(t *testing.T) {
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "old" {}`})
	p.MustRun("apply", "-auto-approve", "-no-color")
	before := p.Read("terraform.tfstate")
	// The URL's kubeconfig is relative to where the command runs, and the block's to the root module.
	dir, kubeconfig := filepath.Split(c.Kubeconfig())
	url := "kubernetes:///" + c.newNamespace(t) + "/app?labels.team=net&config_path=" + kubeconfig
	p.MustSurgeon("-C", dir, "migrate", p.Dir, url, "--write-config", "--yes")
	p.Init("-reconfigure")
	p.MustRun("plan", "-detailed-exitcode")
	says(t, p.Surgeon("history"), 0, "migrate")
	p.MustSurgeon("migrate", ".", "out.tfstate", "--yes", "--verify=off")
	if p.Read("out.tfstate") != before {
		t.Error("the state came back with other bytes")
	}
}
