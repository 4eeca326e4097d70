package s3

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

var (
	early = backend.Tool{Name: "Terraform", Version: "1.5.7"}
	later = backend.Tool{Name: "Terraform", Version: "1.15.5"}
	none  = backend.Tool{}
)

func TestWhichObjectAKeyMeans(t *testing.T) {
	testenv.Setenv(t, testenv.Env(t))
	const recorded = `,"external_id":null,"iam_endpoint":null,"session_name":null,"sse_customer_key":null,"sts_endpoint":null,"token":null`
	for _, test := range []struct {
		key, more string
		tool      backend.Tool
		want      string // the location, or part of the error
	}{
		{"a/k", "", none, "s3://b/a/k"},
		{"./k", "", early, "s3://b/k"},
		{"a//k", "", early, "s3://b/a/k"},
		{"./k", "", later, "s3://b/./k"},
		{"./k", `,"use_lockfile":true`, none, "s3://b/./k"},
		{"./k", recorded + `,"endpoints":null`, early, "s3://b/./k"},
		{"./k", recorded, none, "s3://b/k"},
		{"./k", recorded, later, "Name that one with --terraform"},
		{"./k", "", none, "cannot tell which object"},
		{"../k", "", early, "leads out of the bucket"},
	} {
		got, err := backendtest.Location(Driver, backendtest.BlockSettings(t, fmt.Sprintf(`{"bucket":"b","key":%q%s}`, test.key, test.more), test.tool))
		if got != test.want && !strings.Contains(testenv.WithHints(err), test.want) {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
}

func TestEndpointVariablesAreThoseThatTheToolReads(t *testing.T) {
	testenv.Setenv(t, append(testenv.Env(t), "AWS_ENDPOINT_URL=https://store.test"))
	for tool, want := range map[backend.Tool]string{early: "s3://b/k", later: "s3://b/k?endpoints.s3=https://store.test"} {
		got, err := backendtest.Location(Driver, backendtest.BlockSettings(t, `{"bucket":"b","key":"k"}`, tool))
		if got != want {
			t.Errorf("%s: got %s, %v", tool, got, err)
		}
	}
}

// signer reads with a block's settings, and returns how the request was signed.
func (s *site) signer(more string, tool backend.Tool, env map[string]string) string {
	given := backendtest.BlockSettings(s.t, fmt.Sprintf(`{"bucket":"states","key":%q,"endpoint":%q%s}`, s.key, s.url, more), tool)
	given.Env = env
	workspaces, err := Driver.Open(given)
	must(s.t, err)
	opened, err := workspaces.Store(backend.DefaultWorkspace)
	must(s.t, err)
	_, err = opened.Read(s.t.Context())
	wantError(s.t, err, backend.ErrNoState, "")
	return s.last("GET state").Header.Get("Authorization")
}

func profileFile(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "credentials")
	must(t, os.WriteFile(file, []byte("[ops]\naws_access_key_id=PROFILE\naws_secret_access_key=s\n"), 0o600))
	return file
}

func testKeysOrProfile(t *testing.T, c *cloud) {
	env := map[string]string{"AWS_SHARED_CREDENTIALS_FILE": profileFile(t)}
	for _, test := range []struct{ version, profile, want string }{
		{"1.5.7", "ops", "testing"}, {"1.5.7", "absent", "testing"}, {"1.6.6", "ops", "testing"}, {"1.7.0", "ops", "PROFILE"},
	} {
		got := c.site(t).signer(fmt.Sprintf(`,"profile":%q`, test.profile), backend.Tool{Version: test.version}, env)
		if !strings.Contains(got, "Credential="+test.want+"/") {
			t.Errorf("%+v: signed as %s", test, got)
		}
	}
}

func testOwnEnvironment(t *testing.T, c *cloud) {
	s := c.site(t)
	got := s.signer("", later, map[string]string{"AWS_ACCESS_KEY_ID": "UNIT", "AWS_SESSION_TOKEN": "session", "AWS_REGION": "eu-west-1"})
	token := s.last("GET state").Header.Get("X-Amz-Security-Token")
	if !strings.Contains(got, "Credential=UNIT/") || !strings.Contains(got, "/eu-west-1/") || token != "session" {
		t.Errorf("signed as %s, with the token %q", got, token)
	}
	env := map[string]string{"AWS_PROFILE": "ops", "AWS_SHARED_CREDENTIALS_FILE": profileFile(t)}
	if got := s.signer("", later, env); !strings.Contains(got, "Credential=testing/") {
		t.Errorf("a profile in the environment beat its keys: %s", got)
	}
	env["AWS_ACCESS_KEY_ID"] = ""
	if got := s.signer("", later, env); !strings.Contains(got, "Credential=PROFILE/") {
		t.Errorf("keys that were unset signed: %s", got)
	}
}

func TestEachToolReadsWhatWasWrittenUnderAnUncleanKey(t *testing.T) {
	t.Parallel()
	c := startCloud(t)
	for _, tool := range []string{"terraform-1.5.7", "terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			s := c.site(t)
			p := testenv.NewProject(t, tool, map[string]string{"main.tf": fmt.Sprintf(`terraform {
  backend "s3" {
    bucket = "states"
    key    = "./%s"
    region = "us-east-1"
    endpoint          = %q
    dynamodb_endpoint = %[2]q
    sts_endpoint      = %[2]q
    iam_endpoint      = %[2]q
    dynamodb_table    = "locks"
    force_path_style  = true
    skip_credentials_validation = true
    skip_metadata_api_check     = true
  }
}
resource "terraform_data" "a" {}
`, s.key, s.url)})
			p.Init()
			p.MustRun("apply", "-auto-approve")
			terraformsLock := s.last("PutItem row").body
			p.MustSurgeon("mv", "terraform_data.a", "terraform_data.b", "--yes", "--verify=off")
			for _, body := range []string{terraformsLock, s.last("PutItem row").body} {
				if !strings.Contains(body, `"LockID":{"S":"states/./`+s.key+`"}`) {
					t.Errorf("locked with %s", body)
				}
			}
			if list := p.MustRun("state", "list").Stdout; list != "terraform_data.b\n" {
				t.Errorf("%s lists %q", tool, list)
			}

			other := early
			if tool == "terraform-1.5.7" {
				other = later
			}
			given := backendtest.BlockSettings(t, fmt.Sprintf(`{"bucket":"states","key":"./%s","endpoint":%q,"access_key":"a","secret_key":"b"}`, s.key, s.url), other)
			workspaces, err := Driver.Open(given)
			must(t, err)
			elsewhere, err := workspaces.Store(backend.DefaultWorkspace)
			must(t, err)
			_, err = elsewhere.Read(t.Context())
			wantError(t, err, nil, "does not exist, but")
			if cure := hint.Text(hint.Offering{hint.Terraform, hint.State}, err); !strings.Contains(cure, "Name the version that this state is used with") {
				t.Errorf("the hint is %q", cure)
			}
		})
	}
}

func TestAUnitsKeyFollowsTheToolThatTerragruntRuns(t *testing.T) {
	testenv.Setenv(t, testenv.Env(t))
	testenv.Tool(t, "terragrunt")
	s := startCloud(t).site(t)
	s.putObject("terraform.tfstate", backendtest.State(15, 0))
	s.putObject("./terraform.tfstate", backendtest.State(16, 0))
	for tool, serial := range map[string]int{"terraform-1.5.7": 15, "tofu": 16} {
		p := testenv.NewProject(t, tool, map[string]string{"main.tf": "", "terragrunt.hcl": fmt.Sprintf(`terraform_binary = %q
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config = {
    bucket = "states", key = "${path_relative_to_include()}/terraform.tfstate"
    region = "us-east-1", endpoint = %q, force_path_style = true
  }
}`, tool, s.url)})
		p.Env = append(p.Env, "TFSURGEON_TERRAFORM=")
		if got := p.MustSurgeon("pull").Stdout; got != string(backendtest.State(serial, 0)) {
			t.Errorf("under %s: %s", tool, got)
		}
	}
}
