package gcs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

const (
	defaultEndpoint = "https://storage.googleapis.com/storage/v1/"
	stateSuffix     = ".tfstate"
	lockSuffix      = ".tflock"
)

// Driver is the gcs backend.
var Driver = backend.Driver{
	Type:    "gcs",
	Schemes: []string{"gs", "gcs"},
	FromURL: fromURL,
	Open:    func(s *backend.Settings) (backend.Workspaces, error) { return open(s, rest.Clients(s)) },
	Listing: &backend.Listing{Folder: storedInFolder},
	Secrets: []string{"credentials", "access_token", "encryption_key"},
}

func fromURL(u *url.URL) (*backend.Settings, error) {
	if u.Host == "" || u.User != nil {
		return nil, errors.New("a Cloud Storage location is gs://BUCKET/PREFIX")
	}
	prefix := strings.TrimPrefix(u.Path, "/")
	// People paste the object's own URL. Read as a prefix, it would be a state that is not there.
	if folder, file := path.Split(prefix); file == backend.DefaultWorkspace+stateSuffix {
		prefix = folder
	} else if workspace, isObject := strings.CutSuffix(file, stateSuffix); isObject {
		err := fmt.Errorf("a gs:// location ends with the backend's prefix. If the prefix itself ends in %s, add a slash", stateSuffix)
		return nil, hint.With(err, "For that object, use %q with %s.", "gs://"+u.Host+"/"+folder, hint.Workspace.To(workspace))
	}
	s := backend.NewSettings(nil)
	s.Set("bucket", u.Host)
	if prefix != "" {
		s.Set("prefix", prefix)
	}
	return s, nil
}

// bucket is a configured backend.
type bucket struct {
	name     string
	prefix   string // empty, or ends with a slash
	endpoint *url.URL
	kmsKey   string
	bare     bool
	client   func() *http.Client
	login    *login
	// keyHeaders carry the customer-supplied encryption key, if there is one.
	keyHeaders func() (http.Header, error)
}

func open(s *backend.Settings, newClient func() *http.Client) (backend.Workspaces, error) {
	key := s.Text("encryption_key", "GOOGLE_ENCRYPTION_KEY")
	b := &bucket{
		name:       s.Text("bucket"),
		prefix:     cleanPrefix(s.Text("prefix")),
		kmsKey:     s.Text("kms_encryption_key", "GOOGLE_KMS_ENCRYPTION_KEY"),
		bare:       s.Bare,
		client:     sync.OnceValue(newClient),
		login:      newLogin(s),
		keyHeaders: sync.OnceValues(func() (http.Header, error) { return keyHeaders(s.Dir, key) }),
	}
	if b.name == "" {
		return nil, errors.New("the gcs backend needs a bucket")
	}
	if key != "" && b.kmsKey != "" {
		return nil, errors.New("the gcs backend takes encryption_key or kms_encryption_key, not both")
	}
	const universeVariable = "GOOGLE_BACKEND_UNIVERSE_DOMAIN"
	universe := s.OpenTofuVariable(universeVariable, "universe_domain", "1.12.0")
	if universe != "" && universe != "googleapis.com" {
		return nil, &backend.UnimplementedError{Type: "gcs", Keys: []string{universeVariable}}
	}
	custom := s.Text("storage_custom_endpoint", "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT")
	return b, b.setEndpoint(custom, s.Getenv("STORAGE_EMULATOR_HOST"))
}

// setEndpoint follows Google's client, which signs in to nothing once an emulator is named.
func (b *bucket) setEndpoint(custom, emulatorHost string) (err error) {
	if emulatorHost != "" {
		b.login = &login{accessToken: "emulator"}
		if !strings.Contains(emulatorHost, "://") {
			emulatorHost = "http://" + emulatorHost
		}
	}
	b.endpoint, err = parseEndpoint(cmp.Or(custom, emulatorHost))
	return err
}

// cleanPrefix reads "/a//b" and "./a/b" as "a/b/", as Terraform does.
func cleanPrefix(prefix string) string {
	prefix = path.Clean(strings.TrimLeft(prefix, "/"))
	if prefix == "." {
		return ""
	}
	return prefix + "/"
}

// parseEndpoint returns the folder below which "b/BUCKET" lies. Terraform's manual ends it with "b", which is dropped.
func parseEndpoint(text string) (*url.URL, error) {
	u, err := url.Parse(cmp.Or(text, defaultEndpoint))
	if err != nil || u.Host == "" || u.User != nil || (u.Scheme != "https" && u.Scheme != "http") {
		return nil, fmt.Errorf("storage_custom_endpoint must be a URL like %s", defaultEndpoint)
	}
	folder := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/b")
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: cmp.Or(folder, "/storage/v1") + "/"}, nil
}

func (b *bucket) List(ctx context.Context) ([]string, error) {
	objects, err := b.list(ctx, url.Values{"prefix": {b.prefix}, "delimiter": {"/"}})
	if err != nil {
		return nil, fmt.Errorf("listing gs://%s/%s: %w", b.name, b.prefix, err)
	}
	var names []string
	for _, o := range objects {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(o.Name, b.prefix), stateSuffix); ok && name != "" {
			names = append(names, name)
		}
	}
	return backend.WithDefault(names), nil
}

func (b *bucket) Store(workspace string) (backend.Store, error) {
	if workspace == "" || strings.Contains(workspace, "/") {
		return nil, fmt.Errorf("%q cannot be the name of a workspace", workspace)
	}
	query := backend.WorkspaceQuery(workspace)
	if endpoint := b.endpoint.String(); endpoint != defaultEndpoint {
		query.Set("storage_custom_endpoint", endpoint)
	}
	location := url.URL{Scheme: "gs", Host: b.name, Path: prefixInURL("/" + b.prefix), RawQuery: query.Encode()}
	stem := b.prefix + workspace
	return &store{bucket: b, location: location.String(), state: stem + stateSuffix, lock: stem + lockSuffix}, nil
}
