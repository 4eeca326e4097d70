package s3

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const secretKey = "wJalr-not-for-output"

func (s *site) block(extra string) string {
	return fmt.Sprintf(`backend "s3" {
  bucket = "states"
  key    = %q
  region = "us-east-1"
  access_key = "testing"
  secret_key = %q
  encrypt        = true
  use_path_style = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  endpoints = { s3 = %q, dynamodb = %[3]q }
  %s
}`, s.key, secretKey, s.url, extra)
}

func (s *site) address(query string) string {
	return fmt.Sprintf("s3://states/%s?endpoints.s3=%s&endpoints.dynamodb=%[2]s&%s", s.key, s.url, query)
}

func TestInterop(t *testing.T) {
	t.Parallel()
	c := startCloud(t)
	for _, test := range []struct{ mode, tool, block string }{
		{"lock file", "terraform", "use_lockfile = true"},
		{"table", "terraform", `dynamodb_table = "locks"`},
		{"both", "tofu", "use_lockfile = true\ndynamodb_table = \"locks\"\nstate_tags = { team = \"a\" }"},
	} {
		t.Run(test.mode, func(t *testing.T) {
			t.Parallel()
			s := c.site(t)
			address := s.address(lockingModes[test.mode])
			backendtest.Interop(t, backendtest.Remote{
				Block: s.block(test.block), URL: address, Pattern: strings.Replace(address, "//states/", "//states/**/", 1), Tool: test.tool, Secrets: []string{secretKey},
			})
		})
	}
}

func TestCommands(t *testing.T) {
	t.Parallel()
	c := startCloud(t)
	s := c.site(t)
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": "terraform {\n" + s.block("use_lockfile = true\ndynamodb_table = \"locks\"") + "\n}\n" +
			"resource \"terraform_data\" \"a\" {}\nresource \"terraform_data\" \"many\" { count = 50 }\n",
	})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	run := func(code int, says string, args ...string) {
		t.Helper()
		if got := p.Surgeon(args...); got.Code != code || !strings.Contains(strings.Join(strings.Fields(got.Stdout+got.Stderr), " "), says) {
			t.Fatalf("%q: want exit %d and %q; got %s", args, code, says, got)
		}
	}
	requests := func(from, to string) []string {
		before := len(c.Requests())
		run(0, "Written", "mv", from, to, "--yes", "--verify=off")
		return c.Requests()[before:]
	}
	single, fifty := requests("terraform_data.a", "terraform_data.b"), requests("terraform_data.many", "terraform_data.lots")
	if !slices.Equal(single, fifty) || len(single) > 20 {
		t.Errorf("moving one object took %q, and fifty %q", single, fifty)
	}
	t.Log(len(single), "requests for a move")
	run(1, "use_lockfile=true", "bump", "--yes", "--state", s.address(""))

	// A client that knows nothing of the table leaves the digest behind.
	old := digestOf([]byte(p.MustSurgeon("pull").Stdout))
	run(0, "Written", "bump", "--yes", "--state", s.address("use_lockfile=true"))
	now := digestOf([]byte(p.MustSurgeon("pull", "--state", s.address("")).Stdout))
	mismatch := fmt.Sprintf(`has the MD5 %s, but row "states/%s-md5" of DynamoDB table locks records %q`, now, s.key, old)
	run(2, mismatch, "doctor")
	run(1, "pass --yes", "repair")
	run(0, "Dry run", "repair", "--dry-run")
	run(1, mismatch, "list")
	run(0, `"stale-digest"`, "repair", "--yes", "--json", "--verify=off")
	if list := p.MustRun("state", "list").Stdout; !strings.Contains(list, "terraform_data.b") {
		t.Errorf("Terraform lists %s", list)
	}

	c.Python(t, fmt.Sprintf(`boto3.client("s3").delete_object(Bucket="states", Key=%q)`, s.key))
	run(2, "is missing or empty", "doctor")
	run(2, "--choose stale-digest=delete-row", "repair", "--yes")
	run(0, "repaired", "repair", "--yes", "--choose", "stale-digest=delete-row")
	run(1, "no state is stored", "list")
}
