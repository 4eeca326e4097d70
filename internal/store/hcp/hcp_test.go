package hcp

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

var must = backendtest.Must

func settingsFor(t *testing.T, server *testenv.HCP, workspaces string) *backend.Settings {
	block := fmt.Sprintf(`{"hostname":%q,"organization":%q,"workspaces":{%s}}`, testenv.HCPHost, testenv.HCPOrganization, workspaces)
	s := backendtest.BlockSettings(t, block, backend.Tool{Name: "Terraform", Version: "1.9.3"})
	s.Env = map[string]string{"TF_CLI_CONFIG_FILE": filepath.Join(t.TempDir(), "rc"), "HOME": t.TempDir(), "XDG_CONFIG_HOME": "", "TF_CLOUD_PROJECT": ""}
	must(t, os.WriteFile(s.Env["TF_CLI_CONFIG_FILE"], []byte(testenv.HCPConfig(server.Address)), 0o600))
	return s
}

func storeOf(t *testing.T, s *backend.Settings, workspace string) backend.Store {
	workspaces, err := Cloud.Open(s)
	must(t, err)
	must(t, s.Err(Cloud.Type))
	store, err := workspaces.Store(workspace)
	must(t, err)
	return store
}

func app(t *testing.T, server *testenv.HCP) backend.Store {
	return storeOf(t, settingsFor(t, server, `"name":"app"`), "app")
}

func TestConformance(t *testing.T) {
	t.Parallel()
	backendtest.Run(t, func(t *testing.T) backendtest.Subject {
		server := testenv.StartHCP(t)
		server.Workspace("app", nil)
		return backendtest.Subject{Open: func() backend.Store { return app(t, server) }, Tamper: func(data []byte) { server.Put("app", data) }}
	})
}

func TestInterop(t *testing.T) {
	t.Parallel()
	for tool, kind := range map[string]string{"terraform": "cloud", "tofu": "remote"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			server := testenv.StartHCP(t)
			backendtest.Interop(t, backendtest.Remote{
				Tool: tool, Block: testenv.HCPBlock(kind, `name = "app"`), Env: testenv.HCPEnv(t, server.Address), URL: testenv.HCPURL("app"),
				Secrets: []string{testenv.HCPToken}, NoWorkspaces: true, NoLockInfo: true,
			})
		})
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	t.Parallel()
	failOn := func(suffix string, status int) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, suffix) {
				return false
			}
			if status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("X-RateLimit-Reset", "soon")
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"errors":[{"title":%q}]}`, r.Header.Get("Authorization"))
			return true
		}
	}
	for name, test := range map[string]struct {
		key, value string
		fault      func(http.ResponseWriter, *http.Request) bool
		want       string
	}{
		"missing workspace":  {key: "workspaces.name", value: "typo", want: "no such workspace"},
		"other organization": {key: "organization", value: "typo", want: `no organization "typo"`},
		"expired token":      {key: "token", value: "old", want: "has expired"},
		"hidden state":       {key: "token", value: testenv.HCPBlindToken, want: "lacks the permission"},
		"forbidden":          {fault: failOn("/app", 403), want: "access was denied"},
		"no API":             {fault: failOn("/ping", 404), want: "does not offer the API"},
		"lost content":       {fault: failOn("/content", 404), want: "404"},
		"rate limit":         {fault: failOn("/app", 429), want: "rate limit"},
		"dropped":            {fault: failOn("/content", 0), want: "cannot be reached"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testenv.StartHCP(t)
			server.Put("app", backendtest.State(1, 0))
			server.Intercept(test.fault)
			s := settingsFor(t, server, `"name":"app"`)
			s.MayCreate = name != "missing workspace"
			if test.key != "" {
				s.Set(test.key, test.value)
			}
			_, err := storeOf(t, s, backend.DefaultWorkspace).Read(t.Context())
			text := fmt.Sprint(err)
			if errors.Is(err, backend.ErrNoState) || !strings.Contains(text, test.want) || strings.Contains(text, testenv.HCPToken) || server.Has("typo") {
				t.Fatal(text)
			}
		})
	}
}

func TestEachLostAnswerIsSettled(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Put("app", backendtest.State(1, 0))
	var posts atomic.Int32
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost {
			return false
		}
		if posts.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		server.Answer(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	})
	store := app(t, server)
	session := backendtest.Lock(t, store)
	must(t, session.Write(t.Context(), []byte(`{"serial":0,"lineage":"other","outputs":{"o":{"value":1.50,"type":"number"}}}`)))
	must(t, session.Unlock(t.Context()))
	server.Workspace("app", func(w *testenv.HCPWorkspace) {
		if w.LockedBy != "" || w.Outputs != `{"o":{"sensitive":false,"value":1.50,"type":"number"}}` {
			t.Errorf("left %+v", w)
		}
	})
	versions, err := store.(backend.VersionKeeper).Versions(t.Context())
	if err != nil || len(versions) != 2 || !versions[0].Current {
		t.Fatalf("versions: %+v, %v", versions, err)
	}
	_, first, err := backend.ReadVersion(t.Context(), store, versions[1].ID)
	if !bytes.Equal(first, backendtest.State(1, 0)) {
		t.Fatalf("the first version: %s, %v", first, err)
	}
}

func TestTheTokenIsFoundAndStaysWithItsHost(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Put("app", backendtest.State(1, 0))
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "got %q", r.Header.Get("Authorization"))
	}))
	defer elsewhere.Close()
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isContent := strings.HasSuffix(r.URL.Path, "/content")
		if isContent {
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		}
		return isContent
	})
	hostBlock, _, _ := strings.Cut(testenv.HCPConfig(server.Address), "credentials")
	stale := hostBlock + `credentials "tfe.invalid" { token = "old" }`
	for name, test := range map[string]struct {
		variable string
		files    map[string]string
	}{
		"variable": {testenv.HCPToken, map[string]string{".terraformrc": stale}},
		"login": {"", map[string]string{
			".terraformrc":                       hostBlock,
			".terraform.d/credentials.tfrc.json": `{"credentials":{"a.invalid":{"token":"x"},"TFE.invalid":{"token":"` + testenv.HCPToken + `"}}}`,
		}},
		"helper": {"", map[string]string{
			".terraformrc": hostBlock + `credentials_helper "test" { args = ["` + testenv.HCPToken + `"] }`,
			".terraform.d/plugins/terraform-credentials-test_v1.0.0": "#!/bin/sh\necho \"{\\\"token\\\":\\\"$1\\\"}\"\n",
		}},
	} {
		s := settingsFor(t, server, `"name":"app"`)
		s.Env["TF_CLI_CONFIG_FILE"] = ""
		s.Env["TF_TOKEN_tfe_invalid"] = test.variable
		must(t, os.MkdirAll(filepath.Join(s.Env["HOME"], ".terraform.d", "plugins"), 0o700))
		for path, text := range test.files {
			must(t, os.WriteFile(filepath.Join(s.Env["HOME"], path), []byte(text), 0o700))
		}
		got, err := storeOf(t, s, "app").Read(t.Context())
		if string(got) != `got ""` {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
}

func TestADestinationIsCreatedByItsFirstWrite(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Workspace("stranger", nil)
	for name, tags := range map[string]string{"listed": `["a","b"]`, "mapped": `{"team":"net"}`} {
		s := settingsFor(t, server, `"project":"platform","tags":`+tags)
		s.MayCreate = true
		session := backendtest.Lock(t, storeOf(t, s, name))
		if server.Has(name) {
			t.Fatal("locking created the workspace")
		}
		must(t, session.Write(t.Context(), backendtest.State(1, 0)))
		workspaces, _ := Cloud.Open(s)
		names, err := workspaces.List(t.Context())
		if !slices.Equal(names, []string{name}) {
			t.Errorf("%s lists %q, %v", tags, names, err)
		}
		_, err = storeOf(t, s, "stranger").Lock(t.Context(), backend.NewLockInfo("test"))
		if !strings.Contains(fmt.Sprint(err), "lacks the tags") {
			t.Errorf("a workspace with other tags: %v", err)
		}
	}
}

func TestVersionGuard(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		workspace, state, arguments string
		admitted                    bool
	}{
		{"1.9.0", "1.5.7", "", true},
		{"~> 1.9.0", "1.9.8", "", true},
		{"latest", "1.12.0", "", true},
		{"1.8.5", "1.5.7", "", false},
		{"1.9.0", "1.12.0", "", false},
		{"1.8.5", "1.12.0", ignoreVersion, true},
	} {
		server := testenv.StartHCP(t)
		server.Workspace("app", func(w *testenv.HCPWorkspace) {
			w.Mode = "remote"
			w.TerraformVersion = test.workspace
		})
		s := settingsFor(t, server, `"name":"app"`)
		s.Env["TF_CLI_ARGS_state_push"] = test.arguments
		session := backendtest.Lock(t, storeOf(t, s, "app"))
		err := session.Write(t.Context(), fmt.Appendf(nil, `{"serial":1,"terraform_version":%q}`, test.state))
		if (err == nil) != test.admitted {
			t.Errorf("%+v: %v", test, err)
		}
		must(t, session.Unlock(t.Context()))
	}
}
