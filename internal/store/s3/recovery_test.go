package s3

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const encryption = `encryption {
  key_provider "pbkdf2" "k" {
    passphrase = "a passphrase for a test"
    iterations = 200000
  }
  method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
  state { method = method.aes_gcm.m }
}`

func TestRecovery(t *testing.T) {
	t.Parallel()
	c := startCloud(t)
	apply := func(t *testing.T, tool, extra string) (*site, *testenv.Project, func(int, string, ...string) string) {
		s := c.site(t)
		p := testenv.NewProject(t, tool, map[string]string{
			"main.tf": "terraform {\n" + s.block(`dynamodb_table = "locks"`) + "\n" + extra + "\n}\nresource \"terraform_data\" \"a\" {}\n",
		})
		p.Init()
		p.MustRun("apply", "-auto-approve")
		return s, p, func(code int, says string, args ...string) string {
			t.Helper()
			got := p.Surgeon(args...)
			output := strings.Join(strings.Fields(got.Stdout+got.Stderr), " ")
			if got.Code != code || !strings.Contains(output, says) || strings.Contains(output, secretKey) {
				t.Fatalf("%q: want exit %d, %q and no credential; got %s", args, code, says, got)
			}
			return output
		}
	}
	for tool, extra := range map[string]string{"terraform": "", "tofu": encryption} {
		t.Run("a rollback under "+tool, func(t *testing.T) {
			t.Parallel()
			s, _, run := apply(t, tool, extra)
			first := regexp.MustCompile(`version:(\S+)`).FindStringSubmatch(run(0, "version:", "history"))[1]
			run(0, "Written", "mv", "terraform_data.a", "terraform_data.b", "--yes", "--verify=off")
			c.Python(t, fmt.Sprintf(`s3 = boto3.client("s3")
s3.put_object(Bucket="states", Key=%q, Body=s3.get_object(Bucket="states", Key=%[1]q, VersionId=%q)["Body"].read())`, s.key, first))

			output := run(2, "--choose stale-digest=accept-object", "repair", "--yes", "--verify=off")
			run(1, "the digest is stale", "list")
			repaired := run(0, "repaired", "repair", "--yes", "--verify=off", "--choose", "stale-digest=accept-object")
			id := regexp.MustCompile(`undo (\S+)`).FindStringSubmatch(repaired)[1]
			run(0, "Digest:", "history", id)
			run(2, "Not verified", "undo", "--yes")
			run(0, "Written", "undo", "--yes", "--allow-unverified")
			run(1, "the digest is stale", "list")
			repaired = run(0, "repaired", "repair", "--yes", "--verify=off", "--choose", "stale-digest=accept-object")
			id = regexp.MustCompile(`undo (\S+)`).FindStringSubmatch(repaired)[1]
			run(0, "Written", "history", "restore", regexp.MustCompile(`version:[\w-]+`).FindString(output), "--yes", "--verify=off")
			run(0, "terraform_data.b", "list")
			run(1, "no longer is the one that was repaired", "undo", id, "--yes", "--verify=off")
		})
	}
	t.Run("a backend block is taken back", func(t *testing.T) {
		t.Parallel()
		s, p, run := apply(t, "terraform", "")
		run(0, "check the URL's spelling", "lock", "--state", strings.Replace(s.address("dynamodb_table=locks"), "?", "-typo?", 1))
		before := p.Read("main.tf")
		output := run(0, "Wrote", "migrate", ".", "new.tfstate", "--yes", "--verify=off", "--write-config", "--drop-protection", "encrypt")
		output = run(0, "Written", "undo", regexp.MustCompile(`undo (\S+)`).FindStringSubmatch(output)[1], "--yes", "--verify=off")
		if p.Read("main.tf") != before || strings.Contains(output, "no lock is taken") {
			t.Errorf("the block must be restored under the lock: %s", output)
		}
	})
	t.Run("a module is not switched to what it cannot decrypt", func(t *testing.T) {
		t.Parallel()
		_, p, run := apply(t, "tofu", "")
		other := testenv.NewProject(t, "tofu", map[string]string{"main.tf": "terraform {\n" + encryption + "\n}\n"})
		run(1, "no encryption settings", "migrate", p.Dir, other.Dir, "--yes", "--verify=off", "--write-config")
	})
}
