//go:build unix

package guides

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
)

// starts sets up what each guide's first paragraph describes.
var starts = map[string]func(*reader){
	"adopt.md":    func(*reader) {},
	"ci.md":       renamedBlock,
	"migrate.md":  emptyServer,
	"refactor.md": twoBlocks,
	"repair.md":   damagedState,
	"rescue.md":   failedApply,
	"tui.md":      renamedBlock,
	"upgrade.md":  legacyState,
}

func TestGuides(t *testing.T) {
	t.Parallel()
	for _, name := range pages(t) {
		if path.Dir(name) != "docs/guides" {
			continue
		}
		t.Run(path.Base(name), func(t *testing.T) {
			t.Parallel()
			start := starts[path.Base(name)]
			if start == nil {
				t.Fatal("the guide has no starting point")
			}
			r := &reader{Project: testenv.NewProject(t, "terraform", nil), t: t, actual: map[string]string{}}
			start(r)
			r.follow(name)
		})
	}
}

const dbAndWeb = `
resource "terraform_data" "db" { input = "postgres" }
resource "terraform_data" "web" { input = "nginx" }
`

func (r *reader) apply(config string) {
	r.Write("main.tf", config)
	r.Init()
	r.MustRun("apply", "-auto-approve")
}

func (r *reader) startServer() *testenv.HTTPState {
	server := testenv.StartHTTPState(r.t)
	r.actual["https://states.example.com"] = server.URL
	return server
}

func twoBlocks(r *reader) { r.apply(dbAndWeb) }

func renamedBlock(r *reader) {
	twoBlocks(r)
	r.Write("main.tf", strings.Replace(dbAndWeb, `"web"`, `"frontend"`, 1))
}

func emptyServer(r *reader) {
	twoBlocks(r)
	r.startServer()
}

func damagedState(r *reader) {
	twoBlocks(r)
	state := r.Read("terraform.tfstate")
	r.Write("terraform.tfstate.backup", state)
	r.Write("terraform.tfstate", state[:strings.Index(state, "nginx")])
}

func failedApply(r *reader) {
	server := r.startServer()
	r.Write("backend.tf", "terraform {\n"+server.Block("/app")+"\n}\n")
	twoBlocks(r)
	r.Write("main.tf", dbAndWeb+`resource "terraform_data" "cache" { input = "redis" }`)
	for _, method := range []string{http.MethodPost, "UNLOCK"} {
		server.Inject(testenv.HTTPFault{Method: method, Times: -1, Status: http.StatusForbidden})
	}
	if result := r.Run("apply", "-auto-approve"); result.Code != 1 {
		r.t.Fatalf("the apply should have failed: %s", result)
	}
	server.Heal()
}

func legacyState(r *reader) {
	old := testenv.NewProject(r.t, "terraform-0.11.14", map[string]string{"main.tf": `
resource "random_pet" "name" { count = 1 }
resource "random_id" "tag" { byte_length = 4 }
`})
	old.Init()
	old.MustRun("apply", "-auto-approve")
	r.Write("terraform.tfstate", old.Read("terraform.tfstate"))
}
