package kubernetes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	kuberest "k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// connection works out the server and the credentials by the backend's rules, which are not kubectl's. It runs no plugin.
func connection(s *backend.Settings) (*kuberest.Config, error) {
	if s.Bare && (s.Has("exec") || len(s.Map("exec")) > 0) {
		return nil, errors.New("a URL cannot name a program to run. Put exec in a kubeconfig, and set KUBE_CONFIG_PATH")
	}
	s.Ignore("load_config_file") // Terraform accepts it, and never looks at it.
	host := s.Text("host", "KUBE_HOST")
	config, err := loadConfig(s)
	isAbsent := clientcmd.IsEmptyConfig(err) || isMissingFile(err)
	switch {
	case isAbsent && host != "":
		config = &kuberest.Config{}
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("nothing says which cluster holds the state. Set config_path, KUBE_CONFIG_PATH, host or in_cluster_config. " +
			"Like Terraform, tfsurgeon reads neither KUBECONFIG nor ~/.kube/config unasked")
	case err != nil:
		return nil, fmt.Errorf("cannot load the cluster's configuration: %w", err)
	}
	if s.Bare {
		config, err = confine(config, s, host)
		if err != nil {
			return nil, err
		}
	}
	config.Host = cmp.Or(host, config.Host)
	if config.Host == "" { // client-go would take localhost.
		return nil, errors.New("the cluster's configuration names no server")
	}
	layCredentials(config, s)
	preparePlugin(config.ExecProvider, s)
	return config, chooseProxy(config, s)
}

// isMissingFile is true of the kubeconfig alone, and not of a file that it names.
func isMissingFile(err error) bool {
	missing, ok := err.(*fs.PathError) //nolint:errorlint // Those others come wrapped.
	return ok && errors.Is(missing, fs.ErrNotExist)
}

// loadConfig reads the pod's service account, or the kubeconfig.
func loadConfig(s *backend.Settings) (*kuberest.Config, error) {
	rules := &clientcmd.ClientConfigLoadingRules{}
	files := configFiles(s)
	if len(files) == 1 {
		rules.ExplicitPath = files[0]
	} else {
		rules.Precedence = files
	}
	overrides := &clientcmd.ConfigOverrides{
		CurrentContext: s.Text("config_context", "KUBE_CTX"),
		Context: kubeconfig.Context{
			AuthInfo: s.Text("config_context_auth_info", "KUBE_CTX_AUTH_INFO"),
			Cluster:  s.Text("config_context_cluster", "KUBE_CTX_CLUSTER"),
		},
		AuthInfo: kubeconfig.AuthInfo{Exec: blockPlugin(s)},
	}
	if s.Bool("in_cluster_config", false, "KUBE_IN_CLUSTER_CONFIG") {
		config, err := kuberest.InClusterConfig()
		if err != nil {
			return nil, fmt.Errorf("in_cluster_config is set: %w", err)
		}
		return config, nil
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) && overrides.AuthInfo.Exec != nil && s.Text("host", "KUBE_HOST") != "" {
		return &kuberest.Config{ExecProvider: overrides.AuthInfo.Exec}, nil
	}
	return config, err
}

func configFiles(s *backend.Settings) []string {
	files := s.List("config_paths")
	file := s.Text("config_path", "KUBE_CONFIG_PATH")
	if file != "" {
		files = []string{file}
	} else if len(files) == 0 {
		files = filepath.SplitList(s.Getenv("KUBE_CONFIG_PATHS"))
	}
	for i, file := range files {
		files[i] = rest.FilePath(s.Dir, file)
	}
	return files
}

// blockPlugin returns the block's exec, or nil.
func blockPlugin(s *backend.Settings) *kubeconfig.ExecConfig {
	plugin := &kubeconfig.ExecConfig{
		APIVersion:      s.Text("exec.api_version"),
		Command:         s.Text("exec.command"),
		Args:            s.List("exec.args"),
		InteractiveMode: kubeconfig.NeverExecInteractiveMode,
	}
	if plugin.Command == "" {
		return nil
	}
	if filepath.Base(plugin.Command) != plugin.Command {
		plugin.Command = rest.FilePath(s.Dir, plugin.Command)
	}
	plugin.Env = variables(s.Map("exec.env"))
	return plugin
}

func variables(values map[string]string) (list []kubeconfig.ExecEnvVar) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, kubeconfig.ExecEnvVar{Name: name, Value: values[name]})
	}
	return list
}

// preparePlugin gives a plugin the environment that Terraform would have.
func preparePlugin(plugin *kubeconfig.ExecConfig, s *backend.Settings) {
	if plugin == nil {
		return
	}
	plugin.Env = append(variables(s.Env), plugin.Env...)
	plugin.StdinUnavailable = true // It may carry a state, or belong to the TUI.
}

// confine limits a URL, which may come from someone else's script. It can neither send a
// kubeconfig's credentials to another server, nor bring a kubeconfig that runs a program.
func confine(config *kuberest.Config, s *backend.Settings, host string) (*kuberest.Config, error) {
	if host != "" && config.Host != "" && !sameServer(host, config.Host) {
		hasOwnCredentials := s.Text("token", "KUBE_TOKEN") != "" || s.Text("client_key", "KUBE_CLIENT_KEY_DATA") != ""
		if hasOwnCredentials {
			return &kuberest.Config{}, nil
		}
		return nil, errors.New("the URL names another server than the kubeconfig's context does. Choose that cluster's context with config_context or KUBE_CTX")
	}
	if config.ExecProvider == nil {
		return config, nil
	}
	own := ownConfigFiles(s)
	for _, file := range configFiles(s) {
		if !slices.Contains(own, disk.RealPath(file)) {
			return nil, fmt.Errorf("the kubeconfig that the URL names would run %q. If you trust it, set KUBE_CONFIG_PATH to %s", config.ExecProvider.Command, file)
		}
	}
	return config, nil
}

// ownConfigFiles are the kubeconfigs that the user has set up, for Terraform or for kubectl.
func ownConfigFiles(s *backend.Settings) []string {
	files := slices.Concat(
		[]string{"~/.kube/config", s.Getenv("KUBE_CONFIG_PATH")},
		filepath.SplitList(s.Getenv("KUBE_CONFIG_PATHS")),
		filepath.SplitList(s.Getenv("KUBECONFIG")),
	)
	files = slices.DeleteFunc(files, func(file string) bool { return file == "" })
	for i, file := range files {
		files[i] = disk.RealPath(rest.FilePath(s.Dir, file))
	}
	return files
}

func sameServer(a, b string) bool {
	first, firstErr := serverOf(&kuberest.Config{Host: withScheme(a)})
	second, secondErr := serverOf(&kuberest.Config{Host: withScheme(b)})
	return firstErr == nil && secondErr == nil && first.String() == second.String()
}

func withScheme(host string) string {
	if strings.Contains(host, "://") {
		return host
	}
	return "https://" + host
}

// serverOf spells a server's address in one way.
func serverOf(config *kuberest.Config) (*url.URL, error) {
	server, _, err := kuberest.DefaultServerUrlFor(config)
	if err != nil || server.User != nil { // The library's error would quote a password.
		return nil, errors.New("host must be a URL or HOST:PORT, without a user or password")
	}
	host := strings.ToLower(server.Host)
	if server.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	return &url.URL{Scheme: server.Scheme, Host: host, Path: strings.TrimRight(server.Path, "/")}, nil
}

// layCredentials puts the settings over what the kubeconfig says.
func layCredentials(config *kuberest.Config, s *backend.Settings) {
	config.Username = cmp.Or(s.Text("username", "KUBE_USER"), config.Username)
	config.Password = cmp.Or(s.Text("password", "KUBE_PASSWORD"), config.Password)
	config.BearerToken = cmp.Or(s.Text("token", "KUBE_TOKEN"), config.BearerToken)
	if s.Bool("insecure", false, "KUBE_INSECURE") {
		config.Insecure = true
	}
	layPEM := func(data *[]byte, key, variable string) {
		if text := s.Text(key, variable); text != "" {
			*data = []byte(text)
		}
	}
	layPEM(&config.CAData, "cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA")
	layPEM(&config.CertData, "client_certificate", "KUBE_CLIENT_CERT_DATA")
	layPEM(&config.KeyData, "client_key", "KUBE_CLIENT_KEY_DATA")
}

func chooseProxy(config *kuberest.Config, s *backend.Settings) error {
	var address string
	if s.Bare || s.Names("proxy_url") { // A tool without the setting ignores its variable too.
		address = s.Text("proxy_url", "KUBE_PROXY_URL")
	}
	if address == "" {
		if config.Proxy == nil {
			config.Proxy = rest.Through(rest.Proxies(s))
		}
		return nil
	}
	proxy, err := url.Parse(address)
	if err != nil || proxy.Host == "" {
		return errors.New("proxy_url must be a URL")
	}
	config.Proxy = http.ProxyURL(proxy)
	return nil
}
