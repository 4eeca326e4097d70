package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// readOnlyCloud stands in for HCP Terraform, with one workspace, app, that holds state. It returns a CLI configuration that leads there.
func readOnlyCloud(t *testing.T, state string) string {
	const workspace = `{"id":"ws-app","type":"workspaces","attributes":{"name":"app","execution-mode":"local","terraform-version":"latest","tag-names":["team"]}}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("TFP-API-Version", "2.6")
		answer, known := map[string]string{
			"/ping":                                    "",
			"/organizations/o/entitlement-set":         `{"data":{"id":"o","type":"entitlement-sets","attributes":{"operations":true,"state-storage":true}}}`,
			"/organizations/o/workspaces":              `{"data":[` + workspace + `],"meta":{"pagination":{"current-page":1,"total-pages":1}}}`,
			"/organizations/o/workspaces/app":          `{"data":` + workspace + `}`,
			"/workspaces/ws-app/current-state-version": `{"data":{"id":"sv-1","type":"state-versions","attributes":{"hosted-state-download-url":"http://` + r.Host + `/state"}}}`,
			"/state": state,
		}[strings.TrimPrefix(r.URL.Path, "/api/v2")]
		if !known || r.Method != http.MethodGet {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "terraformrc")
	config := fmt.Sprintf("host \"tfe.invalid\" {\n  services = { \"tfe.v2\" = %q }\n}\ncredentials \"tfe.invalid\" {\n  token = \"dummy\"\n}\n", server.URL+"/api/v2/")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRunInitialisesACloudModule(t *testing.T) {
	t.Parallel()
	const state = `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"l","resources":[{"mode":"managed","type":"terraform_data","name":"a",` +
		`"provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"attributes":{"id":"1"}}]}]}`
	cliConfig := readOnlyCloud(t, state)
	for _, workspaces := range []string{`workspaces { name = "app" }`, `workspaces { tags = ["team"] }`, ""} {
		p := testenv.NewProject(t, "terraform", map[string]string{
			"main.tf": "terraform {\n cloud {\n hostname = \"tfe.invalid\"\n organization = \"o\"\n" + workspaces + "\n}\n}\n",
			"m.hcl":   strings.Replace(renameScript, "actions", "workspace = \"app\"\n  skip_plan = true\n  actions", 1),
		})
		p.Env = append(p.Env, "TF_CLI_CONFIG_FILE="+cliConfig)
		expect(t, p.Surgeon("run", "m.hcl", "--dry-run"), 0, "terraform_data.b")
	}
}
