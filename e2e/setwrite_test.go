package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

var (
	runID      = regexp.MustCompile(`run-[0-9a-f]{12}`)
	rebindLive = []string{"replace-provider", "hashicorp/a", "example.com/acme/a", "--states", "live/**"}
)

func runOf(t *testing.T, got testenv.Result) string {
	t.Helper()
	id := runID.FindString(got.Stdout + got.Stderr)
	if id == "" {
		t.Fatalf("no run is named in:\n%s", got)
	}
	return id
}

func bareTree(t *testing.T, count int) *testenv.Project {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("live/%02d.tfstate", i)] = smallState(fmt.Sprint("id", i))
	}
	return testenv.NewProject(t, "terraform", files)
}

func wantRebound(t *testing.T, p *testenv.Project, want int) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(p.Dir, "live/[0-9]*.tfstate")) // The pattern is well formed.
	paths = slices.DeleteFunc(paths, func(path string) bool { return !strings.Contains(fileText(t, path), "example.com/acme/a") })
	if len(paths) != want {
		t.Fatalf("want %d states rebound, got %q", want, paths)
	}
}

func TestOneRunWritesASetAndOneUndoTakesItBack(t *testing.T) {
	t.Parallel()
	p := bareTree(t, 30)
	p.Write("live/other.tfstate", strings.ReplaceAll(smallState("other"), "hashicorp/a", "hashicorp/b"))
	p.Write("live/torn.tfstate", smallState("torn")[:90])
	rebind := func(flags ...string) testenv.Result { return p.Surgeon(slices.Concat(rebindLive, flags)...) }

	preview := rebind("--dry-run")
	expect(t, preview, 1, "in 30 states", "30 to write (30 Not verified), 1 with nothing to change, 1 failed", "--state live/torn.tfstate")
	if lines := strings.Count(preview.Stdout, "\n"); lines > 12 {
		t.Errorf("the preview has %d lines:\n%s", lines, preview)
	}
	expect(t, rebind("--dry-run", "--verbose"), 1, "# In live/29.tfstate", "~ a_b.c")
	expect(t, rebind(), 1, "pass --yes")
	wantRebound(t, p, 0)

	written := rebind("--yes", "--json")
	expect(t, written, 1)
	wantRebound(t, p, 30)
	if got := gjson.Get(written.Stdout, `results.#(status=="written")#.change.states.0.changes.objects.0.address`).Array(); len(got) != 30 || strings.Contains(written.Stdout, "hunter2") {
		t.Errorf("want 30 changes and no secret in:\n%s", written)
	}
	run := runOf(t, written)
	expect(t, p.Surgeon("history", "--all"), 0, run, "30 states")
	expect(t, p.Surgeon("history", run[:8]), 0, "live/29.tfstate")

	expect(t, p.Surgeon("undo", "--state", "live/00.tfstate", "--yes"), 0)
	undone := p.Surgeon("undo", run, "--yes")
	expect(t, undone, 0, "29 written", "1 with nothing to change")
	wantRebound(t, p, 0)
	expect(t, p.Surgeon("undo", runOf(t, undone), "--yes"), 0, "29 written")
	wantRebound(t, p, 29)

	p.Write("live/torn.tfstate", smallState("torn"))
	expect(t, rebind("a_b.absent", "--yes"), 0, "32 with nothing to change")
	expect(t, rebind("a_b.absent", "a_b.c", "--yes"), 0, "2 written")
}

func TestAKilledRunIsFinishedByRepeatingItOrUndone(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"journal.record", "txn.write", "txn.readback", "journal.finish"} {
		for _, repeat := range []bool{true, false} {
			p := bareTree(t, 24)
			args := append(slices.Clone(rebindLive), "--yes")
			first := pauseBefore(t, p, step, 20, args...)
			first.kill()
			run := runID.FindString(first.said)
			if repeat {
				expect(t, p.Surgeon(args...), 0, "undo "+run)
				wantRebound(t, p, 24)
			}
			expect(t, p.Surgeon("undo", run, "--yes"), 0)
			wantRebound(t, p, 0)
			if left := p.MustSurgeon("list", "--states", "live/**"); strings.Contains(left.Stderr, "unfinished") {
				t.Errorf("killed before %s:\n%s", step, left)
			}
		}
	}
}

func TestAnInterruptedRunSaysHowFarItCame(t *testing.T) {
	t.Parallel()
	p := bareTree(t, 40)
	cmd := p.SurgeonCommand(append(slices.Clone(rebindLive), "--yes")...)
	cmd.Env = append(slices.Clone(cmd.Env), fault.PauseVar+"=1")
	terminal := testenv.StartTerminal(t, cmd)
	terminal.See(fault.Paused)
	terminal.Press(strings.Repeat("\r", 100))
	terminal.See(fault.Paused + "txn.write")
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	terminal.Until("its end", func(screen string) bool {
		terminal.Press("\r")
		return strings.Contains(screen, "goes on from here")
	})
	terminal.Exit(1)
	expect(t, p.Surgeon(append(slices.Clone(rebindLive), "--yes")...), 0, "undo "+runID.FindString(terminal.Output()))
	wantRebound(t, p, 40)
}

func TestWhatChangesWhileThePreviewIsReadIsNotWritten(t *testing.T) {
	t.Parallel()
	p := bareTree(t, 3)
	terminal := testenv.StartTerminal(t, p.SurgeonCommand(rebindLive...))
	terminal.See("Write this?")
	// No lock is held during the question.
	p.MustSurgeon("taint", "a_b.c", "--state", "live/01.tfstate", "--yes")
	terminal.Press("y\r")
	terminal.See("not done in 1 of 3 states")
	terminal.Exit(3)
	wantRebound(t, p, 2)
}

func TestRepairAndUpgradeAcrossASet(t *testing.T) {
	t.Parallel()
	p := bareTree(t, 1)
	p.Write("live/marked.tfstate", "\ufeff"+smallState("marked"))
	cut := smallState("cut")
	cut = cut[:len(cut)-2] + `,{"mode":"managed","type":"a_b","na`
	p.Write("live/cut.tfstate", cut)
	expect(t, p.Surgeon("repair", "--states", "live/**", "--yes"), 2, "1 written", "1 with nothing to change", "needs a choice", "tfsurgeon repair --state live/cut.tfstate")
	if p.Read("live/cut.tfstate") != cut || !strings.HasPrefix(p.Read("live/marked.tfstate"), "{") {
		t.Error("want only the cure that needs no choice")
	}
	expect(t, p.Surgeon("repair", "--states", "live/**", "--salvage"), 1, "exclude each other")

	const old = `{"version":3,"serial":1,"lineage":"l","modules":[{"path":["root"],"resources":{"null_resource.a":{"type":"null_resource","primary":{"id":"1","attributes":{"id":"1"}},"provider":"provider.null"}}}]}`
	p.Write("old/a.tfstate", old)
	p.Write("old/b.tfstate", old)
	p.Write("old/new.tfstate", smallState("new"))
	upgraded := p.Surgeon("upgrade", "--states", "old/*", "--yes")
	expect(t, upgraded, 0, "format version 3 -> 4", "2 written", "1 with nothing to change")
	for _, want := range []int64{4, 3} {
		if got := gjson.Get(p.Read("old/b.tfstate"), "version").Int(); got != want {
			t.Errorf("want format %d, got %d", want, got)
		}
		p.MustSurgeon("undo", runOf(t, upgraded), "--yes")
	}
}

func TestEachRootModuleOfASetHasItsOwnVerdict(t *testing.T) {
	t.Parallel()
	const config = `resource "terraform_data" "a" {}`
	p := testenv.NewProject(t, "terraform", map[string]string{"live/good/main.tf": config, "live/bad/main.tf": config})
	p.MustRun("-chdir=live/good", "apply", "-auto-approve")
	p.Write("live/good/terraform.tfstate", "\ufeff"+p.Read("live/good/terraform.tfstate"))
	p.Write("live/bad/terraform.tfstate", p.Read("live/good/terraform.tfstate"))
	p.Write("live/bad/main.tf", config+"\n"+`resource "terraform_data" "pending" {}`)
	got := p.Surgeon("repair", "--states", "live/*", "--verify=clean", "--yes")
	expect(t, got, 2, "1 written (1 Verified), 1 failed", "terraform_data.pending", "--state live/bad")
	if !strings.HasPrefix(p.Read("live/bad/terraform.tfstate"), "\ufeff") {
		t.Error("a state whose verdict is Failed was written")
	}
	p.MustRun("-chdir=live/good", "plan", "-detailed-exitcode")
}

func TestATreeMigratesToAPrefixAndOn(t *testing.T) {
	t.Parallel()
	e := newEstate(t, map[string]string{
		"tree/net/main.tf":      `resource "terraform_data" "a" { input = terraform.workspace }`,
		"tree/old/app.tfstate":  smallState("app"),
		"tree/old/package.json": `{}`,
	})
	p := testenv.NewProject(t, "terraform", nil)
	p.Dir = e.Dir
	p.Env = e.Env
	p.MustRun("-chdir=tree/net", "apply", "-auto-approve")
	p.MustRun("-chdir=tree/net", "workspace", "new", "blue")
	p.MustRun("-chdir=tree/net", "apply", "-auto-approve")
	const query = "?region=us-east-1&use_lockfile=true&use_path_style=true"
	migrate := func(pattern, destination string, flags ...string) testenv.Result {
		return p.Surgeon(append([]string{"migrate", "--states", pattern, destination, "--yes"}, flags...)...)
	}

	expect(t, migrate("tree/**", "tree/copy"), 1, "inside the pattern")
	p.Write("twin/app.tfstate", smallState("twin"))
	expect(t, migrate("tree/old/*", "copy", "--states", "twin/*"), 1, "is also the destination of", "Nothing was written")

	before := p.Read("tree/net/terraform.tfstate")
	first := migrate("tree/**", "s3://new-states/gone"+query, "--write-config", "--retire-source")
	expect(t, first, 0, "3 written", "2 Verified", "1 Not verified")
	expect(t, p.Surgeon("undo", runOf(t, first), "--yes"), 0, "3 written")
	if p.Read("tree/net/terraform.tfstate") != before {
		t.Error("the undo did not bring back the source")
	}

	expect(t, migrate("tree/**", "s3://states/team"+query, "--write-config", "--verify=off"), 0, "3 written", "init -reconfigure")
	expect(t, migrate("tree/**", "s3://states/team"+query, "--write-config", "--verify=off"), 0, "3 states: 3 with nothing to change")
	for _, name := range []string{"terraform.tfstate", "terraform.tfstate.d"} {
		if err := os.RemoveAll(filepath.Join(p.Dir, "tree/net", name)); err != nil {
			t.Fatal(err)
		}
	}
	p.MustRun("-chdir=tree/net", "init", "-reconfigure")
	p.MustRun("-chdir=tree/net", "plan", "-detailed-exitcode") // in workspace blue

	expect(t, migrate("s3://states/team/**"+query, "s3://states/team/new"+query), 1, "inside the pattern")
	expect(t, migrate("s3://states/team/**"+query, "s3://new-states/moved"+query), 0, "3 written")
	expect(t, migrate("s3://new-states/moved/"+query, "back", "--drop-protection", "use_lockfile"), 0, "3 written")
	expect(t, p.Surgeon("list", "--states", "back/**", "--where", "input=blue"), 0, "back/net/terraform.tfstate.d/blue/terraform.tfstate")
	if p.Read("back/net/terraform.tfstate") != before || p.Read("back/old/app.tfstate") != smallState("app") {
		t.Error("the bytes changed on the way")
	}
}

func TestAKilledMigrationOfASetGoesOnAndACopyInUseIsNotUndone(t *testing.T) {
	t.Parallel()
	p := bareTree(t, 6)
	args := []string{"migrate", "--states", "live/**", "moved", "--retire-source", "--parallelism=1", "--yes"}
	first := pauseBefore(t, p, "txn.readback", 4, args...)
	first.kill()
	run := runID.FindString(first.said)
	// A kill inside the write itself leaves its first byte spoiled.
	p.Write("moved/02.tfstate", string(rune(backend.SpoiledByte))+p.Read("moved/02.tfstate")[1:40])
	expect(t, p.Surgeon(args...), 0, "4 written", "2 with nothing to change", "undo "+run)

	p.MustSurgeon("taint", "a_b.c", "--state", "moved/05.tfstate", "--yes")
	expect(t, p.Surgeon("undo", run, "--yes"), 2, "5 written", "live/05.tfstate: moved/05.tfstate has been written since")
	for i := range 6 {
		if isBack := p.Read(fmt.Sprintf("live/%02d.tfstate", i)) == smallState(fmt.Sprint("id", i)); isBack != (i < 5) {
			t.Errorf("state %d is back: %t", i, isBack)
		}
	}
}

func TestAVerdictLapsesIfTheConfigurationChangesDuringTheQuestion(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
	p.MustRun("apply", "-auto-approve")
	marked := "\ufeff" + p.Read("terraform.tfstate")
	p.Write("terraform.tfstate", marked)
	terminal := testenv.StartTerminal(t, p.SurgeonCommand("repair", "--states", "."))
	terminal.See("1 Verified", "Write this?")
	p.Write("main.tf", "")
	terminal.Press("y\r")
	terminal.See("no longer holds")
	if p.Read("terraform.tfstate") != marked {
		t.Error("it was written on a verdict that had lapsed")
	}
}

func TestTerragruntUnitsMigrateAsASet(t *testing.T) {
	t.Parallel()
	e := newEstate(t, map[string]string{
		"live/a/terragrunt.hcl": includeRoot,
		"live/a/main.tf":        `resource "terraform_data" "a" {}`,
	})
	e.terragrunt("a", "apply", "-auto-approve")
	got := e.Surgeon("migrate", "--states", "live/**", "s3://new-states?region=us-east-1&use_path_style=true", "--yes")
	expect(t, got, 0, "1 written (1 Verified)", "terragrunt init -reconfigure")
	e.Write("live/root.hcl", remoteStateIn("new-states"))
	e.requirePlans()
}

func smallState(lineage string) string {
	return `{"version":4,"serial":1,"lineage":"` + lineage + `","outputs":{"key":{"value":"hunter2","type":"string","sensitive":true}},"resources":[
{"mode":"managed","type":"a_b","name":"c","provider":"provider[\"registry.terraform.io/hashicorp/a\"]","instances":[{"attributes":{"id":"1"}}]}]}`
}
