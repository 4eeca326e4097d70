package gcs

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/resttest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const testToken = "ya29.not-for-output"

var must = backendtest.Must

// site is a bucket on the emulator, which is the only host that its clients reach.
type site struct {
	t      *testing.T
	server *testenv.GCS
	bucket string
}

func newSite(t *testing.T, server *testenv.GCS) site {
	return site{t, server, server.NewBucket(t, true)}
}

func (s site) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host != s.server.Host {
		return nil, fmt.Errorf("tests may not reach %s", request.URL.Host)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (s site) open(filter resttest.Filter, pairs ...string) *bucket {
	settings := backend.NewSettings(nil)
	for pair := range slices.Chunk(append([]string{"bucket", s.bucket, "prefix", "team a/app", "access_token", testToken, "storage_custom_endpoint", s.server.Endpoint()}, pairs...), 2) {
		settings.Set(pair[0], pair[1])
	}
	opened, err := open(settings, func() *http.Client { return filter.Client(s) })
	must(s.t, errors.Join(err, settings.Err(Driver.Type)))
	return opened.(*bucket)
}

func (s site) store(filter resttest.Filter, pairs ...string) *store {
	opened, err := s.open(filter, pairs...).Store(backend.DefaultWorkspace)
	must(s.t, err)
	return opened.(*store)
}

func (s site) put(name string, data []byte) {
	b := s.open(nil)
	_, found, err := b.download(s.t.Context(), b.prefix+name, absent, nil)
	must(s.t, err)
	_, _, err = b.upload(s.t.Context(), upload{name: b.prefix + name, data: data, replaces: found})
	must(s.t, err)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := testenv.StartGCS(t)
	resttest.Run(t, func(t *testing.T) resttest.Subject {
		s := newSite(t, server)
		return resttest.Subject{
			Open:   func(filter resttest.Filter) backend.Store { return s.store(filter) },
			Tamper: func(data []byte) { s.put("default.tfstate", data) },
			Secret: testToken,
		}
	})
}

func TestInterop(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.StartGCS(t))
	backendtest.Interop(t, backendtest.Remote{
		Block:   fmt.Sprintf("backend \"gcs\" {\nbucket = %q\nprefix = \"/team//app\"\nstorage_custom_endpoint = %q\n}", s.bucket, s.server.Endpoint()),
		Env:     append(s.server.Env(), "GOOGLE_OAUTH_ACCESS_TOKEN="+testToken),
		URL:     "gs://" + s.bucket + "/team/app?storage_custom_endpoint=" + s.server.Endpoint(),
		Pattern: "gs://" + s.bucket + "/*/**?storage_custom_endpoint=" + s.server.Endpoint(),
		Prefix:  "gs://" + s.bucket + "/moved/?storage_custom_endpoint=" + s.server.Endpoint(),
		Secrets: []string{testToken},
	})
}

func TestMissingBucket(t *testing.T) {
	t.Parallel()
	s := site{t, testenv.StartGCS(t), "typo"}
	_, readErr := s.store(nil).Read(t.Context())
	_, lockErr := s.store(nil).Lock(t.Context(), backend.NewLockInfo("test"))
	_, locksErr := s.store(nil).Locks(t.Context())
	_, listErr := s.open(nil).List(t.Context())
	for _, err := range []error{readErr, lockErr, locksErr, listErr} {
		if !errors.Is(err, backend.ErrNoContainer) {
			t.Errorf("got %v", err)
		}
	}
}

func TestWorkspaces(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.StartGCS(t))
	for _, name := range []string{"prod.tfstate", "blue.tfstate", "locked.tflock", "nested/other.tfstate"} {
		s.put(name, []byte("{}"))
	}
	if names, err := s.open(nil).List(t.Context()); !slices.Equal(names, []string{"blue", "default", "prod"}) {
		t.Errorf("got %q, %v", names, err)
	}
}

func TestUnreadableLock(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.StartGCS(t))
	s.put("default.tflock", []byte("{torn"))
	locks, err := s.store(nil).Locks(t.Context())
	if err != nil || len(locks) != 1 || locks[0].Holder != nil {
		t.Fatalf("locks: %+v, %v", locks, err)
	}
	_, err = s.store(nil).Lock(t.Context(), backend.NewLockInfo("test"))
	if !errors.As(err, new(*backend.LockedError)) || !strings.Contains(err.Error(), locks[0].ID) {
		t.Fatalf("lock: %v", err)
	}
	must(t, s.store(nil).Release(t.Context(), locks[0].ID))
	backendtest.Lock(t, s.store(nil))
}

func TestVersions(t *testing.T) {
	t.Parallel()
	server := testenv.StartGCS(t)
	kept, unkept := newSite(t, server), site{t, server, server.NewBucket(t, false)}
	for serial := range 3 {
		kept.put("default.tfstate", backendtest.State(serial, 0))
		unkept.put("default.tfstate", backendtest.State(serial, 0))
	}
	kept.put("default.tfstate.backup", []byte("{}"))
	versions, err := kept.store(nil).Versions(t.Context())
	if err != nil || len(versions) != 3 {
		t.Fatalf("versions: %+v, %v", versions, err)
	}
	for age, version := range versions {
		if data, err := kept.store(nil).ReadVersion(t.Context(), version.ID); !bytes.Equal(data, backendtest.State(2-age, 0)) || version.Current != (age == 0) {
			t.Errorf("%+v holds %q, %v", version, data, err)
		}
	}
	for _, id := range []string{"0", "7", "latest"} {
		if data, err := kept.store(nil).ReadVersion(t.Context(), id); err == nil {
			t.Errorf("version %s holds %q", id, data)
		}
	}
	if versions, err := unkept.store(nil).Versions(t.Context()); err != nil || len(versions) > 0 {
		t.Errorf("without versioning: %+v, %v", versions, err)
	}
}

// The emulator encrypts nothing, so this looks at the requests.
func TestEncryption(t *testing.T) {
	t.Parallel()
	server := testenv.StartGCS(t)
	const kms = "projects/p/locations/l/keyRings/r/cryptoKeys/k"
	key := strings.Repeat("A", 43) + "="
	for name, c := range map[string]struct {
		settings []string
		bare     bool
		want     []string
	}{
		"supplied": {[]string{"encryption_key", key}, false, []string{"GET state " + key, "POST state " + key}},
		"managed":  {[]string{"kms_encryption_key", kms}, false, []string{"POST state " + kms}},
		"from URL": {nil, true, []string{"POST state " + kms}},
		"none":     {},
	} {
		s := newSite(t, server)
		s.put("default.tfstate", backendtest.State(0, 0))
		var got []string
		store := s.store(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			if used := r.Header.Get("X-Goog-Encryption-Key") + r.URL.Query().Get("kmsKeyName"); used != "" {
				got = append(got, fmt.Sprint(r.Method, map[bool]string{true: " state ", false: " lock "}[strings.Contains(r.URL.String(), stateSuffix)], used))
			}
			if r.URL.Query().Has("prefix") {
				return resttest.Answer(r, http.StatusOK, `{"items":[{"name":"team a/app/default.tfstate","kmsKeyName":"`+kms+`/cryptoKeyVersions/3"}]}`)
			}
			return next.RoundTrip(r)
		}, c.settings...)
		store.bucket.bare = c.bare
		must(t, backendtest.Lock(t, store).Write(t.Context(), backendtest.State(1, 0)))
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: keys were sent with %q, want %q", name, got, c.want)
		}
	}
}

func TestLocations(t *testing.T) {
	testenv.Setenv(t, nil)
	for given, want := range map[string]string{
		"gs://b":                     "gs://b",
		"gs://b/":                    "gs://b",
		"gcs://b//x/./y/":            "gs://b/x/y",
		"gs://b/x%20y":               "gs://b/x%20y",
		"gs://b/x/default.tfstate":   "gs://b/x",
		"gs://b/terraform.tfstate/":  "gs://b/terraform.tfstate/",
		"gs://b/x/prod.tfstate":      `error: "gs://b/x/" with --workspace prod`,
		"gs:///x":                    "error: gs://BUCKET/PREFIX",
		"gs://someone:password@b/x/": "error: gs://BUCKET/PREFIX",
	} {
		u, err := url.Parse(given)
		must(t, err)
		settings, err := Driver.FromURL(u)
		if text, refused := strings.CutPrefix(want, "error: "); refused {
			if err == nil || !strings.Contains(testenv.WithHints(err), text) {
				t.Errorf("%s: %v", given, err)
			}
			continue
		}
		must(t, err)
		settings.Set("access_token", testToken)
		settings.Set("storage_custom_endpoint", "https://storage.googleapis.com/storage/v1/b")
		settings.Set("universe_domain", "example.test")
		opened, err := Driver.Open(settings)
		must(t, err)
		if store, _ := opened.Store(backend.DefaultWorkspace); store.Location() != want {
			t.Errorf("%s is %s, want %s", given, store.Location(), want)
		}
		if refusal, _ := errors.AsType[*backend.UnimplementedError](settings.Err("gcs")); refusal == nil || !slices.Equal(refusal.Keys, []string{"universe_domain"}) {
			t.Errorf("refused: %v", refusal)
		}
	}
}
