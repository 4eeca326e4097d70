package testenv

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

const vaultToken = "testtoken"

// Vault is a new development server on a loopback port, with its data in memory and a KV version 2 engine at secret/.
type Vault struct{ URL string }

// StartVault starts a server that lives as long as the test.
func StartVault(t testing.TB) *Vault {
	t.Helper()
	vault := Tool(t, "vault")
	address := "127.0.0.1:" + strconv.Itoa(freePorts(t, 1)[0])
	StartServer(t, Env(t), vault, "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+vaultToken, "-dev-listen-address="+address).
		WaitFor(`Root Token: `)
	return &Vault{URL: "http://" + address}
}

// Env points the vault provider at the server.
func (v *Vault) Env() []string { return []string{"VAULT_ADDR=" + v.URL, "VAULT_TOKEN=" + vaultToken} }

// Do calls the API below /v1/, and returns the answer's body.
func (v *Vault) Do(t testing.TB, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, v.URL+"/v1/"+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("X-Vault-Token", vaultToken)
	return answerTo(t, http.DefaultClient, request)
}

// answerTo returns the body of an answer, and fails the test unless the request succeeded.
func answerTo(t testing.TB, client *http.Client, request *http.Request) string {
	t.Helper()
	response, err := client.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %s: %s", request.Method, request.URL.Path, response.Status, answer)
	}
	return string(answer)
}
