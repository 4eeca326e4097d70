package azurerm

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/google/uuid"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/resttest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const testKey = "team a/app.tfstate"

var must = backendtest.Must

// site is a container on the emulator.
type site struct {
	t         *testing.T
	server    *testenv.Azurite
	container string
}

func newSite(t *testing.T, server *testenv.Azurite) site {
	s := site{t, server, uuid.NewString()}
	_, err := s.client().Create(t.Context(), nil)
	must(t, err)
	return s
}

func (s site) open(filter resttest.Filter, pairs ...string) *states {
	settings := backend.NewSettings(nil)
	usual := []string{"storage_account_name", testenv.AzuriteAccount, "container_name", s.container, "key", testKey, "access_key", s.server.Key, "metadata_host", s.server.MetadataHost}
	for pair := range slices.Chunk(append(usual, pairs...), 2) {
		settings.Set(pair[0], pair[1])
	}
	opened, err := open(settings, func() *http.Client { return filter.Client(s.server.Transport) })
	must(s.t, errors.Join(err, settings.Err(Driver.Type)))
	return opened.(*states)
}

func (s site) store(filter resttest.Filter, pairs ...string) *store {
	opened, err := s.open(filter, pairs...).Store(backend.DefaultWorkspace)
	must(s.t, err)
	return opened.(*store)
}

func (s site) client() *container.Client {
	client, err := s.open(nil).account.client(s.t.Context())
	must(s.t, err)
	return client
}

func (s site) sasToken(permissions string) string {
	credential, err := container.NewSharedKeyCredential(testenv.AzuriteAccount, s.server.Key)
	must(s.t, err)
	signed, err := sas.BlobSignatureValues{ContainerName: s.container, Permissions: permissions, ExpiryTime: time.Now().Add(time.Hour).UTC(), Version: "2021-08-06"}.SignWithSharedKey(credential)
	must(s.t, err)
	return signed.Encode()
}

// tamper borrows the lease, since the server refuses any other write to a locked blob.
func (s site) tamper(data []byte) {
	lock, p, err := s.store(nil).inspect(s.t.Context())
	must(s.t, err)
	s.put(testKey, data, &blockblob.UploadOptions{Metadata: p.metadata, AccessConditions: accessConditions(value(lock).ID, "")})
}

func (s site) put(name string, data []byte, options *blockblob.UploadOptions) {
	_, err := s.client().NewBlockBlobClient(name).Upload(s.t.Context(), streaming.NopCloser(bytes.NewReader(data)), options)
	must(s.t, err)
}

// blobs names all that the container holds, empty or not.
func (s site) blobs() (names []string) {
	page, err := s.client().NewListBlobsFlatPager(nil).NextPage(s.t.Context())
	must(s.t, err)
	for _, item := range page.Segment.BlobItems {
		names = append(names, *item.Name)
	}
	return names
}

func testGzip(t *testing.T, s site) {
	read := func(text []byte) ([]byte, error) {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, err := writer.Write(text)
		must(t, errors.Join(err, writer.Close()))
		s.put(testKey, packed.Bytes(), &blockblob.UploadOptions{HTTPHeaders: &blob.HTTPHeaders{BlobContentEncoding: new("gzip")}})
		return s.store(nil).Read(t.Context())
	}
	state := backendtest.State(1, 0)
	if got, err := read(state); err != nil || !bytes.Equal(got, state) {
		t.Errorf("got %.40q and %v", got, err)
	}
	if _, err := read(make([]byte, 65<<20)); !errors.Is(err, textenc.ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := testenv.StartAzurite(t)
	resttest.Run(t, func(t *testing.T) resttest.Subject {
		s := newSite(t, server)
		return resttest.Subject{Open: func(filter resttest.Filter) backend.Store { return s.store(filter) }, Tamper: s.tamper, Secret: server.Key}
	})
}

func TestInterop(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.StartAzurite(t))
	backendtest.Interop(t, backendtest.Remote{
		Block: fmt.Sprintf("backend \"azurerm\" {\nstorage_account_name = %q\ncontainer_name = %q\nkey = \"team/app.tfstate\"\nmetadata_host = %q\n}",
			testenv.AzuriteAccount, s.container, s.server.MetadataHost),
		Env:     append(s.server.Env(), "ARM_ACCESS_KEY="+s.server.Key),
		URL:     fmt.Sprintf("azurerm://%s/%s/team/app.tfstate?metadata_host=%s", testenv.AzuriteAccount, s.container, s.server.MetadataHost),
		Prefix:  fmt.Sprintf("azurerm://%s/%s/moved/?metadata_host=%s", testenv.AzuriteAccount, s.container, s.server.MetadataHost),
		Pattern: fmt.Sprintf("azurerm://%s/%s?metadata_host=%s", testenv.AzuriteAccount, s.container, s.server.MetadataHost),
		Secrets: []string{s.server.Key},
	})
}

func TestBlobs(t *testing.T) {
	t.Parallel()
	server := testenv.StartAzurite(t)
	for name, test := range map[string]func(*testing.T, site){
		"missing container": testMissingContainer,
		"placeholder":       testPlaceholder,
		"metadata is kept":  testMetadata,
		"bare lease":        testBareLease,
		"snapshots":         testSnapshots,
		"versions":          testVersions,
		"gzip":              testGzip,
		"SAS token":         testSASToken,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, server))
		})
	}
}

func testMissingContainer(t *testing.T, s site) {
	s.container = "typo"
	_, readErr := s.store(nil).Read(t.Context())
	_, lockErr := s.store(nil).Lock(t.Context(), backend.NewLockInfo("test"))
	_, locksErr := s.store(nil).Locks(t.Context())
	_, listErr := s.open(nil).List(t.Context())
	for i, err := range []error{readErr, lockErr, locksErr, listErr} {
		if !errors.Is(err, backend.ErrNoContainer) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func testPlaceholder(t *testing.T, s site) {
	s.put(testKey+"env:prod", []byte("{}"), nil)
	blue, err := s.open(nil).Store("blue")
	must(t, err)
	for _, crashed := range []bool{false, true} {
		held := backendtest.Lock(t, blue)
		if names, err := s.open(nil).List(t.Context()); !slices.Equal(names, []string{"default", "prod"}) {
			t.Errorf("workspaces: %q, %v", names, err)
		}
		if crashed {
			must(t, blue.(*store).Release(t.Context(), held.(*session).leaseID))
		} else {
			must(t, held.Unlock(t.Context()))
		}
		if names := s.blobs(); len(names) != 1 {
			t.Errorf("left behind: %q", names)
		}
	}
	s.put(testKey, nil, nil)
	must(t, backendtest.Lock(t, s.store(nil)).Unlock(t.Context()))
	if !slices.Contains(s.blobs(), testKey) {
		t.Error("an empty blob that was not ours was deleted")
	}
}

func testMetadata(t *testing.T, s site) {
	s.put(testKey, backendtest.State(0, 0), &blockblob.UploadOptions{Metadata: metadata{"owner": new("platform")}})
	held := backendtest.Lock(t, s.store(nil))
	must(t, held.Write(t.Context(), backendtest.State(1, 0)))
	if locks, err := s.store(nil).Locks(t.Context()); len(locks) != 1 || locks[0].Holder == nil {
		t.Errorf("after a write the locks are %+v, %v", locks, err)
	}
	must(t, held.Unlock(t.Context()))
	if p, err := s.store(nil).properties(t.Context(), ""); len(p.metadata) != 1 || value(p.metadata["owner"]) != "platform" {
		t.Errorf("metadata: %v, %v", p.metadata, err)
	}
}

func testBareLease(t *testing.T, s site) {
	s.tamper(backendtest.State(0, 0))
	store := s.store(nil)
	// A lease that is broken in the portal leaves its info, which says nothing of the next lease.
	earlier := backendtest.Lock(t, store).(*session)
	must(t, store.breakLease(t.Context(), properties{etag: earlier.seen.etag}))
	_, err := store.acquire(t.Context(), uuid.NewString())
	must(t, err)

	locks, err := store.Locks(t.Context())
	if err != nil || len(locks) != 1 || locks[0].Holder != nil {
		t.Fatalf("locks: %+v, %v", locks, err)
	}
	if err := store.Release(t.Context(), earlier.leaseID); !errors.Is(err, backend.ErrNoSuchLock) {
		t.Fatalf("releasing the earlier lock: %v", err)
	}
	if _, err := store.Lock(t.Context(), backend.NewLockInfo("test")); !errors.As(err, new(*backend.LockedError)) {
		t.Fatalf("lock: %v", err)
	}
	must(t, store.Release(t.Context(), locks[0].ID))
	must(t, backendtest.Lock(t, store).Write(t.Context(), backendtest.State(1, 0)))
}

func testSnapshots(t *testing.T, s site) {
	for serial, snapshot := range []string{"true", "true", "true", "false"} {
		held := backendtest.Lock(t, s.store(nil, "snapshot", snapshot))
		must(t, errors.Join(held.Write(t.Context(), backendtest.State(serial, 0)), held.Unlock(t.Context())))
	}
	versions, err := s.store(nil).Versions(t.Context())
	if err != nil || len(versions) != 2 {
		t.Fatalf("versions: %+v, %v", versions, err)
	}
	for age, version := range versions {
		if data, err := s.store(nil).ReadVersion(t.Context(), version.ID); !bytes.Equal(data, backendtest.State(1-age, 0)) {
			t.Errorf("%+v holds %q, %v", version, data, err)
		}
	}
	for _, id := range []string{"", "snapshot-", "snapshot-2001-01-01T00:00:00.0000000Z", "other-2001-01-01T00:00:00Z"} {
		if data, err := s.store(nil).ReadVersion(t.Context(), id); err == nil {
			t.Errorf("version %q holds %q", id, data)
		}
	}
}

// The emulator has no blob versioning, so this answers in its place.
func testVersions(t *testing.T, s site) {
	const older, newer = "2020-01-01T00:00:00.0000000Z", "2021-01-01T00:00:00.0000000Z"
	store := s.store(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.URL.Query().Get("comp") == "list" {
			entry := "<Blob><Name>%s</Name><VersionId>%s</VersionId><IsCurrentVersion>%t</IsCurrentVersion><Properties><Content-Length>2</Content-Length></Properties></Blob>"
			return resttest.Answer(r, http.StatusOK, fmt.Sprintf("<EnumerationResults><Blobs>"+entry+entry+entry+"</Blobs></EnumerationResults>",
				testKey, older, false, testKey, newer, true, testKey+"env:prod", newer, true))
		} else if id := r.URL.Query().Get("versionid"); id != "" {
			return resttest.Answer(r, http.StatusOK, id)
		}
		return next.RoundTrip(r)
	})
	versions, err := store.Versions(t.Context())
	if err != nil || len(versions) != 2 || !versions[0].Current || versions[1].Current {
		t.Fatalf("versions: %+v, %v", versions, err)
	}
	if data, err := store.ReadVersion(t.Context(), versions[1].ID); string(data) != older {
		t.Errorf("read %q, %v", data, err)
	}
}

func testSASToken(t *testing.T, s site) {
	with := func(token string, filter resttest.Filter) *store {
		return s.store(filter, "access_key", "", "sas_token", "?"+token)
	}
	must(t, backendtest.Lock(t, with(s.sasToken("rwdl"), nil)).Write(t.Context(), backendtest.State(1, 0)))

	readOnly := s.sasToken("r")
	_, denied := with(readOnly, nil).Lock(t.Context(), backend.NewLockInfo("test"))
	_, cut := with(readOnly, func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.URL.Host == testenv.AzuriteHost {
			return nil, io.EOF
		}
		return next.RoundTrip(r)
	}).Read(t.Context())
	_, wrongKey := s.store(nil, "access_key", "d3Jvbmc=").Read(t.Context())
	if !errors.Is(denied, backend.ErrDenied) || !errors.Is(cut, backend.ErrUnreachable) || !errors.Is(wrongKey, backend.ErrDenied) || strings.Contains(fmt.Sprint(denied, cut), "sig=") {
		t.Errorf("read-only: %v\ncut: %v\nwrong key: %v", denied, cut, wrongKey)
	}
}

func TestLocations(t *testing.T) {
	testenv.Setenv(t, nil)
	for _, c := range []struct{ url, environment, workspace, want string }{
		{"azurerm://Acct/c/a%20b/k", "", "default", "azurerm://acct/c/a%20b/k"},
		{"azurerm://acct/c/k", "Global", "prod", "azurerm://acct/c/kenv:prod"},
		{"azurerm://acct/c/k", "china", "default", "azurerm://acct/c/k?environment=china"},
		{"azurerm://acct/c/k", "german", "default", `does not implement the azurerm backend's environment "german"`},
		{"azurerm://acct/c", "", "default", "ACCOUNT/CONTAINER/KEY"},
		{"azurerm://acct.blob.example.test/c/k", "", "default", "letters and digits only"},
	} {
		got, err := func() (string, error) {
			u, _ := url.Parse(c.url)
			settings, err := Driver.FromURL(u)
			if err != nil {
				return "", err
			}
			settings.Set("environment", c.environment)
			settings.Set("sas_token", "sig=secret")
			opened, err := Driver.Open(settings)
			if err != nil {
				return "", err
			}
			store, err := opened.Store(c.workspace)
			return store.Location(), err
		}()
		if got != c.want && (err == nil || !strings.HasSuffix(err.Error(), c.want)) {
			t.Errorf("%+v: %q, %v", c, got, err)
		}
	}
}
