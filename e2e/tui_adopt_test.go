package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// commitAdoption commits from the review, quits, and checks the stored IDs and a real plan.
func commitAdoption(t *testing.T, p adoptee, term *testenv.Terminal, want map[string]string) {
	t.Helper()
	term.See("c commit")
	term.Press("c")
	term.See("Write this?", "Verified")
	term.Press("y")
	term.See("Written as transaction")
	term.Press("q")
	term.Exit(0)
	stored := map[string]string{}
	for _, o := range p.state().Objects() {
		stored[o.Addr().String()] = o.ID()
	}
	if diff := cmp.Diff(want, stored); diff != "" {
		t.Error(diff)
	}
	p.MustRun("plan", "-detailed-exitcode")
}

func TestTUIAdoptsTickedObjectsIntoANewState(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `for name in ("api", "batch", "web"): boto3.client("logs").create_log_group(logGroupName=name)`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `provider "aws" {}`}, moto.Env()...)
	term := p.TUI()
	term.Press("A", emulator.Enter, "aws_cloudwatch_log_group aws_absent", emulator.Enter)
	term.See("3 unmanaged objects, 0 ticked", "Incomplete: 1 type not listed")
	term.Press("i")
	term.See("aws_absent: ")
	term.Press(emulator.Esc, emulator.Enter)
	term.See("Nothing is ticked")

	term.Press("/web", emulator.Enter, "r", "front end")
	term.See("! ")
	term.Press(emulator.CtrlU, "aws_cloudwatch_log_group.front", emulator.Enter, emulator.Esc, "/api", emulator.Enter, "r", "front")
	term.See("already given to web")
	term.Press(emulator.Esc, " ")
	term.See("2 ticked (1 hidden by the filter)")
	term.Press(emulator.Esc, "q")
	term.See("This discards 2 ticked objects")

	term.Press("n", emulator.Enter)
	term.See("Adopt 2 objects", "esc cancel")
	term.Press(emulator.Esc)
	term.See("Cancelled.", "esc back")
	term.Press(emulator.Esc)
	term.See("2 ticked", "[x] aws_cloudwatch_log_group.front")

	term.Press(emulator.Enter)
	term.See("Importing, round 1: 2 to go")
	term.See("2 objects: 2 to adopt.", `resource "aws_cloudwatch_log_group"`)
	commitAdoption(t, p, term, map[string]string{"aws_cloudwatch_log_group.api": "api", "aws_cloudwatch_log_group.front": "web"})
	if text := p.Read("adopted.tf"); strings.Contains(text, "batch") {
		t.Errorf("the unticked object got a block:\n%s", text)
	}
}

func TestTUIPutsATieToTheUser(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	ids := strings.Fields(moto.Python(t, `for _ in range(2): print(boto3.client("ec2").create_vpc(CidrBlock="10.2.0.0/16")["Vpc"]["VpcId"])`))
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `provider "aws" {}
resource "aws_vpc" "twin" { cidr_block = "10.2.0.0/16" }`}, moto.Env()...)
	term := p.TUI()
	term.Press("A", emulator.Down, emulator.Enter)
	term.See("Which object is it?", "aws_vpc.twin", "none of them", ids[0], ids[1])
	screen := term.Screen()
	if strings.Index(screen, "none of them") > min(strings.LastIndex(screen, ids[0]), strings.LastIndex(screen, ids[1])) {
		t.Errorf("the first choice is an object:\n%s", screen)
	}
	second := ids[1]
	if strings.LastIndex(screen, ids[0]) > strings.LastIndex(screen, ids[1]) {
		second = ids[0]
	}
	term.Press(emulator.Down, emulator.Down, emulator.Enter)
	term.See("aws_vpc.twin is "+second, "you chose it")
	commitAdoption(t, p, term, map[string]string{"aws_vpc.twin": second})
}

func TestTUIAsksBeforeAdoptingANearMatch(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `boto3.client("logs").create_log_group(logGroupName="api")`)
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `provider "aws" {}
resource "aws_cloudwatch_log_group" "api" {
  name              = "api"
  retention_in_days = 7
}`}, moto.Env()...)
	term := p.TUI()
	term.Press("A", "G", emulator.Enter, "aws_cloudwatch_log_group.api", emulator.Enter, "api", emulator.Enter)
	term.See("Adopt with that update pending?", "retention_in_days")
	term.Press(emulator.Enter)
	term.See("1 of 1 object cannot be adopted", "esc back")

	term.Press(emulator.Esc, emulator.Enter)
	term.See("Adopt with that update pending?")
	term.Press(emulator.Down, emulator.Enter)
	term.See("c commit")
	term.Press("c")
	term.See("Write this?", "Expected")
	term.Press("y")
	term.See("Written as transaction")
	term.Press("q")
	term.Exit(0)
	p.says(p.MustRun("plan", "-no-color"), "0 -> 7", "0 to add, 1 to change, 0 to destroy")
}

func TestTUIAdoptsOneObjectAfterAFailingID(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": adopteeProviders})
	term := p.TUI()
	term.Press("A", "G", emulator.Enter, "module.a", emulator.Enter)
	term.See("give the address of a managed resource")
	term.Press(emulator.CtrlU, "random_id.a", emulator.Enter, "!", emulator.Enter)
	term.See("the import failed", "1 of 1 object cannot be adopted", "esc back")
	term.Press(emulator.Esc, emulator.Backspace, "AAAA", emulator.Enter)
	term.See(`resource "random_id" "a"`)
	commitAdoption(t, p, term, map[string]string{"random_id.a": "AAAA"})
	if history := p.MustSurgeon("history").Stdout; !strings.Contains(history, "adopt random_id.a") || strings.Contains(history, "AAAA") {
		t.Errorf("the journal must name the address, and not the ID:\n%s", history)
	}
}

func TestTUIAdoptionWritesNothingWhenCancelledOrReadOnly(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": adopteeProviders})
	aside := t.TempDir()
	hold, slow := filepath.Join(aside, "hold"), filepath.Join(aside, "terraform")
	for path, content := range map[string]string{hold: "", slow: fmt.Sprintf("#!/bin/sh\n[ -e %q ] && exec sleep 600\nexec %q \"$@\"\n", hold, p.Tool)} {
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	term := p.TUI("--read-only", "--terraform", slow)
	term.Press("A", emulator.Enter, emulator.Enter)
	term.See("Listing every type", "Discovering")
	term.Press(emulator.Esc)
	term.See("Discovery cancelled.")
	if err := os.Remove(hold); err != nil {
		t.Fatal(err)
	}

	term.Press("A", "G", emulator.Enter, "random_id.a", emulator.Enter, "AAAA", emulator.Enter)
	term.See(`resource "random_id" "a"`, "v verify")
	term.Press("c")
	term.See("Nothing is written under --read-only")
	term.Press("yq")
	term.See("Quit?")
	term.Press("y")
	term.Exit(0)
	for _, name := range []string{"terraform.tfstate", "adopted.tf"} {
		if _, err := os.Stat(filepath.Join(p.Dir, name)); err == nil {
			t.Errorf("%s was written", name)
		}
	}
}

func TestTUIAdoptionLeavesStagedEditsStaged(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": adopteeProviders + `resource "terraform_data" "old" {}`})
	p.MustRun("apply", "-auto-approve")
	term := p.TUI()
	term.Press("t")
	term.See("1 staged")
	term.Press("A")
	term.See("Not part of this adoption, and kept for later: 1 staged edit.")
	term.Press("G", emulator.Enter, "terraform_data.old", emulator.Enter)
	term.See("already in the stored state")
	term.Press(emulator.CtrlU, "random_id.a", emulator.Enter, "AAAA", emulator.Enter)
	term.See("c commit")
	term.Press("c")
	term.See("Write this?")
	term.Press("y")
	term.See("Written as transaction", "1 staged")
	if n := len(p.state().Objects()); n != 2 {
		t.Errorf("the state holds %d objects", n)
	}
	p.MustRun("plan", "-detailed-exitcode") // A stored taint would replace the object.
}
