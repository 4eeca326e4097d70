package otherstates

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
)

func stateWithRole(name string) string {
	return fmt.Sprintf(`{"version":4,"serial":1,"lineage":%q,"resources":[{"mode":"managed","type":"aws_iam_role","name":"r",
		"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"attributes":{"id":%[1]q}}]}]}`, name)
}

func filesBelow(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // A folder has none.
		files[path] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestOtherRootModulesOfTheRepository(t *testing.T) {
	server := testenv.StartHTTPState(t)
	stranger := testenv.StartHTTPState(t)
	for _, name := range []string{"initialised", "declared", "prod"} {
		server.SetState("/"+name, []byte(stateWithRole(name)))
	}
	const role = "resource \"aws_iam_role\" \"r\" {}\n"
	block := func(server *testenv.HTTPState, path string) string {
		return fmt.Sprintf("terraform {\n  backend \"http\" { address = %q }\n}\n", server.URL+path)
	}
	partial := "terraform {\n  backend \"http\" {}\n}\n"
	record := func(path string) string {
		return fmt.Sprintf(`{"version":3,"backend":{"type":"http","config":{"address":%q}}}`, server.URL+path)
	}
	top := t.TempDir()
	for name, content := range map[string]string{
		".git/HEAD":                  "",
		"own/main.tf":                partial + `module "m" { source = "../modules/m" }`,
		"own-data/terraform.tfstate": record("/own"),
		"modules/m/main.tf":          "provider \"aws\" {}\nterraform {\n  backend \"s3\" {}\n}\n" + role,
		"modules/unused/main.tf":     role,
		"local/main.tf":              role,
		"local/terraform.tfstate":    stateWithRole("local"),
		"local/terraform.tfstate.d/blue/terraform.tfstate": stateWithRole("blue"),
		"local/.terraform/modules/vpc/main.tf":             block(stranger, "/downloaded"),
		"initialised/main.tf":                              partial + role,
		"initialised/.terraform/terraform.tfstate":         record("/initialised"),
		"declared/main.tf":                                 block(server, "/declared") + role,
		"staged/main.tf":                                   partial + role,
		"staged/env/prod.tfbackend":                        fmt.Sprintf("address = %q\n", server.URL+"/prod"),
		"unapplied/main.tf":                                "provider \"aws\" {}\n" + role,
		"closed/damaged/main.tf":                           role,
		"closed/damaged/terraform.tfstate":                 "{",
		"closed/partial/main.tf":                           partial + role,
		"closed/stranger/main.tf":                          block(stranger, "/example") + role,
		"closed/terragrunt.hcl":                            "",
		"closed/unit/terragrunt.hcl":                       `include "root" {}`,
		"closed/unit/inner/terragrunt.hcl":                 "",
		"dns/main.tf":                                      "terraform {\n  cloud {}\n}\nresource \"cloudflare_record\" \"r\" {}\n",
	} {
		path := filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Setenv(t, testenv.Env(t))
	// These choose the user's own state, and must choose no other module's.
	t.Setenv("TF_DATA_DIR", filepath.Join(top, "own-data"))
	t.Setenv("TF_WORKSPACE", "default")
	before := filesBelow(t, top)

	read := func(choices Choices) *Others {
		t.Helper()
		sess := session.New(session.Options{Dir: filepath.Join(top, "own")}, session.Listener{})
		defer sess.Close()
		own, err := sess.Target(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		others, err := Read(t.Context(), sess, own, choices)
		if err != nil {
			t.Fatal(err)
		}
		return others
	}
	others := read(Choices{})
	for _, id := range []string{"local", "blue", "initialised", "declared", "prod"} {
		if _, managed := others.Managed.Find(cloudlist.Object{Type: "aws_iam_role", ID: id}); !managed {
			t.Errorf("the role %s is taken for unmanaged: %+v", id, others)
		}
	}
	if diff := cmp.Diff([]string{"../unapplied"}, others.Stateless); diff != "" {
		t.Error(diff)
	}

	roles := []string{"aws_iam_role"}
	refused, ok := errors.AsType[*consent.RefusedError](others.Permit(t.Context(), roles))
	if !ok {
		t.Fatalf("roles may be claimed, although these were not read: %+v", others.Unread)
	}
	wantFlags := []string{
		"--allow-unread-state", "../closed/damaged", "--allow-unread-state", "../closed/partial",
		"--allow-unread-state", "../closed/stranger", "--allow-unread-state", "../closed/unit", "--allow-unread-state", "../closed/unit/inner",
	}
	if diff := cmp.Diff(wantFlags, hint.Words(refused.Choice.Answers...)); diff != "" {
		t.Errorf("%s\n%s", diff, refused)
	}
	yes := func(context.Context, consent.Choice) (bool, error) { return true, nil }
	for name, err := range map[string]error{
		"nothing to claim": others.Permit(t.Context(), nil),
		"the flag":         read(Choices{AllowUnread: []string{"../closed"}}).Permit(t.Context(), roles),
		"an answer":        read(Choices{Ask: yes}).Permit(t.Context(), roles),
	} {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	if diff := cmp.Diff(before, filesBelow(t, top)); diff != "" {
		t.Errorf("reading changed the repository:\n%s", diff)
	}
	if slices.ContainsFunc(server.Requests(), func(method string) bool { return method != http.MethodGet }) {
		t.Errorf("reading made the requests %q", server.Requests())
	}
	if len(stranger.Requests()) > 0 {
		t.Error("a server that only another folder's block names was contacted")
	}
}
