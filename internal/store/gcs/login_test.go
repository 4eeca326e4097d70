package gcs

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/resttest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// fakeGoogle answers for Google's token services in this process, and notes the token that storage is given.
func fakeGoogle(presented *string) resttest.Filter {
	return func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if r.Method == http.MethodGet {
			*presented = token
			return next.RoundTrip(r)
		}
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path == "/v1/projects/-/serviceAccounts/deploy@p:generateAccessToken" && strings.Contains(string(body), `"delegates":["projects/-/serviceAccounts/hop@p"]`):
			return resttest.Answer(r, http.StatusOK, `{"accessToken":"deploy-for-`+token+`","expireTime":"2100-01-01T00:00:00Z"}`)
		case strings.Contains(string(body), "jwt-bearer"):
			return resttest.Answer(r, http.StatusOK, `{"access_token":"robot","expires_in":3600}`)
		case strings.Contains(string(body), "refresh_token=valid"):
			return resttest.Answer(r, http.StatusOK, `{"access_token":"person","expires_in":3600}`)
		}
		return resttest.Answer(r, http.StatusNotFound, `{"error":"invalid_grant"}`)
	}
}

func TestLogin(t *testing.T) {
	server := testenv.StartGCS(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	robot := fmt.Sprintf(`{"type":"service_account","client_email":"robot@p","token_uri":"http://%s/token","private_key":%q}`,
		server.Host, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	person := `{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":"valid","token_uri":"http://` + server.Host + `/token"}`
	file := filepath.Join(t.TempDir(), "person.json")
	must(t, os.WriteFile(file, []byte(person), 0o600))

	for name, c := range map[string]struct {
		settings, env []string
		want          string // the token, or part of the error
		denied        bool
	}{
		"default credentials": {want: "person"},
		"key in the block":    {settings: []string{"credentials", robot}, env: []string{"GOOGLE_CREDENTIALS=" + file}, want: "robot"},
		"backend's variable":  {env: []string{"GOOGLE_BACKEND_CREDENTIALS=" + file, "GOOGLE_CREDENTIALS=" + robot}, want: "person"},
		"token before key":    {settings: []string{"credentials", robot}, env: []string{"GOOGLE_OAUTH_ACCESS_TOKEN=given"}, want: "given"},
		"impersonation":       {settings: []string{"impersonate_service_account_delegates", "hop@p"}, env: []string{"GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=deploy@p"}, want: "deploy-for-person"},
		"no such account":     {settings: []string{"impersonate_service_account", "typo@p"}, want: "typo@p", denied: true},
		"revoked":             {settings: []string{"credentials", strings.Replace(person, "valid", "revoked", 1)}, want: "invalid_grant", denied: true},
		"truncated key":       {settings: []string{"credentials", robot[:200]}, want: "credentials is not JSON"},
		"short encryption":    {settings: []string{"encryption_key", "PRIVATE="}, want: "32 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Setenv(t, append([]string{"GOOGLE_APPLICATION_CREDENTIALS=" + file, "GCE_METADATA_HOST=" + server.Host}, c.env...))
			var got string
			_, err := newSite(t, server).store(fakeGoogle(&got), append([]string{"access_token", ""}, c.settings...)...).Read(t.Context())
			if errors.Is(err, backend.ErrNoState) {
				if got != c.want {
					t.Errorf("the token is %q, want %q", got, c.want)
				}
			} else if !strings.Contains(err.Error(), c.want) || errors.Is(err, backend.ErrDenied) != c.denied || strings.Contains(err.Error(), "PRIVATE") {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestBilledProject(t *testing.T) {
	server := testenv.StartGCS(t)
	person := `{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":"valid","quota_project_id":"own","token_uri":"http://` + server.Host + `/token"}`
	for variable, want := range map[string]string{"": "own", "named": "named"} {
		testenv.Setenv(t, []string{"GOOGLE_CLOUD_QUOTA_PROJECT=" + variable, "GCE_METADATA_HOST=" + server.Host})
		var got string
		note := func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			got = r.Header.Get("X-Goog-User-Project")
			return fakeGoogle(new(string))(r, next)
		}
		_, err := newSite(t, server).store(note, "access_token", "", "credentials", person).Read(t.Context())
		if !errors.Is(err, backend.ErrNoState) || got != want {
			t.Errorf("billed %q, %v; want %q", got, err, want)
		}
	}
}

func TestVariablesThatChooseTheServer(t *testing.T) {
	testenv.Setenv(t, nil)
	tofu := backend.Tool{Version: "1.12.6", OpenTofu: true}
	for _, test := range []struct {
		tool                  backend.Tool
		variable, value, want string
	}{
		{tofu, "STORAGE_EMULATOR_HOST", "127.0.0.1:9", "gs://b?storage_custom_endpoint=http%3A%2F%2F127.0.0.1%3A9%2Fstorage%2Fv1%2F"},
		{backend.Tool{Version: "1.15.5"}, "GOOGLE_BACKEND_UNIVERSE_DOMAIN", "sovereign.test", "gs://b"},
		{tofu, "GOOGLE_BACKEND_UNIVERSE_DOMAIN", "sovereign.test", ""},
	} {
		s := backendtest.BlockSettings(t, `{"bucket":"b"}`, test.tool)
		s.Env = map[string]string{test.variable: test.value}
		got, err := backendtest.Location(Driver, s)
		if got != test.want || got == "" && !errors.As(err, new(*backend.UnimplementedError)) {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}
