package azurerm

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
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

const fakeCLI = `#!/bin/sh
case "$*" in
"account show"*) echo sub ;;
*--subscription*) echo '{"accessToken":"cli-sub","expires_on":4102444800}' ;;
*) echo '{"accessToken":"cli","expires_on":4102444800}' ;;
esac
`

// fakeCloud issues tokens that name the proof they were given for, and trades any token for the account's key.
func fakeCloud(server *testenv.Azurite, presented *string) {
	handle := func(pattern string, answer func(*http.Request) string) {
		server.Cloud.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			body := answer(r)
			if strings.HasPrefix(body, `{"error"`) {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, body)
		})
	}
	token := func(text string) string { return fmt.Sprintf(`{"access_token":%q,"expires_in":3600}`, text) }
	bearerOf := func(r *http.Request) string { return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") }
	handle("/tenant/v2.0/.well-known/openid-configuration", func(r *http.Request) string {
		return fmt.Sprintf(`{"token_endpoint":"%[1]s/token","authorization_endpoint":"%[1]s/authorize","issuer":"%[1]s/v2.0"}`, "https://"+r.Host+"/tenant")
	})
	handle("POST /tenant/token", func(r *http.Request) string {
		proof := r.FormValue("client_secret") + r.FormValue("client_assertion")
		if proof == "expired-secret" {
			return `{"error":"invalid_client"}`
		} else if strings.HasPrefix(proof, "eyJ") {
			return token("certificate")
		}
		return token(proof)
	})
	handle("GET /github", func(r *http.Request) string {
		return `{"value":"` + bearerOf(r) + r.FormValue("job") + r.FormValue("audience") + `"}`
	})
	handle("POST /pipelines", func(r *http.Request) string {
		return `{"oidcToken":"` + bearerOf(r) + r.FormValue("serviceConnectionId") + `"}`
	})
	handle("GET /identity", func(r *http.Request) string { return token("managed-" + r.FormValue("client_id")) })
	const account = "/subscriptions/sub/resourceGroups/group/providers/Microsoft.Storage/storageAccounts/" + testenv.AzuriteAccount
	handle("GET "+account, func(r *http.Request) string {
		if bearerOf(r) == "zoned" {
			return `{"properties":{"primaryEndpoints":{"blob":"https://zone.azurite.test/"}}}`
		}
		return `{"properties":{"primaryEndpoints":{"blob":"https://` + testenv.AzuriteHost + `/"}}}`
	})
	handle("POST "+account+"/listKeys", func(r *http.Request) string {
		*presented = "key for " + bearerOf(r)
		return `{"keys":[{"permissions":"Read","value":"d3Jvbmc="},{"permissions":"FULL","value":"` + server.Key + `"}]}`
	})
}

func clientCertificate(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	must(t, err)
	return base64.StdEncoding.EncodeToString(append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})...))
}

func TestSignIn(t *testing.T) {
	s := newSite(t, testenv.StartAzurite(t))
	s.tamper(backendtest.State(1, 0))
	var presented string
	fakeCloud(s.server, &presented)
	// The emulator takes no made-up token, so the token is noted in its place.
	storage := func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok && r.URL.Host != s.server.MetadataHost {
			presented = token + " at " + r.URL.Host
			return resttest.Answer(r, http.StatusOK, "{}")
		}
		if r.URL.Host == "zone.azurite.test" {
			presented = "key at " + r.URL.Host
			return resttest.Answer(r, http.StatusOK, "{}")
		}
		if r.Header.Get("Authorization") == "Bearer lister" && r.Method == http.MethodGet {
			return resttest.Answer(r, http.StatusForbidden, "{}")
		}
		return next.RoundTrip(r)
	}
	dir, cloud := t.TempDir(), "https://"+s.server.MetadataHost
	must(t, os.WriteFile(filepath.Join(dir, "az"), []byte(fakeCLI), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "proof"), []byte("filed\n"), 0o600))

	for want, env := range map[string][]string{
		"key for secret":      {"ARM_CLIENT_SECRET=secret", "ARM_USE_OIDC=true", "ARM_OIDC_TOKEN=unused"},
		"key for certificate": {"ARM_CLIENT_SECRET=unused", "ARM_CLIENT_CERTIFICATE=" + clientCertificate(t)},
		"key for oidc":        {"ARM_USE_OIDC=true", "ARM_OIDC_TOKEN=oidc"},
		"key for filed":       {"ARM_USE_AKS_WORKLOAD_IDENTITY=true", "AZURE_FEDERATED_TOKEN_FILE=" + dir + "/proof"},
		"key for managed-app": {"ARM_USE_MSI=true", "ARM_MSI_ENDPOINT=" + cloud + "/identity"},
		"key for cli":         {"ARM_SUBSCRIPTION_ID=", "ARM_OIDC_TOKEN=unused"},
		"key for ado7":        {"ARM_USE_OIDC=true", "ARM_OIDC_REQUEST_URL=" + cloud + "/pipelines", "ARM_OIDC_REQUEST_TOKEN=ado", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID=7"},

		"key for gh1api://AzureADTokenExchange": {"ARM_USE_OIDC=true", "ACTIONS_ID_TOKEN_REQUEST_URL=" + cloud + "/github?job=1", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=gh"},
		"filed at " + testenv.AzuriteHost:       {"ARM_USE_AZUREAD=true", "ARM_CLIENT_SECRET_FILE_PATH=" + dir + "/proof"},
		"zoned at zone.azurite.test":            {"ARM_USE_AZUREAD=true", "ARM_USE_DNS_ZONE_ENDPOINT=true", "ARM_CLIENT_SECRET=zoned"},
		"key at zone.azurite.test":              {"ARM_CLIENT_SECRET=zoned"},
		"key at zone.azurite.test, given":       {"ARM_CLIENT_SECRET=zoned", "ARM_USE_DNS_ZONE_ENDPOINT=true", "ARM_ACCESS_KEY=" + s.server.Key},
		"key for lister":                        {"ARM_CLIENT_SECRET=lister"},
		"key for cli-sub":                       {"ARM_TENANT_ID="},

		backend.ErrDenied.Error():      {"ARM_CLIENT_SECRET=expired-secret"},
		backend.ErrNoContainer.Error(): {"ARM_SUBSCRIPTION_ID=other"},
		"no way to sign in":            {"ARM_USE_CLI=false"},
		"disagree":                     {"ARM_CLIENT_SECRET=expired-secret", "ARM_CLIENT_SECRET_FILE_PATH=" + dir + "/proof"},
	} {
		t.Run(want, func(t *testing.T) {
			testenv.Setenv(t, append([]string{"PATH=" + dir, "ARM_TENANT_ID=tenant", "ARM_CLIENT_ID=app", "ARM_SUBSCRIPTION_ID=sub"}, env...))
			presented = ""
			_, err := s.store(storage, "access_key", "", "resource_group_name", "group").Read(t.Context())
			if err == nil && presented != strings.TrimSuffix(want, ", given") || err != nil && (!strings.Contains(err.Error(), want) || errors.Is(err, backend.ErrNoState) || strings.Contains(err.Error(), "expired-secret")) {
				t.Errorf("presented %q, %v", presented, err)
			}
		})
	}
}

var (
	terraform = backend.Tool{Version: "1.15.5"}
	tofu      = backend.Tool{Version: "1.12.6", OpenTofu: true}
)

const oidcBlock = `{"storage_account_name":"a","container_name":"c","key":"k","use_oidc":true,"oidc_request_url":"https://ci.test/"}`

func TestOIDCFollowsTheTool(t *testing.T) {
	testenv.Setenv(t, nil)
	file := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(file, []byte("filed"), 0o600))
	echo := resttest.Filter(func(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
		return resttest.Answer(r, http.StatusOK, `{"value":"`+r.FormValue("audience")+r.FormValue("serviceConnectionId")+`"}`)
	})
	for _, test := range []struct {
		tool                  backend.Tool
		variable, value, want string
	}{
		{tofu, "AZURE_FEDERATED_TOKEN_FILE", file, "filed"},
		{tofu, "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID", "7", "7"},
		{tofu, "UNRELATED", "", "api://AzureADTokenExchangeUSGov"},
		{terraform, "AZURE_FEDERATED_TOKEN_FILE", file, "api://AzureADTokenExchange"},
	} {
		s := backendtest.BlockSettings(t, oidcBlock, test.tool)
		s.Env = map[string]string{test.variable: test.value}
		got, err := newIdentity(s).assertion(t.Context(), environments["usgovernment"], echo.Client(nil))
		if got != test.want {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}

func TestEncryptionFromVariablesIsLeftToOpenTofu(t *testing.T) {
	testenv.Setenv(t, nil)
	for _, variable := range []string{"ARM_CUSTOMER_PROVIDED_KEY", "ARM_ENCYRPTION_SCOPE"} { //nolint:misspell // as in OpenTofu
		for _, tool := range []backend.Tool{terraform, tofu} {
			s := backendtest.BlockSettings(t, oidcBlock, tool)
			s.Env = map[string]string{variable: "given"}
			_, err := backendtest.Location(Driver, s)
			if errors.As(err, new(*backend.UnimplementedError)) != tool.OpenTofu || err != nil && !tool.OpenTofu {
				t.Errorf("%s under %+v: %v", variable, tool, err)
			}
		}
	}
}
