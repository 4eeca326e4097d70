package e2e

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// forkedState builds a state from NAME=ID pairs. Each object has a secret.
func forkedState(serial int, pairs ...string) string {
	var resources []string
	for _, pair := range pairs {
		name, id, _ := strings.Cut(pair, "=")
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":"provider[\"registry.terraform.io/a/t\"]","instances":[{"attributes":{"id":%q,"password":"hunter2-%s"}}]}`, name, id, id))
	}
	return fmt.Sprintf(`{"version":4,"terraform_version":"1.5.7","serial":%d,"lineage":"one","outputs":{},"resources":[%s]}`+"\n", serial, strings.Join(resources, ",\n"))
}

func expectListed(t *testing.T, got testenv.Result, want string) {
	t.Helper()
	if listed := strings.Join(strings.Fields(got.Stdout), " "); got.Code != 0 || listed != want {
		t.Fatalf("want %s, got:\n%s", want, got)
	}
}

func TestMergeOfTwoRealApplies(t *testing.T) {
	t.Parallel()
	block := func(name string) string { return `resource "terraform_data" "` + name + `" {}` + "\n" }
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": block("kept") + block("gone")})
	apply := func(config string) string {
		p.Write("main.tf", config)
		p.MustRun("apply", "-auto-approve")
		return p.Read("terraform.tfstate")
	}
	p.Init()
	base := apply(p.Read("main.tf"))
	p.Write("base.tfstate", base)
	theirs := block("renamed") + block("theirs") + "moved {\nfrom = terraform_data.kept\nto = terraform_data.renamed\n}\noutput \"id\" { value = terraform_data.theirs.id }\n"
	p.Write("theirs.tfstate", apply(theirs))
	p.Write("terraform.tfstate", base)
	apply(block("kept") + block("gone") + block("ours"))
	p.Write("main.tf", theirs+block("ours"))

	expect(t, p.Surgeon("merge", "theirs.tfstate", "--base", "base.tfstate", "--yes"), 2, "--discard terraform_data.gone")
	expect(t, p.Surgeon("merge", "theirs.tfstate", "--base", "base.tfstate", "--yes", "--discard", "terraform_data.gone", "--verify=clean"), 0, "No longer recorded: terraform_data.gone", "Written.")
	p.MustRun("plan", "-detailed-exitcode")
	expect(t, p.Surgeon("merge", "theirs.tfstate", "--base", "base.tfstate", "--yes"), 0, "Nothing to change.")
}

func TestMergeConflicts(t *testing.T) {
	t.Parallel()
	ours := forkedState(3, "a=i-1", "b=i-2")
	p := testenv.NewProject(t, "terraform", map[string]string{
		"ours": ours, "theirs": forkedState(9, "a=i-3", "c=i-2"), "stranger": strings.Replace(forkedState(1, "z=i-9"), `"one"`, `"two"`, 1),
	})
	merge := func(args ...string) testenv.Result {
		got := p.Surgeon(append([]string{"merge", "--state", "ours", "--yes"}, args...)...)
		if strings.Contains(got.Stdout+got.Stderr, "hunter2") {
			t.Errorf("a secret was shown:\n%s", got)
		}
		return got
	}
	expect(t, merge("theirs"), 2, "two different objects", "i-1", "i-3", "password", "one object at two addresses", "2 conflicts", "Nothing was written")
	expect(t, merge("theirs", "--json"), 2, `"objects"`, `"addresses"`)
	expect(t, merge("theirs", "--ours", "--keep", "t.typo=theirs"), 1, "t.typo")
	expect(t, merge("theirs", "--ours", "--keep", "t.b=both"), 1, "cannot keep both")
	expect(t, merge("theirs", "--ours", "--theirs"), 1, "exclude each other")
	expect(t, merge("theirs", "--base", "theirs"), 1, "cannot descend")
	expect(t, merge("stranger"), 1, "--ignore-lineage")
	p.Write("tofu", strings.ReplaceAll(ours, "registry.terraform.io", "registry.opentofu.org"))
	expect(t, merge("tofu"), 2, "Conflict at t.a: the two sides hold different values")
	p.Write("aliased", strings.ReplaceAll(ours, `\"]"`, `\"].west"`))
	expect(t, merge("aliased", "--theirs", "--dry-run"), 0, "The result has that ID at t.a")
	p.Write("namesake", strings.Replace(forkedState(4, "c=i-2"), "hunter2", "another", 1))
	expect(t, merge("namesake", "--ours", "--dry-run"), 0, "--keep t.b=both")
	if p.Read("ours") != ours {
		t.Fatal("a refused merge wrote the state")
	}
	expect(t, merge("theirs", "--ours", "--keep", "t.c=theirs"), 0, "Kept ours at t.a: two different objects", "No longer recorded: t.a (ID i-3)", "serial 3 -> 10")
	expect(t, merge("stranger", "--ignore-lineage"), 0, "serial 10 -> 11")
	expectListed(t, p.Surgeon("list", "--state", "ours"), "t.a t.c t.z")
	p.MustSurgeon("undo", "--state", "ours", "--yes")
	p.MustSurgeon("undo", "--state", "ours", "--yes")
	expectListed(t, p.Surgeon("list", "--state", "ours"), "t.a t.b")
}

func TestMergeTakesOnlyAProvenBaseFromTheJournal(t *testing.T) {
	t.Parallel()
	base := forkedState(1, "a=1", "b=2", "c=3")
	p := testenv.NewProject(t, "terraform", map[string]string{"ours": base, "theirs": base, "unproven": forkedState(2, "d=4")})
	p.MustSurgeon("rm", "t.a", "--state", "ours", "--yes")
	p.MustSurgeon("rm", "t.b", "--state", "theirs", "--yes")
	p.MustSurgeon("mv", "t.c", "t.e", "--state", "theirs", "--yes")
	expect(t, p.Surgeon("merge", "unproven", "--state", "ours", "--yes"), 0, "Two-way")
	expectListed(t, p.Surgeon("list", "--state", "ours"), "t.b t.c t.d")
	expect(t, p.Surgeon("merge", "theirs", "--state", "ours", "--yes"), 0, "Three-way", ":before")
	expectListed(t, p.Surgeon("list", "--state", "ours"), "t.d t.e")
}

func TestMergeFindsABaseInTheStoresVersions(t *testing.T) {
	t.Parallel()
	moto, base := testenv.StartMoto(t), forkedState(1, "a=1", "b=2")
	moto.Python(t, fmt.Sprintf(`
import boto3
s3 = boto3.client("s3", endpoint_url=%q, region_name="us-east-1")
s3.create_bucket(Bucket="states")
s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})
for body in [%q, %q]:
    s3.put_object(Bucket="states", Key="key", Body=body)
`, moto.URL, base, forkedState(2, "b=2", "c=3")))
	p := testenv.NewProject(t, "terraform", map[string]string{"theirs": base})
	p.Env = append(p.Env, moto.Env()...)
	expect(t, p.Surgeon("merge", "theirs", "--state", "s3://states/key?use_lockfile=true", "--yes"), 0, "descends from it", "Nothing to change.")
	p.MustSurgeon("mv", "t.b", "t.d", "--state", "theirs", "--yes")
	expect(t, p.Surgeon("merge", "theirs", "--state", "s3://states/key?use_lockfile=true", "--yes"), 0, "Three-way")
	expectListed(t, p.Surgeon("list", "--state", "s3://states/key?use_lockfile=true"), "t.c t.d")
}

func TestMergeAsGitDriver(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	p := testenv.NewProject(t, "terraform", map[string]string{".gitattributes": "*.tfstate merge=tfstate\n"})
	git := func(code int, args ...string) testenv.Result {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = p.Dir, slices.Concat(p.Env, []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"})
		got := testenv.Capture(t, cmd)
		expect(t, got, code)
		return got
	}
	commit := func(file, state string) {
		p.Write(file, state)
		git(0, "add", ".")
		git(0, "commit", "-m", "apply")
	}
	git(0, "init", "-b", "main")
	git(0, "config", "merge.tfstate.driver", "'"+testenv.Binary(t)+"' merge --git %O %A %B")
	commit("terraform.tfstate", forkedState(1, "a=1", "b=2"))
	git(0, "checkout", "-b", "other")
	commit("terraform.tfstate", forkedState(5, "a=1", "c=3"))
	commit("new.tfstate", forkedState(1, "x=1"))
	git(0, "checkout", "main")
	commit("terraform.tfstate", forkedState(2, "a=1", "b=2", "d=4"))
	commit("new.tfstate", forkedState(1, "y=2"))
	expect(t, git(0, "merge", "--no-edit", "other"), 0, "serial 2 -> 6", "only git can take the merge back")
	expectListed(t, p.Surgeon("list"), "t.a t.c t.d")
	expectListed(t, p.Surgeon("list", "--state", "new.tfstate"), "t.x t.y")
	expectListed(t, git(0, "status", "--porcelain"), "")

	git(0, "checkout", "other")
	commit("terraform.tfstate", forkedState(6, "a=1", "c=3", "d=5"))
	git(0, "checkout", "main")
	expect(t, git(1, "merge", "--no-edit", "other"), 1, "Conflict at t.d", "CONFLICT", "tfsurgeon merge --git")
	expect(t, p.Surgeon("list"), 1, "conflict markers")

	// Committing the conflict by mistake loses neither side.
	git(0, "commit", "-am", "merge")
	expect(t, p.Surgeon("merge", "--git", "--state", "terraform.tfstate", "--keep", "t.d=theirs", "--yes"), 0, "t.d (ID 4)")
	expectListed(t, p.Surgeon("list"), "t.a t.c t.d")
}

func TestMergeDriverThatFailsSaysHowToFinish(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"base": "", "ours": forkedState(1, "a=1"), "theirs": forkedState(1, "a=2"), "stranger": strings.Replace(forkedState(1, "z=9"), `"one"`, `"two"`, 1),
	})
	expect(t, p.Surgeon("merge", "--git", "base", "ours", "stranger"), 1, "--ignore-lineage", "conflict markers")
	p.MustSurgeon("merge", "--git", "--state", "ours", "--ignore-lineage", "--yes")
	expectListed(t, p.Surgeon("list", "--state", "ours"), "t.a t.z")

	if _, err := exec.LookPath("script"); err != nil || runtime.GOOS != "linux" {
		t.Skip("a terminal needs util-linux's script")
	}
	onTerminal := func(args string) testenv.Result {
		cmd := exec.CommandContext(t.Context(), "script", "-qec", `"$BINARY" merge `+args, "/dev/null")
		cmd.Dir, cmd.Env = p.Dir, slices.Concat(p.Env, []string{"BINARY=" + testenv.Binary(t), "SHELL=/bin/sh"})
		cmd.Stdin = strings.NewReader("t\ntheirs\n")
		return testenv.Capture(t, cmd)
	}
	got := onTerminal("--git base ours theirs")
	if expect(t, got, 2, "conflict markers"); strings.Contains(got.Stdout, "Keep which") {
		t.Errorf("the driver asked a question:\n%s", got)
	}
	expect(t, onTerminal("theirs --state ours --yes"), 0, "Keep which", "in full", "No longer recorded: t.a (ID 1)")
}

func TestALossIsAskedAboutOnATerminal(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("script"); err != nil || runtime.GOOS != "linux" {
		t.Skip("a terminal needs util-linux's script")
	}
	p := testenv.NewProject(t, "terraform", map[string]string{"ours": forkedState(1, "a=1", "b=2"), "edited": forkedState(2, "a=1")})
	push := func(flags, answers string) testenv.Result {
		cmd := exec.CommandContext(t.Context(), "script", "-qec", `"$BINARY" push edited --state ours `+flags, "/dev/null")
		cmd.Dir = p.Dir
		cmd.Env = slices.Concat(p.Env, []string{"BINARY=" + testenv.Binary(t), "SHELL=/bin/sh"})
		cmd.Stdin = strings.NewReader(answers)
		return testenv.Capture(t, cmd)
	}
	expect(t, push("--yes", ""), 2, "--discard t.b")
	expect(t, push("", "n\n"), 2, "t.b: the object with ID 2 is forgotten", "Discard that?")
	expect(t, push("", "y\ny\n"), 0, "Discard that?", "Write this?", "Written")
}
