package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// fromMenu chooses an entry by its key, and waits for what it opens.
func fromMenu(term *testenv.Terminal, key, opens string) {
	term.Press("x")
	term.See("─ More")
	term.Press(key)
	term.See(opens)
}

func TestTUIMakesTheInferredMovesThatAreTicked(t *testing.T) {
	p := refactored(t,
		inputBlocks("a=1", "b=2", "kept=3")+`resource "null_resource" "job" {}`,
		inputBlocks("x=1", "y=2", "kept=3")+`resource "terraform_data" "job" {}`)
	term := p.TUI()
	term.See("x more")
	searchFor(term, "kept")
	term.Press("t")
	term.See("1 staged")

	fromMenu(term, "i", "kept for later: 1 staged edit")
	term.Press(emulator.Enter)
	term.See("[x] terraform_data.a -> terraform_data.x", "Evidence: same input.", "[ ] null_resource.job -> terraform_data.job")
	term.Press("j", " ", " ", emulator.Enter)
	verifyAndWrite(term)
	term.See("1 staged")
	expect(t, p.Run("plan", "-no-color", "-detailed-exitcode"), 2, "terraform_data.b will be destroyed", "1 to add, 0 to change, 1 to destroy")

	fromMenu(term, "i", "─ Infer moves")
	term.Press(emulator.Enter)
	term.See("1 move, 1 ticked")
	term.Press("b", emulator.Enter)
	verifyAndWrite(term)
	expect(t, p.Run("plan", "-no-color"), 0, "terraform_data.b has moved to terraform_data.y", "0 to add, 0 to change, 0 to destroy")

	expect(t, p.Surgeon("history"), 0, "tui: mv --infer --emit")
	expect(t, p.Surgeon("undo", "--yes"), 0, "moved.tf (delete)")
}

func TestTUIStagesAPromotionAnUnsetAndARetype(t *testing.T) {
	p := refactored(t,
		inputBlocks("a=1")+`resource "null_resource" "job" {}`+"\n"+`resource "null_resource" "b" { triggers = { extra = "surplus", kept = "y" } }`,
		inputBlocks("a=1")+`resource "terraform_data" "job" {}`+"\n"+`resource "null_resource" "b" { triggers = { kept = "y" } }`)
	p.Write("terraform.tfstate", withOnlyADeposedObject(t, p.Read("terraform.tfstate"), "a"))
	term := p.TUI()

	searchFor(term, "terraform_data.a")
	term.See("1 found")
	fromMenu(term, "p", "promote terraform_data.a")

	term.Press(emulator.Esc)
	searchFor(term, "null_resource.job")
	fromMenu(term, "t", "tab:  terraform_data.job")
	term.Press(emulator.Tab, emulator.Enter)
	term.See("2 staged")

	term.Press(emulator.Esc)
	searchFor(term, "surplus")
	term.See("1 found")
	term.Press(emulator.Tab)
	fromMenu(term, "u", "─ Unset triggers.extra")
	term.Press(emulator.Enter)
	term.See("3 staged")

	term.Press("c")
	verifyAndWrite(term)
	plansNothing(p)
}

// withOnlyADeposedObject deposes the first object of the resource with that name.
func withOnlyADeposedObject(t *testing.T, state, name string) string {
	t.Helper()
	object := gjson.Get(state, fmt.Sprintf("resources.#(name==%q).instances.0", name)).Raw
	if object == "" {
		t.Fatalf("no resource is named %s", name)
	}
	return strings.Replace(state, object, `{"deposed": "00000001",`+object[1:], 1)
}

func TestTUIUpgradesWithAPlan(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": `resource "null_resource" "a" { count = 1 }`, legacyStateName: version3("null_resource.a", `"id":"1"`),
	})
	term := p.TUI()
	term.See("format 3")
	fromMenu(term, "U", "--provider")
	term.Press(emulator.Enter)
	term.See("format version 3 -> 4")
	verifyAndWrite(term)
	term.SeeNo("format 3")
	requireUpgradedPlan(t, p)
	if !strings.Contains(p.Read(legacyStateName), `"index_key": 0`) {
		t.Error("the plan's correction was not stored")
	}
}

func TestTUIMergesConflictByConflict(t *testing.T) {
	t.Parallel()
	config := func(db, web string, more ...string) string {
		return `resource "terraform_data" "db" { input = sensitive("hunter2-` + db + `") }` + "\n" + inputBlocks(append(more, "web="+web)...)
	}
	p := appliedProject(t, "terraform", map[string]string{"main.tf": config("ours", "ours")})
	ours := p.Read("terraform.tfstate")
	p.Write("main.tf", config("theirs", "theirs", "new=1"))
	p.MustRun("apply", "-auto-approve")
	p.Write("fork.tfstate", p.Read("terraform.tfstate"))
	p.Write("terraform.tfstate", ours)
	p.Write("main.tf", config("theirs", "ours", "new=1"))

	term := p.TUI()
	fromMenu(term, "m", "other state")
	term.Press("fork.tfstate", emulator.Down, emulator.Down, " ", emulator.Enter)
	term.See("Conflict 1", "terraform_data.db", "(sensitive")
	term.Press(emulator.Enter)
	term.See("Conflict 2", "terraform_data.web")
	term.Press("j", emulator.Enter)
	term.See("1 conflict to settle", "Nothing was written")
	sameState(t, p, ours)

	term.Press(emulator.Esc, emulator.Enter)
	term.See("Conflict 1")
	term.Press("j", "j", emulator.Enter)
	term.See("Conflict 2")
	term.Press("j", emulator.Enter)
	verifyAndWrite(term)
	plansNothing(p)
	expect(t, p.Surgeon("history"), 0, "tui: merge fork.tfstate --two-way")
	if strings.Contains(term.Output(), "hunter2") {
		t.Error("a secret was shown")
	}
}

func TestTUIMergeAsksBeforeItDropsAnObject(t *testing.T) {
	p := refactored(t, inputBlocks("a=1", "b=2"), inputBlocks("a=1"))
	before := p.Read("terraform.tfstate")
	p.Write("base.tfstate", before)
	p.Write("fork.tfstate", before)
	p.MustSurgeon("rm", "terraform_data.b", "--state", "fork.tfstate", "--yes")

	term := p.TUI()
	fromMenu(term, "m", "other state")
	term.Press("fork.tfstate", emulator.Down, "base.tfstate", emulator.Enter)
	term.See("Discard that?", "terraform_data.b")
	term.Press(emulator.Enter)
	term.See("not confirmed")
	term.SeeNo("c commit")
	sameState(t, p, before)

	term.Press(emulator.Esc, emulator.Enter)
	term.See("Discard that?")
	term.Press("j", emulator.Enter)
	verifyAndWrite(term)
	plansNothing(p)
}

func TestTUIRescuesAnApplyThatCouldNotStoreItsState(t *testing.T) {
	t.Parallel()
	const key = "/teams/platform/production/eu-west-1/app"
	server := testenv.StartHTTPState(t)
	backend := "terraform {\n" + strings.Replace(server.Block(key), "{", "{\n  retry_max = 0", 1) + "\n}\n"
	p := appliedProject(t, "terraform", map[string]string{"main.tf": backend + inputBlocks("a=1")})
	p.Write("main.tf", backend+inputBlocks("a=1", "b=2"))
	server.Inject(testenv.HTTPFault{Method: http.MethodPost, Times: -1, Status: http.StatusForbidden})
	server.Inject(testenv.HTTPFault{Method: "UNLOCK", Times: -1, Status: http.StatusForbidden})
	expect(t, p.Run("apply", "-auto-approve", "-no-color"), 1, "errored.tfstate")
	server.Heal()
	lock, _ := shownLock(t, p.Surgeon("lock", "--json"))

	term := p.TUI()
	term.See("127.0.0.1:", key+" · ")
	fromMenu(term, "r", "--unlock")
	term.Press(emulator.Enter)
	term.See("nothing proves that the lock's holder has ended")
	term.Press(emulator.Esc, emulator.Down, emulator.Down, lock[:2], emulator.Tab)
	term.See(lock, "─ Rescue")
	term.Press(emulator.Enter)
	term.See("Release this lock")
	term.Press(emulator.Enter)
	term.See("nothing was released")
	if server.LockInfo(key) == nil {
		t.Fatal("the lock was released without a yes")
	}

	term.Press(emulator.Esc, emulator.Enter)
	term.See("Release this lock")
	term.Press("j", emulator.Enter)
	verifyAndWrite(term)
	term.See("Applying again is safe")
	plansNothing(p)
}

func TestTUIMigratesToAnotherBackend(t *testing.T) {
	p := refactored(t, inputBlocks("a=1"), inputBlocks("a=1"))
	server := testenv.StartHTTPState(t)
	source := p.Read("terraform.tfstate")
	address := strings.Split(server.Block("/app"), `"`)[3]
	term := p.TUI()
	term.Press("t")
	term.See("1 staged")
	fromMenu(term, "b", "Commit or drop the staged edits first")
	term.Press("u")
	term.See("No longer staged")

	fromMenu(term, "b", "destination")
	term.Press(address, emulator.Down, emulator.Down, emulator.Down, " ", emulator.Enter)
	term.See("Go without?", "locking")
	term.Press(emulator.Enter)
	term.See("not confirmed")
	term.Press(emulator.Esc, emulator.Enter)
	term.See("Go without?")
	term.Press("j", emulator.Enter)
	term.See("c commit", "Verified")
	if server.State("/app") != nil {
		t.Fatal("the state was copied before the question")
	}
	term.Press("c")
	term.See("Write this?")
	term.Press("y")
	term.See("Copied to", "init -reconfigure")
	term.Press("q")
	term.Exit(0)
	if undos := strings.Count(term.Screen(), "tfsurgeon undo"); undos != 2 || string(server.State("/app")) != source {
		t.Fatalf("want the same bytes, and an undo each for them and for the block:\n%s", term.Screen())
	}
	p.Write("terraform.tfstate", "")
	p.Init("-reconfigure")
	plansNothing(p)
}

func TestTUIReadOnlyHasNoMenu(t *testing.T) {
	term := bareStateProject(t).TUI("--read-only", "--state", "bare.tfstate")
	term.Press("x")
	term.See("This session is read-only")
	term.SeeNo("x more")
}
