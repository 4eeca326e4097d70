package cos

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/resttest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const testObject = "team a/app/terraform.tfstate"

var must = backendtest.Must

// site is an account on the stand-in, which answers every request of its clients within the process.
type site struct {
	t      *testing.T
	server *testenv.COS
}

func newSite(t *testing.T) site { return site{t, testenv.NewCOS()} }

// settings takes pairs of a key and its value. A key in capitals is a variable.
func (s site) settings(pairs ...string) *backend.Settings {
	settings := backend.NewSettings(nil)
	settings.Env = map[string]string{}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TENCENTCLOUD_") {
			settings.Env[name] = ""
		}
	}
	usual := []string{
		"bucket", testenv.COSVersionedBucket, "region", testenv.COSRegion, "prefix", "team a//app/",
		"secret_id", testenv.COSSecretID, "secret_key", testenv.COSSecretKey, "shared_credentials_dir", s.t.TempDir(),
	}
	for pair := range slices.Chunk(append(usual, pairs...), 2) {
		if pair[0] == strings.ToUpper(pair[0]) {
			settings.Env[pair[0]] = pair[1]
		} else {
			settings.Set(pair[0], pair[1])
		}
	}
	return settings
}

func (s site) store(filter resttest.Filter, pairs ...string) *store {
	settings := s.settings(pairs...)
	workspaces, err := open(settings, func() *http.Client { return filter.Client(s.server) })
	must(s.t, errors.Join(err, settings.Err(Driver.Type)))
	opened, err := workspaces.Store(backend.DefaultWorkspace)
	must(s.t, err)
	return opened.(*store)
}

func (s site) put(name string, data []byte) {
	s.server.Put(testenv.COSVersionedBucket, name, data, md5Of(data))
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, backend.ErrNoState) {
		t.Errorf("want an error with %q, got %v", want, err)
	}
}

// TestConformance uses the bucket with versioning, where only the tag makes locking atomic.
func TestConformance(t *testing.T) {
	t.Parallel()
	resttest.Run(t, func(t *testing.T) resttest.Subject {
		s := newSite(t)
		return resttest.Subject{
			Open:   func(filter resttest.Filter) backend.Store { return s.store(filter) },
			Tamper: func(data []byte) { s.put(testObject, data) },
			Secret: testenv.COSSecretKey,
		}
	})
}

func TestInterop(t *testing.T) {
	t.Parallel()
	role := fmt.Sprintf("assume_role {\nrole_arn = %q\nsession_name = \"test\"\nsession_duration = 3600\n}", testenv.COSRole)
	for tool, with := range map[string]struct{ bucket, settings string }{
		"terraform": {testenv.COSVersionedBucket, fmt.Sprintf("endpoint = %q", testenv.COSEndpoint)},
		"tofu":      {testenv.COSBucket, role},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			at := func(path string) string { return "cos://" + with.bucket + path + "?region=" + testenv.COSRegion }
			backendtest.Interop(t, backendtest.Remote{
				Tool:    tool,
				Block:   fmt.Sprintf("backend \"cos\" {\nbucket = %q\nregion = %q\nprefix = \"team/app\"\n%s\n}", with.bucket, testenv.COSRegion, with.settings),
				Env:     testenv.StartCOS(t).Env(),
				URL:     at("/team/app/terraform.tfstate"),
				Pattern: at("/team/**"),
				Prefix:  at("/moved/"),
				Secrets: []string{testenv.COSSecretKey},
			})
		})
	}
}

func TestUploadsAndVersions(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for serial, test := range []struct {
		pairs []string
		want  string
	}{{nil, "private AES256"}, {[]string{"acl", "public-read", "encrypt", "false", "accelerate", "true"}, "public-read "}} {
		session := backendtest.Lock(t, s.store(nil, test.pairs...))
		must(t, session.Write(t.Context(), backendtest.State(serial, 0)))
		for _, name := range []string{testObject, testObject + lockSuffix} {
			data, header := s.server.Object(testenv.COSVersionedBucket, name)
			got := header.Get("X-Cos-Acl") + " " + header.Get("X-Cos-Server-Side-Encryption")
			if got != test.want || header.Get(md5Header) != md5Of(data) {
				t.Errorf("with %q, %s has the headers %v", test.pairs, name, header)
			}
		}
		must(t, session.Unlock(t.Context()))
	}
	versions, err := s.store(nil).Versions(t.Context())
	if err != nil || len(versions) != 2 || !versions[0].Current {
		t.Fatalf("the versions are %+v, %v", versions, err)
	}
	first, err := s.store(nil).ReadVersion(t.Context(), versions[1].ID)
	if !bytes.Equal(first, backendtest.State(0, 0)) {
		t.Errorf("the first version is %q, %v", first, err)
	}
}

func TestWorkspacesBeyondOnePage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for i := range 1001 {
		s.put(fmt.Sprintf("team a/app/other/%d.tfstate", i), nil)
	}
	s.put("team a/app/prod/terraform.tfstate", nil)
	s.put("team a/apple/terraform.tfstate", nil)
	names, err := s.store(nil).bucket.List(t.Context())
	if !slices.Equal(names, []string{"default", "prod"}) {
		t.Errorf("the workspaces are %q, %v", names, err)
	}
}

func TestTagLeftBehind(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	keepsTag := func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		if request.Header.Get("X-TC-Action") == "DeleteTag" {
			return nil, io.ErrUnexpectedEOF
		}
		return next.RoundTrip(request)
	}
	other := s.store(nil)
	cure := "`tfsurgeon unlock " + other.tagID() + "`"
	says(t, backendtest.Lock(t, s.store(keepsTag)).Unlock(t.Context()), cure)
	_, err := other.Lock(t.Context(), backend.NewLockInfo("test"))
	says(t, err, cure)
	locks, err := other.Locks(t.Context())
	if err != nil || len(locks) != 1 || locks[0].ID != other.tagID() || locks[0].Leftover {
		t.Fatalf("the locks are %+v, %v", locks, err)
	}
	must(t, other.Release(t.Context(), locks[0].ID))

	// A holder that is killed a moment later leaves both the tag and the file, which one release removes.
	backendtest.Lock(t, s.store(keepsTag))
	locks, err = other.Locks(t.Context())
	must(t, err)
	must(t, other.Release(t.Context(), locks[0].ID))
	backendtest.Lock(t, other)
}

func TestFailuresAreToldApart(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	answering := func(status int, body string) resttest.Filter {
		return func(request *http.Request, _ http.RoundTripper) (*http.Response, error) {
			return resttest.Answer(request, status, body)
		}
	}
	expired := s.store(nil, "cam_role_name", testenv.COSInstanceRole)
	must(t, expired.checkFree(t.Context()))
	s.server.ExpireTokens()
	for _, test := range []struct {
		store        *store
		ofCOS, ofTag string
	}{
		{s.store(nil, "secret_key", "wrong"), `denied ("SignatureDoesNotMatch"`, `denied ("AuthFailure.SignatureFailure"`},
		{s.store(nil, "secret_id", "", "secret_key", ""), "no keys were found", "no keys were found"},
		{s.store(nil, "assume_role.role_arn", "other", "assume_role.session_name", "s"), `role "other": access was denied`, "denied"},
		{s.store(nil, "cam_role_name", "other"), "no such role", "no such role"},
		{s.store(nil, "bucket", "missing-1"), "no such bucket", ""},
		{expired, "token has expired", "token has expired"},
		{s.store(answering(http.StatusNotFound, "")), "404", "404"},
		{s.store(answering(http.StatusServiceUnavailable, "<Error><Code>SlowDown</Code></Error>")), "limiting the rate", ""},
		{s.store(answering(http.StatusOK, `{"Response":{"Error":{"Code":"RequestLimitExceeded"}}}`)), "lacks the X-Cos-Meta-Md5", "limiting the rate"},
	} {
		_, err := test.store.Read(t.Context())
		says(t, err, test.ofCOS)
		if test.ofTag == "" {
			continue
		}
		err = test.store.takeTag(t.Context())
		says(t, err, test.ofTag)
		if errors.As(err, new(*backend.StillLockedError)) || errors.As(err, new(*backend.LockedError)) {
			t.Errorf("a refusal is taken for a lock: %v", err)
		}
	}
}

func TestChainOfCredentials(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	dir := t.TempDir()
	own := fmt.Sprintf(`"secretId": " %s ", "secretKey": %q`, testenv.COSSecretID, testenv.COSSecretKey)
	must(t, os.WriteFile(filepath.Join(dir, "default.credential"), []byte("{"+own+"}"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "ci.credential"), fmt.Appendf(nil, `{%s, "role-arn": %q, "role-session-name": "s"}`, own, testenv.COSRole), 0o600))
	noKeys := []string{"secret_id", "", "secret_key", "", "shared_credentials_dir", dir}
	for _, test := range []struct {
		pairs  []string
		signer string
	}{
		{[]string{"shared_credentials_dir", dir, "profile", "ci"}, testenv.COSSecretID},
		{noKeys, testenv.COSSecretID},
		{slices.Concat(noKeys, []string{"TENCENTCLOUD_PROFILE", "ci"}), "role-"},
		{[]string{"cam_role_name", testenv.COSInstanceRole}, "instance-"},
		{[]string{roleVariable, testenv.COSRole, sessionVariable, "s", "domain", "internal.tencentcloudapi.com"}, "role-"},
		{[]string{roleVariable, "other", sessionVariable, "s", "assume_role.role_arn", testenv.COSRole}, "role-"},
	} {
		opened := s.store(nil, test.pairs...)
		_, err := opened.Locks(t.Context())
		if signer := opened.bucket.login.current.id; err != nil || !strings.HasPrefix(signer, test.signer) {
			t.Errorf("with %q, requests are signed by %q: %v", test.pairs, signer, err)
		}
	}

	brief := s.store(nil, "assume_role.role_arn", testenv.COSRole, "assume_role.session_name", "s", "assume_role.session_duration", "30")
	session := backendtest.Lock(t, brief)
	s.server.ExpireTokens()
	must(t, session.Unlock(t.Context()))
}

func TestBadSettings(t *testing.T) {
	t.Parallel()
	for key, value := range map[string]string{
		"bucket": "a.example/", "region": "", "prefix": "/a", "key": "../../../a", "acl": "public-read-write",
		"endpoint": "https://example.test", "encrypt": "perhaps", "kms_key_id": "k", "assume_role.source_identity": "me",
	} {
		_, err := backendtest.Location(Driver, newSite(t).settings(key, value))
		says(t, err, key)
	}
}
