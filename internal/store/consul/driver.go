package consul

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/hashicorp/consul/api"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Driver is the consul backend.
var Driver = backend.Driver{
	Type:    "consul",
	Schemes: []string{"consul"},
	FromURL: fromURL,
	Open:    open,
	Listing: &backend.Listing{AnyName: "state"},
	Secrets: []string{"access_token", "http_auth"},
}

const workspaceInfix = "-env:"

// workspaces are the states at one path.
type workspaces struct {
	agent      *agent
	path       string
	lock, gzip bool
	keepFormat bool // a URL did not say whether to compress
}

func fromURL(u *url.URL) (*backend.Settings, error) {
	s := backend.NewSettings(nil)
	s.Set("path", strings.TrimPrefix(u.Path, "/"))
	if u.Host != "" {
		s.Set("address", u.Host)
	}
	if u.User != nil {
		password, _ := u.User.Password()
		s.Set("http_auth", u.User.Username()+":"+password)
	}
	return s, nil
}

func open(s *backend.Settings) (backend.Workspaces, error) {
	w := &workspaces{
		agent: newAgent(configure(s)), path: s.Text("path"),
		lock: s.Bool("lock", true), gzip: s.Bool("gzip", false), keepFormat: s.Bare && !s.Has("gzip"),
	}
	if w.path == "" || w.path[0] == '/' {
		return nil, errors.New("the consul backend needs a path that does not start with a slash, as in consul://HOST:PORT/team/app")
	}
	if scheme := w.agent.config.Scheme; scheme != "http" && scheme != "https" {
		return nil, fmt.Errorf("the consul backend's scheme must be http or https, not %q", scheme)
	}
	if strings.Contains(w.agent.config.Address, "@") {
		return nil, errors.New("the consul backend's address cannot hold a user or password; give them as http_auth")
	}
	return w, nil
}

// configure lays the settings over what Consul's client takes from the CONSUL_* variables.
func configure(s *backend.Settings) *api.Config {
	config := configFromEnvironment(s)
	config.Address = cmp.Or(s.Text("address"), config.Address)
	config.Scheme = cmp.Or(s.Text("scheme"), config.Scheme)
	if rest, secure := strings.CutPrefix(config.Address, "https://"); secure && !strings.Contains(strings.TrimRight(rest, "/"), "/") {
		config.Address = strings.TrimRight(rest, "/")
		config.Scheme = "https"
	} else if rest, plain := strings.CutPrefix(config.Address, "http://"); plain && !strings.Contains(strings.TrimRight(rest, "/"), "/") {
		config.Address = strings.TrimRight(rest, "/")
	}
	config.Datacenter = s.Text("datacenter")
	config.Token = s.Text("access_token", api.HTTPTokenEnvName)
	if auth := s.Text("http_auth", api.HTTPAuthEnvName); auth != "" {
		user, password, _ := strings.Cut(auth, ":")
		config.HttpAuth = &api.HttpBasicAuth{Username: user, Password: password}
	}
	for key, file := range map[string]*string{
		"ca_file": &config.TLSConfig.CAFile, "cert_file": &config.TLSConfig.CertFile, "key_file": &config.TLSConfig.KeyFile,
	} {
		*file = cmp.Or(s.Text(key), *file)
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(s.Dir, *file)
		}
	}
	if s.Bare { // A block has no such keys, but a Location has to carry what the variables said.
		config.Namespace = cmp.Or(s.Text("namespace"), config.Namespace)
		config.Partition = cmp.Or(s.Text("partition"), config.Partition)
	}
	return config
}

func (w *workspaces) List(ctx context.Context) ([]string, error) {
	prefix := w.path + workspaceInfix
	var keys []string
	err := w.agent.retry(ctx, func(client *api.Client) (err error) {
		keys, _, err = client.KV().Keys(prefix, "/", consistent(ctx))
		return err
	})
	if err == nil && len(keys) == 0 { // A listing leaves out, silently, what the token may not read.
		_, err = w.agent.get(ctx, w.path)
	}
	if err != nil {
		return nil, err
	}
	var names []string
	for _, key := range keys {
		if name := strings.TrimPrefix(key, prefix); name != "" && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return backend.WithDefault(names), nil
}

func (w *workspaces) Store(workspace string) (backend.Store, error) {
	s := &store{workspaces: w, workspace: workspace, key: w.path}
	if workspace != backend.DefaultWorkspace {
		s.key += workspaceInfix + workspace
	}
	return s, nil
}

// store is one workspace's key.
type store struct {
	*workspaces
	workspace, key string
}

// below names a key that belongs to the state.
func (s *store) below(name string) string { return strings.TrimRight(s.key, "/") + "/" + name }

func (s *store) Location() string {
	config := s.agent.config
	u := url.URL{Scheme: "consul", Path: "/" + s.path}
	query := url.Values{}
	if strings.Contains(config.Address, "/") { // a socket, or a proxy's prefix
		query.Set("address", config.Address)
	} else {
		u.Host = strings.ToLower(config.Address)
	}
	if config.Scheme != "http" {
		query.Set("scheme", config.Scheme)
	}
	for key, value := range map[string]string{"datacenter": config.Datacenter, "namespace": config.Namespace, "partition": config.Partition} {
		if value != "" {
			query.Set(key, value)
		}
	}
	if s.workspace != backend.DefaultWorkspace {
		query.Set("workspace", s.workspace)
	}
	u.RawQuery = query.Encode()
	return u.String()
}

func (s *store) Caveats() []string {
	if s.lock {
		return nil
	}
	return []string{"lock = false: nothing keeps Terraform out, though the write is refused if the state changes first"}
}
