//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// hostedWorkspace stands in for one workspace of HCP Terraform, acme/app. Like the service, it refuses another lineage without force.
type hostedWorkspace struct {
	sync.Mutex
	state            []byte
	lineage, version string
	locked           bool
	refused          string // the last word of a path that is answered with 403
}

func (h *hostedWorkspace) set(change func()) {
	h.Lock()
	defer h.Unlock()
	change()
}

func (h *hostedWorkspace) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.Lock()
	defer h.Unlock()
	w.Header().Set("Content-Type", "application/vnd.api+json")
	w.Header().Set("TFP-API-Version", "2.6")
	refuse := func(status int, detail string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"errors":[{"status":"%d","title":"refused","detail":%q}]}`, status, detail)
	}
	workspace := fmt.Sprintf(`{"data":{"id":"ws-app","type":"workspaces","attributes":{"name":"app","execution-mode":"remote","operations":true,"terraform-version":%q}}}`,
		cmp.Or(h.version, "latest"))
	version := `{"data":{"id":"sv-1","type":"state-versions","attributes":{"hosted-state-download-url":"http://` + r.Host + `/blob"}}}`
	switch word := r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]; word {
	case h.refused:
		refuse(http.StatusForbidden, "forbidden")
	case "ping":
		w.WriteHeader(http.StatusNoContent)
	case "entitlement-set":
		fmt.Fprint(w, `{"data":{"id":"o","type":"entitlement-sets","attributes":{"operations":true,"state-storage":true}}}`)
	case "app", "ws-app":
		fmt.Fprint(w, workspace)
	case "lock", "unlock", "force-unlock":
		if word == "lock" && h.locked {
			refuse(http.StatusConflict, "The workspace is already locked.")
			return
		}
		h.locked = word == "lock"
		fmt.Fprint(w, workspace)
	case "blob":
		_, _ = w.Write(h.state)
	case "current-state-version":
		if h.state == nil {
			refuse(http.StatusNotFound, "not found")
			return
		}
		fmt.Fprint(w, version)
	case "state-versions":
		var upload struct {
			Data struct {
				Attributes struct {
					State   []byte
					Lineage string
					Force   bool
				}
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&upload)
		switch sent := upload.Data.Attributes; {
		case sent.State == nil:
			refuse(http.StatusUnprocessableEntity, "param is missing or the value is empty: state")
		case h.state != nil && sent.Lineage != h.lineage && !sent.Force:
			refuse(http.StatusConflict, "The lineage provided in the state file does not match the value currently known")
		default:
			h.state = sent.State
			h.lineage = sent.Lineage
			fmt.Fprint(w, version)
		}
	default:
		refuse(http.StatusNotFound, "not found")
	}
}

// pasteCure runs the rest of the line that follows lead, from another directory, and answers its question.
func pasteCure(t *testing.T, p *testenv.Project, result testenv.Result, lead string) {
	t.Helper()
	expect(t, result, result.Code, lead)
	_, rest, _ := strings.Cut(result.Stderr, lead)
	line, _, _ := strings.Cut(rest, "\n")
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir = t.TempDir()
	cmd.Env = p.Env
	cmd.Stdin = strings.NewReader("yes\n")
	expect(t, testenv.Capture(t, cmd), 0, "unlocked")
}

func TestBridgeToACloudWorkspace(t *testing.T) {
	t.Parallel()
	h := &hostedWorkspace{}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	source := bridgeProject(t, "terraform", "")
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": "terraform {\ncloud {\nhostname = \"tfe.test\"\norganization = \"acme\"\ntoken = \"dummy-token\"\nworkspaces { name = \"app\" }\n}\n}\n",
	})
	host := fmt.Sprintf("host \"tfe.test\" {\n  services = { \"tfe.v2\" = \"%s/api/v2/\" }\n}\n", server.URL)
	if err := os.WriteFile(testenv.Getenv(p.Env, "TF_CLI_CONFIG_FILE"), []byte(host), 0o600); err != nil {
		t.Fatal(err)
	}
	p.Init()

	migrate := []string{"migrate", source.Dir + "/terraform.tfstate", p.Dir, "--yes", "--verify=off"}
	expect(t, p.Surgeon(migrate...), 0, "gets a new lineage")
	bridgeLists(t, p, "terraform_data.old")
	expect(t, p.Surgeon(migrate...), 0)
	expect(t, p.Surgeon("migrate", p.Dir, source.Dir, "--all-workspaces", "--dry-run", "--verify=off"), 0, "app")

	const lead = "release it with: "
	h.set(func() { h.refused = "state-versions" })
	failed := p.Surgeon(bridgeMove...)
	expect(t, failed, 1, "keeps the lock", "force-unlock acme/app")
	h.set(func() { h.refused = "" })
	expect(t, p.Surgeon(bridgeMove...), 3, "force-unlock acme/app")
	pasteCure(t, p, failed, lead)

	h.set(func() { h.version = "1.1.0" })
	const flag = "TF_CLI_ARGS_state_push=-ignore-remote-version"
	expect(t, p.Surgeon(bridgeMove...), 1, "export "+flag)
	p.Env = append(p.Env, flag)

	h.set(func() { h.refused = "unlock" })
	stuck := p.Surgeon(bridgeMove...)
	expect(t, stuck, 1, "Written", "may still be held")
	pasteCure(t, p, stuck, lead)
	bridgeLists(t, p, "terraform_data.new")
	h.set(func() {
		if h.locked {
			t.Error("the workspace is still locked")
		}
	})
}
