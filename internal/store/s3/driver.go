package s3

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Driver is the s3 backend.
var Driver = backend.Driver{
	Type:    "s3",
	Schemes: []string{"s3"},
	FromURL: fromURL,
	Open:    open,
	Listing: &backend.Listing{AnyName: "state", Spot: spotOf, WorkspaceFolder: workspaceFolder},
	Secrets: []string{
		"access_key", "secret_key", "token", "sse_customer_key",
		"assume_role_with_web_identity.web_identity_token",
		"http_proxy", "https_proxy", // a proxy's URL may hold a password
	},
}

func fromURL(u *url.URL) (*backend.Settings, error) {
	key := strings.TrimPrefix(u.Path, "/")
	switch {
	case u.User != nil:
		return nil, errors.New("an s3 URL takes no user or password; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or add ?profile=NAME")
	case u.Host == "" || key == "":
		return nil, errors.New("an s3 URL needs a bucket and a key, as in s3://bucket/path/terraform.tfstate")
	case u.Port() != "":
		return nil, errors.New("an s3 URL starts with the bucket; name the server with ?endpoints.s3=URL")
	}
	s := backend.NewSettings(nil)
	s.Set("bucket", u.Host)
	s.Set("key", key)
	return s, nil
}

// bucket is one configured backend. Its workspaces share their clients.
type bucket struct {
	layout
	uploads uploadSettings
	access  *awsaccess.Access
	// lockAnyway lets a lock file be made without a condition, where the store has none.
	lockAnyway bool

	mu      sync.Mutex
	clients *clients
}

func open(s *backend.Settings) (backend.Workspaces, error) {
	b, err := openBucket(s)
	if err != nil {
		return nil, err
	}
	return b, nil
}

func openBucket(s *backend.Settings) (*bucket, error) {
	layout, layoutErr := readLayout(s)
	uploads, uploadErr := readUploadSettings(s)
	access, accessErr := awsaccess.Read(s, quirksOf(s))
	if err := errors.Join(layoutErr, uploadErr, accessErr); err != nil {
		return nil, err
	}
	return &bucket{layout: layout, uploads: uploads, access: access}, nil
}

// Object opens one object that is not a state. Terraform never locks it, so it asks no more of a compatible store than
// plain reads and writes.
func Object(s *backend.Settings) (backend.Store, error) {
	s.Set("use_lockfile", "true")
	b, err := openBucket(s)
	err = errors.Join(err, s.Err(Driver.Type))
	if err != nil {
		return nil, err
	}
	b.lockAnyway = true
	b.uploads.skipChecksum = b.compatible()
	return b.Store(backend.DefaultWorkspace)
}

func (b *bucket) Store(workspace string) (backend.Store, error) {
	if workspace == backend.DefaultWorkspace {
		return &store{bucket: b, object: b.defaultObject.key, lockName: b.key, otherKey: b.defaultObject.otherKey}, nil
	}
	if !backend.IsWorkspaceName(workspace) {
		return nil, fmt.Errorf("%q is not a valid workspace name", workspace)
	}
	object := path.Join(b.workspacePrefix, workspace, b.key)
	return &store{bucket: b, object: object, lockName: object}, nil
}

// List fails where Terraform would settle for the default workspace, since a caller may take it for all there is.
func (b *bucket) List(ctx context.Context) ([]string, error) {
	prefix := b.workspacePrefix
	if prefix != "" {
		prefix += "/"
	}
	objects, err := b.list(ctx, prefix, "list the workspaces in bucket "+b.name)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, object := range objects {
		name, key, _ := strings.Cut(strings.TrimPrefix(aws.ToString(object.Key), prefix), "/")
		if name != "" && key == path.Clean(b.key) {
			names = append(names, name)
		}
	}
	return backend.WithDefault(names), nil
}
