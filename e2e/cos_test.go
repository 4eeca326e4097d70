//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestLocalStateMovesIntoCOSAndOut(t *testing.T) {
	t.Parallel()
	const (
		object   = "team/app.tfstate"
		location = "cos://" + testenv.COSVersionedBucket + "/" + object
		url      = location + "?region=" + testenv.COSRegion
	)
	server := testenv.StartCOS(t)
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "old" {}`})
	p.Env = append(p.Env, server.Env()...)
	p.Init()
	p.MustRun("apply", "-auto-approve")
	original := p.Read("terraform.tfstate")

	expect(t, p.Surgeon("migrate", ".", url, "--write-config", "--yes"), 0, "Verified")
	p.Init()
	p.MustRun("plan", "-detailed-exitcode")
	p.MustSurgeon("migrate", url, "out.tfstate", "--yes", "--verify=off")
	if p.Read("out.tfstate") != original {
		t.Errorf("the state came back as\n%s", p.Read("out.tfstate"))
	}
	p.MustSurgeon("undo", "--state", "out.tfstate", "--yes")

	// A script's write is undone, although its record names the state as it was named without a driver.
	p.Write("main.tf", `resource "terraform_data" "new" {}`)
	p.Write("rename.hcl", "migration \"state\" \"rename\" {\n  actions = [\"mv terraform_data.old terraform_data.new\"]\n}\n")
	id := transactionIn(t, p.MustSurgeon("run", "rename.hcl", "--yes"))
	path := filepath.Join(testenv.Getenv(p.Env, "TFSURGEON_HOME"), "journal", id, "record.json")
	record := regexp.MustCompile(`"url": *"[^"]*",`).ReplaceAllString(fileText(t, path), "")
	former := strings.ReplaceAll(record, location, "bridge://cos?bucket="+testenv.COSVersionedBucket+"&key=app.tfstate&prefix=team")
	if err := os.WriteFile(path, []byte(former), 0o600); err != nil || former == record {
		t.Fatalf("the record was not rewritten: %v\n%s", err, record)
	}
	expect(t, p.Surgeon("history"), 0, id)
	p.MustSurgeon("undo", "--yes", "--verify=off")
	expect(t, p.Run("state", "list"), 0, "terraform_data.old")

	server.Put(testenv.COSVersionedBucket, "team/notes", []byte("no state, and so no MD5 header"), "")
	expect(t, p.Surgeon("list", "--states", "cos://"+testenv.COSVersionedBucket+"/**?region="+testenv.COSRegion), 0, "terraform_data.old")
	expect(t, p.Surgeon("list", "--state", url+"&key=other"), 1, "both give a prefix or a key")

	// Another tool's upload stops both, until the command that is printed has been run.
	for md5, problem := range map[string]string{"": "lacks the X-Cos-Meta-Md5 header", strings.Repeat("0", 32): "damaged or changed"} {
		server.Put(testenv.COSVersionedBucket, object, []byte(original), md5)
		expect(t, p.Run("state", "list"), 1)
		refused := p.Surgeon("list")
		expect(t, refused, 1, problem)
		cure := regexp.MustCompile("`tfsurgeon (bump [^`]*)`").FindStringSubmatch(refused.Stderr)
		if cure == nil {
			t.Fatalf("no way on is given: %s", refused)
		}
		p.MustSurgeon(strings.Fields(strings.ReplaceAll(cure[1], "'", "") + " --yes")...)
		expect(t, p.Run("state", "list"), 0, "terraform_data.old")
	}
}
