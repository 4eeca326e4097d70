package s3

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const defaultWorkspacePrefix = "env:"

// layout is where states and locks are kept.
type layout struct {
	name, key, workspacePrefix string
	defaultObject              defaultObject
	lockFile                   bool
	table                      string
	// fileUnstated is true of a URL without use_lockfile, and lockingUnstated if it names no table either.
	fileUnstated, lockingUnstated bool
}

func readLayout(s *backend.Settings) (layout, error) {
	l := layout{
		name: s.Text("bucket"), key: s.Text("key"), workspacePrefix: defaultWorkspacePrefix,
		lockFile: s.Bool("use_lockfile", false), table: s.Text("dynamodb_table"),
	}
	if s.Has("workspace_key_prefix") { // an empty one counts
		l.workspacePrefix = s.Text("workspace_key_prefix")
	}
	l.fileUnstated = s.Bare && s.Text("use_lockfile") == ""
	l.lockingUnstated = l.fileUnstated && l.table == ""
	switch {
	case l.name == "" || l.key == "":
		return l, errors.New("the s3 backend needs a bucket and a key")
	case strings.Trim(l.key, "/") != l.key:
		return l, errors.New(`the s3 backend's key must not start or end with "/"`)
	case strings.Trim(l.workspacePrefix, "/") != l.workspacePrefix:
		return l, errors.New(`workspace_key_prefix must not start or end with "/"`)
	}
	var err error
	l.defaultObject, err = readDefaultObject(s, l.key)
	return l, err
}

// uploadSettings are repeated with every upload, or the object would lose them.
type uploadSettings struct {
	encrypt bool
	// keepEncryption is true of a URL that says nothing of encryption: the object keeps what it has.
	keepEncryption      bool
	kmsKey, acl         string
	customerKey         customerKey
	skipChecksum        bool
	stateTags, lockTags *string
}

// customerKey holds the three SSE-C headers, or none.
type customerKey struct{ algorithm, key, sum *string }

func readUploadSettings(s *backend.Settings) (uploadSettings, error) {
	u := uploadSettings{
		kmsKey: s.Text("kms_key_id"), acl: s.Text("acl"), skipChecksum: s.Bool("skip_s3_checksum", false),
		stateTags: tagging(s.Map("state_tags")), lockTags: tagging(s.Map("lock_tags")),
	}
	// Terraform uses a key only along with encrypt. In a URL, naming one is enough.
	u.encrypt = s.Bool("encrypt", s.Bare && cmp.Or(u.kmsKey, s.Text("sse_customer_key")) != "")
	u.keepEncryption = s.Bare && s.Text("encrypt") == "" && !u.encrypt
	encoded := s.Text("sse_customer_key", "AWS_SSE_CUSTOMER_KEY")
	if encoded == "" {
		return u, nil
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case u.kmsKey != "":
		return u, errors.New("kms_key_id and sse_customer_key (or AWS_SSE_CUSTOMER_KEY) exclude each other")
	case err != nil || len(key) != 32:
		return u, errors.New("sse_customer_key (or AWS_SSE_CUSTOMER_KEY) must be 32 bytes in base64")
	case u.encrypt:
		sum := md5.Sum(key)
		u.customerKey = customerKey{new("AES256"), &encoded, new(base64.StdEncoding.EncodeToString(sum[:]))}
	}
	return u, nil
}

func tagging(tags map[string]string) *string {
	values := url.Values{}
	for name, value := range tags {
		values.Set(name, value)
	}
	return awsaccess.Optional(strings.ReplaceAll(values.Encode(), "+", "%20"))
}
