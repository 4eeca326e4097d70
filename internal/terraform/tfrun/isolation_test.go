package tfrun

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestBackendIsNeverContacted(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.WriteHeader(http.StatusNotFound)
		}))
		defer server.Close()
		block := "terraform {\n  backend \"http\" {\n    address = \"" + server.URL + "\" # }\n  }\n}\n"
		p := newProject(t, tool, files{
			"main.tf":              block + `resource "terraform_data" "a" {}`,
			"zzz_override.tf":      block,
			"zzzz_override.tofu":   block,
			"zzz_override.tf.json": `{"terraform": [{"backend": {"http": {"address": "` + server.URL + `"}}}]}`,
		})
		p.Init()
		if requests.Swap(0) == 0 {
			t.Fatal("the user's own init did not reach the backend")
		}
		freeze(t, p.Dir)
		p.setenv("TF_CLI_ARGS_init", "-backend-config=address="+server.URL)
		r := p.runner(Root{})
		state, err := r.Import(t.Context(), Input{}, "terraform_data.a", "x")
		must(t, err)
		wantPlan(t, r, Input{State: state}, nil)

		cloud := "terraform {\n cloud {\n hostname = \"" + server.Listener.Addr().String() + "\"\n organization = \"o\"\n workspaces { name = \"w\" }\n }\n}\n"
		wantPlan(t, r, Input{Files: overlay("main.tf", cloud+`resource "null_resource" "b" {}`)}, map[string]tfplan.Kind{"null_resource.b": tfplan.KindCreate})
		equal(t, 1, p.inits)
		equal(t, 0, requests.Load())
	})
}

func TestUserTreeIsOnlyRead(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{
			"envs/prod/main.tf": `
module "m" { source = "../../modules/m" }
resource "terraform_data" "a" { input = [file("../../data/x.txt"), terraform.workspace, path.root] }`,
			"envs/prod/old.tfstate": "{}",
			"shared/linked.tf":      `resource "terraform_data" "linked" {}`,
			"modules/m/main.tf":     `resource "terraform_data" "m" { input = path.module }`,
			"data/x.txt":            "x",
		})
		top := p.Dir
		p.Dir = filepath.Join(top, "envs", "prod")
		must(t, os.Symlink("../../shared/linked.tf", filepath.Join(p.Dir, "linked.tf")))
		must(t, os.Symlink(filepath.Join(top, "data"), filepath.Join(p.Dir, "data")))
		p.setenv("TF_DATA_DIR", ".data")
		p.MustRun("workspace", "new", "prod")
		state := p.apply()
		freeze(t, top)

		r := p.runner(Root{})
		wantPlan(t, r, Input{State: state}, nil)
		equal(t, 0, p.inits)
		// The last file makes init run, which must not change path.module.
		wantPlan(t, r, Input{State: state, Files: map[string][]byte{
			"linked.tf":              nil,
			"data/x.txt":             []byte("y"),
			"../../modules/m/new.tf": []byte(`resource "null_resource" "n" {}`),
		}}, map[string]tfplan.Kind{"terraform_data.linked": tfplan.KindDestroy, "terraform_data.a": tfplan.KindUpdate, "module.m.null_resource.n": tfplan.KindCreate})
		equal(t, 1, p.inits)

		t.Setenv("TF_WORKSPACE", "other")
		wantPlan(t, p.runner(Root{}), Input{State: state}, map[string]tfplan.Kind{"terraform_data.a": tfplan.KindUpdate})
		wantPlan(t, p.runner(Root{Workspace: "prod"}), Input{State: state}, nil)
	})
}

func TestScratchIsPrivateAndRemoved(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `resource "terraform_data" "a" {}`, "old.tfstate": "{}", "sub/terraform.tfstate": "{}"})
	state := p.apply()
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var states []string
	r := p.runner(Root{Progress: func(e Event) {
		if e.Phase != PhaseDone {
			return
		}
		bases, _ := filepath.Glob(filepath.Join(temp, scratchPrefix+"*"))
		must(t, filepath.WalkDir(bases[0], func(path string, d fs.DirEntry, _ error) error {
			if info, _ := d.Info(); d.Type() != fs.ModeSymlink && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %s", path, info.Mode())
			}
			if isStateName(d.Name()) {
				states = append(states, d.Type().String()+" "+d.Name())
			}
			return nil
		}))
	}})
	wantPlan(t, r, Input{State: state}, nil)
	equal(t, []string{"---------- terraform.tfstate"}, states)
	must(t, r.Close())
	left, _ := os.ReadDir(temp)
	equal(t, 0, len(left))
	_, err := r.Plan(t.Context(), Input{})
	equal(t, true, errors.Is(err, ErrClosed))
}

// Data sources such as archive_file write beside the configuration during a plan.
func TestFilesWrittenDuringAPlanStayInTheCopy(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `module "m" { source = "./m" }`, "m/main.tf": "", "m/build/out.zip": "mine"})
	freeze(t, p.Dir)
	tool := p.faultyTool(`echo x > m/build/out.zip && echo x > m/new.zip && exec '` + p.Tool + `' "$@"`)
	wantPlan(t, p.runner(Root{Binary: tool}), Input{}, nil)
}

func TestRemoteStateBesideTheModule(t *testing.T) {
	p := newProject(t, "terraform", files{
		"terraform.tfstate": `{"version":4,"serial":1,"lineage":"l","outputs":{"o":{"value":"v","type":"string"}}}`,
		"app/main.tf": `
data "terraform_remote_state" "up" {
  backend = "local"
  config  = { path = "../terraform.tfstate" }
}
output "o" { value = data.terraform_remote_state.up.outputs.o }`})
	freeze(t, p.Dir)
	wantPlan(t, p.runner(Root{Dir: filepath.Join(p.Dir, "app")}), Input{}, map[string]tfplan.Kind{"output.o": tfplan.KindOutputOnly})
}

func TestProviders(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{"main.tf": `resource "null_resource" "a" {}`})
		state := p.apply()
		wantPlan(t, p.runner(Root{}), Input{State: state}, nil)
		equal(t, 0, p.inits)

		t.Run("only the state needs one", func(t *testing.T) {
			empty := newProject(t, tool, files{"main.tf": "locals {}"})
			freeze(t, empty.Dir)
			r := empty.runner(Root{})
			wantPlan(t, r, Input{State: state}, map[string]tfplan.Kind{"null_resource.a": tfplan.KindDestroy})
			equal(t, 1, r.Plans())
		})
		t.Run("no lock file and no source", func(t *testing.T) {
			must(t, os.Remove(filepath.Join(p.Dir, lockFile)))
			p.Write("empty.rc", "provider_installation {\n filesystem_mirror {\n path = \""+t.TempDir()+"\"\n }\n}\n")
			t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(p.Dir, "empty.rc"))
			freeze(t, p.Dir)
			wantPlan(t, p.runner(Root{}), Input{State: state}, nil)
		})
	})
}

func TestDownloadedModulesAreNotFetchedAgain(t *testing.T) {
	source := newProject(t, "terraform", files{"m/main.tf": `resource "terraform_data" "m" { input = path.module }`})
	archive := filepath.Join(source.Dir, "m.zip")
	writeZip(t, archive, filepath.Join(source.Dir, "m"))
	p := newProject(t, "terraform", files{"main.tf": `module "m" { source = "` + archive + `" }`})
	state := p.apply()
	must(t, os.Remove(archive))
	freeze(t, p.Dir)
	wantPlan(t, p.runner(Root{}), Input{State: state, Files: overlay("n.tf", `resource "null_resource" "n" {}`)},
		map[string]tfplan.Kind{"null_resource.n": tfplan.KindCreate})
}

func TestEncryption(t *testing.T) {
	const config = `
key_provider "pbkdf2" "k" {
  passphrase = var.passphrase
  iterations = 200000
}
method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
state {
  method   = method.aes_gcm.m
  enforced = true
}
`
	p := newProject(t, "tofu", files{"main.tofu": "variable \"passphrase\" {}\nresource \"terraform_data\" \"a\" {}\nterraform {\nencryption {" + config + "}\n}"})
	p.setenv("TF_VAR_passphrase", strings.Repeat("p", 16))
	p.setenv("TF_ENCRYPTION", "plan { method = method.aes_gcm.m }")
	plain := p.apply()
	r := p.runner(Root{})
	for _, state := range [][]byte{plain, []byte(p.Read(stateFile))} {
		equal(t, true, bytes.Contains(wantPlan(t, r, Input{State: state}, nil).Refreshed, []byte("terraform_data")))
	}
}

func TestDetachKeepsPositions(t *testing.T) {
	for src, want := range (files{
		"terraform {\r\n  backend \"s3\" { key = \"${a}}\" }\r\n}": "terraform {\r\n" + strings.Repeat(" ", 32) + "\r\n}",
		"\ufeff\"terraform\" { backend \"s3\" {} }":                "\ufeff\"terraform\" {                 }",
		"terraform {\n/* c */ cloud {\nw {}\n}\n}":                 "terraform {\n/* c */        \n    \n \n}",
		"resource \"a\" \"b\" {\n backend {}\n}":                   "resource \"a\" \"b\" {\n backend {}\n}",
	}) {
		equal(t, want, string(detach("a.tf", []byte(src), false)))
	}
	equal(t, `{"locals":{"cloud":1},"terraform":{"//"   :{}}}`, string(detach("a.tf.json", []byte(`{"locals":{"cloud":1},"terraform":{"cloud":{}}}`), false)))
}
