package locate

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/hcp"
	"github.com/tfsurgeon/tfsurgeon/internal/store/kubernetes"
)

// formerKubernetes starts the name that a state in Kubernetes had when it went through pull and push.
const formerKubernetes = bridgeScheme + "://kubernetes?"

// fromFormerKubernetes returns the driver's name for such a state, or "" if its kubeconfig is gone.
func fromFormerKubernetes(location string) string {
	query, err := url.ParseQuery(strings.TrimPrefix(location, formerKubernetes))
	if err != nil {
		return ""
	}
	s := backend.NewSettings(nil)
	// The name has what the variables said then.
	s.Env = map[string]string{"KUBE_HOST": "", "KUBE_CONFIG_PATH": "", "KUBE_CONFIG_PATHS": "", "KUBE_CTX": "", "KUBE_CTX_CLUSTER": "", "KUBE_CTX_AUTH_INFO": ""}
	for _, key := range []string{"namespace", "secret_suffix", "config_context", "config_context_cluster"} {
		s.Set(key, query.Get(key))
	}
	s.Set("config_paths", query.Get("config_path"))
	host := query.Get("host")
	if host != "" && !IsURL(host) {
		host = "https://" + host
	}
	s.Set("host", host)
	return nativeLocation(kubernetes.Driver.Type, s, cmp.Or(query.Get(workspaceKey), backend.DefaultWorkspace))
}

// CurrentName is CurrentLocation for a location that was kept without its root module, as in a script's history.
func CurrentName(location string) string {
	u, err := url.Parse(location)
	if err != nil {
		return location
	}
	return CurrentLocation(Place{Location: location, RootDir: filepath.FromSlash(u.Path), Workspace: u.Query().Get(workspaceKey)})
}

// MayHaveFormerName reports a state that earlier records may know by a bridge:// location.
func MayHaveFormerName(location string) bool {
	_, _, _, isWorkspace := hcp.SplitLocation(location)
	return isWorkspace || strings.HasPrefix(location, kubernetes.Driver.Type+"://")
}
