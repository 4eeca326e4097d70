package cos

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

const (
	scheme     = "cos"
	lockSuffix = ".tflock"
	// pathSetting takes a URL's path from fromURL to open, which alone sees the query too.
	pathSetting = "url_path"
)

// Driver is the cos backend.
var Driver = backend.Driver{
	Type:    "cos",
	Schemes: []string{scheme},
	FromURL: fromURL,
	Open:    func(s *backend.Settings) (backend.Workspaces, error) { return open(s, rest.Clients(s)) },
	Listing: &backend.Listing{},
	Secrets: secretSettings,
}

var secretSettings = []string{"secret_id", "secret_key", "security_token"}

var (
	hostLabel        = lazy.Regexp(`^[a-z0-9-]+$`)
	internalEndpoint = lazy.Regexp(`^(https?)://(cos-internal\.[a-z0-9-]+\.tencentcos\.cn)$`)
)

// fromURL takes the last segment of the path for the key, and what comes before it for the prefix.
func fromURL(u *url.URL) (*backend.Settings, error) {
	if u.Host == "" || u.User != nil {
		return nil, errors.New("a COS location is cos://BUCKET/PREFIX/KEY?region=REGION")
	}
	s := backend.NewSettings(nil)
	s.Set("bucket", u.Host)
	s.Set(pathSetting, u.Path)
	prefix, key := splitPath(u.Path)
	if prefix != "" {
		s.Set("prefix", prefix)
	}
	if key != "" {
		s.Set("key", key)
	}
	return s, nil
}

func splitPath(urlPath string) (prefix, key string) {
	folder, key := path.Split(urlPath)
	return strings.Trim(folder, "/"), key
}

// checkPath refuses a URL whose query overrides a part of its path, which would lead to another state than it seems to.
func checkPath(s *backend.Settings) error {
	prefix, key := splitPath(s.Take(pathSetting))
	losesPrefix := prefix != "" && prefix != s.Text("prefix")
	losesKey := key != "" && key != s.Text("key")
	if losesPrefix || losesKey {
		return errors.New("the URL's path and its query both give a prefix or a key. With key=, end the path with a slash")
	}
	return nil
}

// bucket is a configured backend.
type bucket struct {
	name    string
	address *url.URL
	prefix  string
	key     string
	acl     string
	encrypt bool
	// acceptedMD5 names the one content that is read although its header does not vouch for it.
	acceptedMD5 string
	// query has the settings, other than credentials, that a URL needs to reach the bucket in the same way.
	query url.Values

	client func() *http.Client
	api    api
	login  *login
}

func open(s *backend.Settings, newClient func() *http.Client) (backend.Workspaces, error) {
	if err := checkPath(s); err != nil {
		return nil, err
	}
	b := &bucket{
		name:        s.Text("bucket"),
		prefix:      s.Text("prefix"),
		key:         s.Text("key"),
		acl:         cmp.Or(s.Text("acl"), "private"),
		encrypt:     s.Bool("encrypt", true),
		acceptedMD5: s.Take(acceptSetting),
		query:       publicQuery(s),
		client:      sync.OnceValue(newClient),
	}
	b.api = api{
		region: s.Text("region", "TENCENTCLOUD_REGION"),
		domain: laterSetting(s, "domain", "TENCENTCLOUD_DOMAIN"),
		client: b.client,
	}
	b.login = newLogin(s, b.api)
	if err := b.validate(); err != nil {
		return nil, err
	}
	endpoint := laterSetting(s, "endpoint", "TENCENTCLOUD_ENDPOINT")
	return b, b.setAddress(endpoint, s.Bool("accelerate", false))
}

// toolKnows is false where init's record lacks a setting. OpenTofu and older Terraform have fewer.
func toolKnows(s *backend.Settings, key string) bool {
	isRecord := !s.Bare && s.Names("accelerate", "acl", "encrypt", "key", "prefix", "region", "secret_id", "secret_key")
	return !isRecord || s.Names(key)
}

// laterSetting reads a setting that not every tool has. A tool that lacks it ignores its variable too.
func laterSetting(s *backend.Settings, key, variable string) string {
	if !toolKnows(s, key) {
		return ""
	}
	return s.Text(key, variable)
}

func publicQuery(s *backend.Settings) url.Values {
	query := url.Values{}
	unread := backend.NewSettings(s.Values()) // Reading s itself would hide a setting that is not implemented.
	for key := range unread.Values() {
		inPath := key == "bucket" || key == "prefix" || key == "key"
		if !inPath && !backend.IsSecret(secretSettings, key) {
			query.Set(key, unread.Text(key))
		}
	}
	return query
}

func (b *bucket) validate() error {
	switch {
	case !hostLabel().MatchString(b.name):
		return errors.New("the cos backend needs a bucket, named like states-1250000000")
	case !hostLabel().MatchString(b.api.region):
		return errors.New("the cos backend needs a region, such as ap-guangzhou. Give region, or set TENCENTCLOUD_REGION")
	case strings.HasPrefix(b.prefix, "/"), strings.HasPrefix(b.prefix, "./"):
		return errors.New("prefix cannot start with / or ./")
	case strings.HasPrefix(b.key, "/"), strings.HasSuffix(b.key, "/"):
		return errors.New("key cannot start or end with /")
	case !isObjectName(objectName(b.prefix, backend.DefaultWorkspace, b.key)):
		return errors.New("prefix and key must name an object inside the bucket")
	case b.acl != "private" && b.acl != "public-read":
		return errors.New("acl must be private or public-read")
	}
	return nil
}

func (b *bucket) setAddress(endpoint string, accelerate bool) error {
	if endpoint != "" {
		parts := internalEndpoint().FindStringSubmatch(endpoint)
		if parts == nil {
			return errors.New("endpoint must be a URL like https://cos-internal.REGION.tencentcos.cn")
		}
		b.address = &url.URL{Scheme: parts[1], Host: b.name + "." + parts[2]}
		return nil
	}
	region := b.api.region
	if accelerate {
		region = "accelerate"
	}
	b.address = &url.URL{Scheme: "https", Host: b.name + ".cos." + region + ".myqcloud.com"}
	return nil
}

func (b *bucket) Store(workspace string) (backend.Store, error) {
	if !backend.IsWorkspaceName(workspace) {
		return nil, fmt.Errorf("%q cannot be the name of a workspace", workspace)
	}
	return &store{bucket: b, object: objectName(b.prefix, workspace, b.key)}, nil
}

// Location names a state by its object alone. A bucket's name is unique among all regions and accounts.
func Location(bucketName, prefix, workspace, key string) string {
	return objectURL(bucketName, objectName(prefix, workspace, key))
}

func objectURL(bucketName, object string) string {
	location := url.URL{Scheme: scheme, Host: bucketName, Path: "/" + object}
	return location.String()
}

func objectName(prefix, workspace, key string) string {
	if workspace == backend.DefaultWorkspace {
		workspace = ""
	}
	return path.Join(prefix, workspace, cmp.Or(key, backend.DefaultName))
}

// isObjectName reports whether a backend block can lead to an object. Terraform cleans the name that it joins.
func isObjectName(name string) bool { return name != "" && path.Clean("/"+name) == "/"+name }
