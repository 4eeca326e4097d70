//go:build unix

package torture

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// startKubernetes serves the API without TLS, so that the proxy can count its requests.
func startKubernetes(t *testing.T) server {
	front := httptest.NewServer(testenv.StartCluster(t).Front())
	t.Cleanup(front.Close)
	return server{kind: "kubernetes", address: front.Listener.Addr().String()}
}

func (s server) kubernetesPlace(t *testing.T, suffix string) place {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}],
 clusters: [{name: c, cluster: {server: "http://%s"}}]}`, s.address)
	check(t, os.WriteFile(kubeconfig, []byte(text), 0o600))
	return place{
		url:   "kubernetes:///default/" + suffix,
		block: fmt.Sprintf(`backend "kubernetes" { secret_suffix = %q }`, suffix),
		env:   []string{"KUBE_CONFIG_PATH=" + kubeconfig},
	}
}
