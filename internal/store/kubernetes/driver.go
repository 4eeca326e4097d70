package kubernetes

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const backendType = "kubernetes"

// Driver is the kubernetes backend.
var Driver = backend.Driver{
	Type:      backendType,
	Schemes:   []string{backendType},
	FromURL:   fromURL,
	Open:      open,
	Listing:   &backend.Listing{Depth: 1, AnyName: rootSuffix, Spot: spotOf, Folder: storedInFolder},
	Secrets:   []string{"token", "password", "client_key"},
	BlockOnly: []string{"exec"},
}

// The labels by which Terraform finds a state.
const (
	stateLabel     = "tfstate"
	suffixLabel    = "tfstateSecretSuffix"
	workspaceLabel = "tfstateWorkspace"
	managerLabel   = "app.kubernetes.io/managed-by"
)

const longestLabel = 63

var (
	namespacePattern = lazy.Regexp(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`)
	namePattern      = lazy.Regexp(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
)

// workspaces are the states with one suffix.
type workspaces struct {
	api      *api
	settings *backend.Settings
	suffix   string
	// extraLabels are the block's own.
	extraLabels map[string]string
}

func fromURL(u *url.URL) (*backend.Settings, error) {
	if u.User != nil {
		return nil, errors.New("it takes no user or password. Set KUBE_TOKEN or KUBE_CONFIG_PATH")
	}
	namespace, suffix, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	if namespace == "" || suffix == "" {
		return nil, errors.New("it needs a namespace and a suffix, as in kubernetes://HOST:PORT/NAMESPACE/SUFFIX")
	}
	s := backend.NewSettings(nil)
	s.Set("namespace", namespace)
	s.Set("secret_suffix", suffix)
	if u.Host != "" {
		s.Set("host", "https://"+u.Host)
	}
	return s, nil
}

func open(s *backend.Settings) (backend.Workspaces, error) {
	config, err := connection(s)
	if err != nil {
		return nil, err
	}
	namespace := cmp.Or(s.Text("namespace", "KUBE_NAMESPACE"), "default")
	if !namespacePattern().MatchString(namespace) {
		return nil, fmt.Errorf("%q cannot be the name of a namespace", namespace)
	}
	w := &workspaces{settings: s, suffix: s.Text("secret_suffix"), extraLabels: s.Map("labels")}
	if err := checkName("secret_suffix", w.suffix); err != nil {
		return nil, err
	}
	w.api, err = newAPI(config, namespace)
	if err != nil {
		return nil, err
	}
	var unimplemented []string
	if config.AuthProvider != nil {
		unimplemented = append(unimplemented, "auth-provider in a kubeconfig")
	}
	for _, label := range []string{stateLabel, suffixLabel, workspaceLabel} {
		if _, replaced := w.extraLabels[label]; replaced {
			unimplemented = append(unimplemented, "labels."+label)
		}
	}
	if len(unimplemented) > 0 {
		return w, &backend.UnimplementedError{Type: backendType, Keys: unimplemented}
	}
	return w, nil
}

// checkName refuses what cannot be both a part of a Secret's name and the value of a label.
func checkName(what, name string) error {
	if len(name) > longestLabel || !namePattern().MatchString(name) {
		return fmt.Errorf("%s %q cannot be used in Kubernetes: it takes up to %d lower-case letters, digits, dots and hyphens", what, name, longestLabel)
	}
	return nil
}

func (w *workspaces) Store(workspace string) (backend.Store, error) {
	if err := checkName("workspace", workspace); err != nil {
		return nil, err
	}
	return &store{workspaces: w, workspace: workspace}, nil
}
