package s3

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func TestLocationIsTheSameInEverySpelling(t *testing.T) {
	for _, test := range [][2]string{
		{"endpoints.s3=https://store.test&access_key=a&secret_key=b&" + bothLocks}, {"endpoint=STORE.test:443/"},
		{"", "AWS_ENDPOINT_URL_S3=https://store.test"}, {"", "AWS_S3_ENDPOINT=store.test"}, {"", "AWS_ENDPOINT_URL=https://store.test"},
	} {
		t.Run(test[0]+test[1], func(t *testing.T) {
			testenv.Setenv(t, append(testenv.Env(t), cmp.Or(test[1], "AWS_ENDPOINT_URL=https://other.test")))
			workspaces, err := Driver.Open(settings("bucket=b&key=a%20b/c%3F&" + test[0]))
			must(t, err)
			blue, err := workspaces.Store("blue")
			must(t, err)
			if got := blue.Location(); got != "s3://b/env:/blue/a%20b/c%3F?endpoints.s3=https://store.test" {
				t.Error(got)
			}
		})
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	testenv.Setenv(t, testenv.Env(t))
	for query, says := range map[string]string{
		"key=a/":                                        "must not start or end",
		"use_lockfile=maybe":                            "true or false",
		"use_legacy_workflow=true":                      "does not implement",
		"assume_role.external_id=x":                     "does not implement",
		"access_key=hush":                               "together",
		"sse_customer_key=hush":                         "32 bytes",
		"sse_customer_key=hush&kms_key_id=k":            "exclude each other",
		"endpoint=https://u:hush@store.test":            "without a user",
		"http_proxy=http://u:hush@[":                    "must be a URL",
		"assume_role.role_arn=r&assume_role.duration=1": "must be a duration",
	} {
		s := settings("bucket=b&key=k&" + query)
		_, err := Driver.Open(s)
		if wantError(t, errors.Join(err, s.Err("s3")), nil, says); err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("a secret is shown: %v", err)
		}
	}
	for address, says := range map[string]string{"s3://b": "a bucket and a key", "s3://u:p@b/k": "no user", "s3://b:9000/k": "endpoints.s3"} {
		u, _ := url.Parse(address)
		_, err := Driver.FromURL(u)
		wantError(t, err, nil, says)
	}
}

func testUploads(t *testing.T, c *cloud) {
	const sse = "X-Amz-Server-Side-Encryption"
	key := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))
	for query, headers := range map[string]map[string]string{
		"encrypt=true&acl=private":                 {sse: "AES256", "X-Amz-Acl": "private", "X-Amz-Sdk-Checksum-Algorithm": "SHA256"},
		"kms_key_id=alias/k":                       {sse: "aws:kms", sse + "-Aws-Kms-Key-Id": "alias/k"},
		"sse_customer_key=" + url.QueryEscape(key): {sse: "", sse + "-Customer-Key": key},
		"skip_s3_checksum=true":                    {sse: "", "X-Amz-Checksum-Sha256": "", "X-Amz-Checksum-Crc32": ""},
		"state_tags.a=b%20c&lock_tags.a=b%20c":     {"X-Amz-Tagging": "a=b%20c"},
	} {
		s := c.site(t)
		session := backendtest.Lock(t, s.open("use_lockfile=true&"+query))
		must(t, errors.Join(session.Write(t.Context(), one), session.Unlock(t.Context())))
		for name, want := range headers {
			if state, lock := s.last("PUT state").Header.Get(name), s.last("PUT lock").Header.Get(name); state != want || lock != want {
				t.Errorf("%s: %s is %q for the state and %q for the lock", query, name, state, lock)
			}
		}
		if got := s.last("GET state").Header.Get(sse + "-Customer-Key"); got != headers[sse+"-Customer-Key"] {
			t.Errorf("%s: read with the key %q", query, got)
		}
		if headers[sse] == "aws:kms" {
			must(t, backendtest.Lock(t, s.open("use_lockfile=true")).Write(t.Context(), two))
			if got := s.last("PUT state").Header.Get(sse + "-Aws-Kms-Key-Id"); got != "alias/k" {
				t.Errorf("a URL that names no key wrote with %q", got)
			}
		}
	}
}

func testCredentials(t *testing.T, c *cloud) {
	const arn = "arn:aws:iam::123456789012:role/state"
	file := filepath.Join(t.TempDir(), "credentials")
	must(t, os.WriteFile(file, []byte("[ops]\naws_access_key_id=PROFILE\naws_secret_access_key=s\n"), 0o600))
	for _, test := range []struct{ query, signer, action, sent string }{
		{"", "testing/", "", ""},
		{"access_key=BLOCK&secret_key=s&allowed_account_ids=1,123456789012", "BLOCK/", "GetCallerIdentity", ""},
		{"profile=ops&shared_credentials_files=" + url.QueryEscape(file), "PROFILE/", "", ""},
		{"assume_role.role_arn=" + arn + "&assume_role.external_id=ext&assume_role.duration=1h", "ASIA", "AssumeRole", "DurationSeconds=3600&ExternalId=ext"},
		{"role_arn=" + arn + "&session_name=flat", "ASIA", "AssumeRole", "RoleSessionName=flat"},
		{"assume_role_with_web_identity.role_arn=" + arn + "&assume_role_with_web_identity.web_identity_token=token", "ASIA", "AssumeRoleWithWebIdentity", "WebIdentityToken=token"},
	} {
		s := c.site(t)
		_, err := s.open(test.query).Read(t.Context())
		wantError(t, err, backend.ErrNoState, "")
		if got := s.last("GET state").Header.Get("Authorization"); !strings.Contains(got, "Credential="+test.signer) {
			t.Errorf("%s: signed as %s", test.query, got)
		}
		if test.action != "" && !strings.Contains(s.last(test.action).body, test.sent) {
			t.Errorf("%s: sent %s", test.query, s.last(test.action).body)
		}
	}
	for _, key := range []string{"allowed_account_ids=1", "forbidden_account_ids=123456789012"} {
		_, err := c.site(t).open(key).Read(t.Context())
		wantError(t, err, backend.ErrDenied, "account 123456789012")
	}
}

func testNetwork(t *testing.T, c *cloud) {
	s := c.site(t)
	server := httptest.NewUnstartedServer(s)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	secure := "max_retries=0&endpoints.s3=" + server.URL
	_, err := s.open(secure).Read(t.Context())
	wantError(t, err, backend.ErrUnreachable, "certificate")
	for _, query := range []string{
		secure + "&insecure=true", secure + "&custom_ca_bundle=" + url.QueryEscape(bundle),
		"endpoints.s3=http://store.test&use_path_style=true&http_proxy=" + s.url,
	} {
		_, err := s.open(query).Read(t.Context())
		wantError(t, err, backend.ErrNoState, "")
	}
}
