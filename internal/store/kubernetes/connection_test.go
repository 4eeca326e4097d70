package kubernetes_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/kubernetes"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

const twoClusters = `{apiVersion: v1, kind: Config, current-context: a,
 clusters: [{name: a, cluster: {server: "https://127.0.0.1:1/"}}, {name: b, cluster: {server: "https://127.0.0.1:2/k8s/b"}}],
 users: [{name: token, user: {token: t}}, {name: old, user: {auth-provider: {name: oidc}}},
  {name: plugin, user: {exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: sign-in}}}],
 contexts: [{name: a, context: {cluster: a, user: token, namespace: other}}, {name: b, context: {cluster: b, user: plugin}}]}`

func TestWhichClusterIsMeant(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "kubeconfig")
	must(t, os.WriteFile(file, []byte(twoClusters), 0o600))
	for _, name := range []string{"KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS", "KUBE_HOST", "KUBE_TOKEN", "KUBE_CTX", "KUBE_NAMESPACE", "KUBERNETES_SERVICE_HOST"} {
		t.Setenv(name, "")
	}
	const first = "kubernetes://127.0.0.1:1/default/app"
	const second = "kubernetes:///default/app?host=https%3A%2F%2F127.0.0.1%3A2%2Fk8s%2Fb"
	want := func(given, location string, err error, wanted string) {
		t.Helper()
		if location != wanted && (err == nil || !strings.Contains(err.Error(), wanted)) {
			t.Errorf("%s: got %q, %v; want %s", given, location, err, wanted)
		}
	}
	byURL := func(url, wanted string) {
		t.Helper()
		var location string
		target, err := locate.Resolve(locate.Options{Dir: dir, State: url})
		if err == nil {
			location = target.Store.Location()
		}
		want(url, location, err, wanted)
	}

	t.Setenv("KUBECONFIG", "")
	byURL(first+"?config_path=kubeconfig", first)
	byURL(second, second)
	byURL(first+"?exec.command=sh", "cannot name a program")
	byURL(second+"&config_path=kubeconfig&config_context=b", `would run "sign-in"`)
	byURL(second+"&config_path=kubeconfig", "another server")
	byURL(first+"?namespase=x", "does not implement")
	byURL("kubernetes://127.0.0.1:1/../app", "name of a namespace")

	t.Setenv("KUBECONFIG", file)
	byURL(second+"&config_path=kubeconfig&config_context=b", second)
	for block, wanted := range map[string]string{
		`"load_config_file":true`:                                     "nothing says which cluster",
		`"config_path":"absent"`:                                      "cannot load",
		`"config_path":"kubeconfig"`:                                  first,
		`"host":"https://127.0.0.1:1"`:                                first,
		`"config_paths":["absent","kubeconfig"],"config_context":"b"`: second,
		`"config_path":"kubeconfig","config_context":"c"`:             "cannot load",
		`"config_path":"kubeconfig","config_context_auth_info":"old"`: "does not implement",
	} {
		s := backendtest.BlockSettings(t, `{"secret_suffix":"app",`+block+`}`, backend.Tool{})
		s.Dir = dir
		location, err := backendtest.Location(kubernetes.Driver, s)
		want(block, location, err, wanted)
	}
	former := "bridge://kubernetes?config_path=" + file + "&namespace=default&secret_suffix=app"
	want(former, locate.CurrentName(former), nil, first)
}

func TestABlocksPluginSignsIn(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer issued" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"kind":"SecretList","items":[{}]}`)
	}))
	defer server.Close()
	const version = "client.authentication.k8s.io/v1"
	signIn := `printf '{"apiVersion":"` + version + `","kind":"ExecCredential","status":{"token":"%s"}}' "$WORD"`
	for script, wanted := range map[string]string{signIn: "<nil>", "exit 1": "access was denied: getting credentials"} {
		block := fmt.Sprintf(`{"secret_suffix":"app","host":%q,"insecure":true,
"exec":[{"api_version":%q,"command":"sh","args":["-c",%q],"env":{"WORD":"issued"}}]}`, server.URL, version, script)
		s := backendtest.BlockSettings(t, block, backend.Tool{})
		s.Env = map[string]string{"KUBE_CONFIG_PATH": "", "KUBE_CONFIG_PATHS": "", "KUBE_TOKEN": ""}
		workspaces, err := kubernetes.Driver.Open(s)
		must(t, err)
		must(t, s.Err("kubernetes"))
		if _, err := workspaces.List(t.Context()); !strings.Contains(fmt.Sprint(err), wanted) {
			t.Errorf("%s: %v", script, err)
		}
	}
}
