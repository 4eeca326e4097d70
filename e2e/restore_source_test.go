package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const passwordConfig = `resource "random_password" "p" { length = 12 }`

// saveCopies leaves the state as NAME.plan, NAME.json and NAME.state.
func saveCopies(p *testenv.Project, name string) []string {
	p.MustRun("plan", "-out", name+".plan")
	p.Write(name+".json", p.MustRun("show", "-json").Stdout)
	p.Write(name+".state", p.MustRun("state", "pull").Stdout)
	return []string{name + ".plan", name + ".json", name + ".state"}
}

func TestRestoreRefusesAnotherWorkspace(t *testing.T) {
	t.Parallel()
	withEachTool(t, func(t *testing.T, tool string) {
		p := appliedProject(t, tool, map[string]string{"main.tf": `resource "terraform_data" "db" {}`})
		files := saveCopies(p, "default")
		p.MustRun("workspace", "new", "dev")
		p.MustRun("apply", "-auto-approve")
		p.MustRun("plan", "-out", "dev.plan")
		const state = "terraform.tfstate.d/dev/terraform.tfstate"
		whole := p.Read(state)
		p.Write(state, "")
		for _, file := range files {
			expect(t, p.Surgeon("repair", "--restore", file, "--yes"), 2, "workspace default", "--allow-other-state", "Nothing was written")
		}
		p.Write(state+".backup", whole)
		expect(t, p.Surgeon("repair", "--restore", "default.plan", "--yes"), 2, "planned in workspace default", "terraform.tfstate.backup")
		expect(t, p.Surgeon("repair", "--restore", "default.plan", "--allow-other-state", "--dry-run"), 0, "Dry run")
		expect(t, p.Surgeon("repair", "--restore", "dev.plan", "--yes"), 0, "Verified:", "Written.")
	})
}

func TestRestoreRefusesAnotherRootModule(t *testing.T) {
	t.Parallel()
	const config = `resource "terraform_data" "db" {}`
	backend := func(path string) string { return "terraform {\n backend \"local\" { path = \"" + path + "\" }\n}\n" }
	prod := appliedProject(t, "terraform", map[string]string{"main.tf": backend("prod.tfstate") + config})
	files := saveCopies(prod, "prod")
	dev := testenv.NewProject(t, "terraform", map[string]string{"main.tf": backend("dev.tfstate") + config, "copy": prod.Read("prod.plan")})
	dev.Init()
	for _, file := range files {
		expect(t, dev.Surgeon("repair", "--restore", filepath.Join(prod.Dir, file), "--yes"), 2, "workspace default of", "--allow-other-state")
	}
	expect(t, dev.Surgeon("repair", "--restore", "copy", "--yes"), 2, "another path in its backend")

	// The flag says whose state it is, and excuses no destroy.
	dev.Write("main.tf", backend("dev.tfstate"))
	expect(t, dev.Surgeon("repair", "--restore", "copy", "--allow-other-state", "--yes"), 2, "Failed:", "terraform_data.db")
}

func TestRestoreNamesANewerCopy(t *testing.T) {
	t.Parallel()
	p := appliedProject(t, "terraform", map[string]string{"main.tf": passwordConfig})
	files := saveCopies(p, "old")
	p.MustRun("apply", "-auto-approve", "-replace", "random_password.p")
	p.MustRun("plan", "-out", "new.plan")
	p.Write("terraform.tfstate.backup", p.Read("terraform.tfstate"))
	p.Write("terraform.tfstate", "")
	for _, file := range files {
		expect(t, p.Surgeon("repair", "--restore", file, "--yes"), 2, "terraform.tfstate.backup (serial", "--discard random_password.p")
	}
	expect(t, p.Surgeon("repair", "--restore", "new.plan", "--yes"), 0, "Verified:")

	// Now only the journal has the live password.
	removeFiles(t, p, "terraform.tfstate", "terraform.tfstate.backup")
	refusal := p.Surgeon("repair", "--restore", "old.plan", "--yes")
	expect(t, refusal, 2, "is a newer copy")
	if strings.Contains(refusal.Stderr, "--allow-other-state") {
		t.Errorf("a stale plan is taken for another state's:\n%s", refusal)
	}
	expect(t, p.Surgeon("repair", "--restore", "old.plan", "--discard", "random_password.p", "--yes"), 0, "Written.")
}

func TestRestoreRefusesAnotherRootModuleOfTheRepository(t *testing.T) {
	t.Parallel()
	const config = `resource "terraform_data" "db" {}`
	p := appliedProject(t, "terraform", map[string]string{"main.tf": config, "dev/main.tf": config, ".git/HEAD": "ref: refs/heads/main\n"})
	p.MustRun("plan", "-out", "own.plan")
	p.MustRun("-chdir=dev", "init")
	p.MustRun("-chdir=dev", "apply", "-auto-approve")
	p.MustRun("-chdir=dev", "plan", "-out", "../dev.plan")
	p.Write("dev.json", p.MustRun("-chdir=dev", "show", "-json").Stdout)
	p.Write("terraform.tfstate", "")
	expect(t, p.Surgeon("repair", "--restore", "dev.plan", "--yes"), 2, "it has the lineage of dev", "--allow-other-state")
	expect(t, p.Surgeon("repair", "--restore", "dev.json", "--yes"), 2, "dev manages the same objects", "--allow-other-state")
	expect(t, p.Surgeon("repair", "--restore", "own.plan", "--yes"), 0, "Verified:", "Written.")
}

func TestRestoreAsksBeforeItRevertsAMadeUpID(t *testing.T) {
	t.Parallel()
	p := appliedProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "job" {}`})
	p.MustRun("plan", "-out", "old.plan")
	p.MustRun("apply", "-auto-approve", "-replace", "terraform_data.job")
	whole := p.Read("terraform.tfstate")
	removeFiles(t, p, "terraform.tfstate.backup")
	p.Write("terraform.tfstate", whole[:len(whole)-10])
	expect(t, p.Surgeon("repair", "--restore", "old.plan", "--yes"), 2, "--discard terraform_data.job")

	p.Write("terraform.tfstate.backup", whole)
	p.Write("terraform.tfstate", "")
	expect(t, p.Surgeon("repair", "--restore", "old.plan", "--yes"), 2, "is a newer copy", "--discard terraform_data.job")
	expect(t, p.Surgeon("repair", "--restore", "old.plan", "--discard", "terraform_data.job", "--yes"), 0, "Written.")
}
