package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestWatchFollowsRealDrift(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "watched.txt")
	config := func(content string) string {
		return fmt.Sprintf("resource \"local_file\" \"f\" {\n  filename = %q\n  content = %q\n}\n", file, content)
	}
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": config("first-value"), "broken/main.tf": "resource {"})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	stored, scratch := p.Read("terraform.tfstate"), t.TempDir()
	replace := func(content string) { // atomically, as a check may be reading
		p.Write("next", content)
		if err := os.Rename(filepath.Join(p.Dir, "next"), filepath.Join(p.Dir, "main.tf")); err != nil {
			t.Fatal(err)
		}
	}

	cmd := p.SurgeonCommand("verify", "--watch", "1s", "--json", "--exec", "tee -a notified")
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	lines := bufio.NewScanner(stdout)
	next := func(texts ...string) string {
		t.Helper()
		if !lines.Scan() || oneDocument(lines.Text()) != nil || strings.Contains(lines.Text(), "-value") {
			t.Fatalf("want a JSON line without values, got %q", lines.Text())
		}
		expect(t, testenv.Result{Stdout: lines.Text()}, 0, texts...)
		return lines.Text() + "\n"
	}

	next(`"status":"clean"`)
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	sent := next(`"status":"drift"`, `"new":["local_file.f"]`)
	replace(config("second-value"))
	sent += next(`"status":"drift"`, `"changed":["local_file.f"]`)
	replace("resource {")
	sent += next(`"status":"error"`)
	replace(config("second-value"))
	next(`"status":"drift"`, `"recovered":true`)

	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if lines.Scan() {
		t.Errorf("printed after Ctrl-C: %s", lines.Text())
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	if got := p.Read("notified"); !strings.HasPrefix(got, sent) {
		t.Errorf("the command was given\n%swant\n%s", got, sent)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 || p.Read("terraform.tfstate") != stored {
		t.Errorf("the state changed, or these were left: %v", left)
	}

	expect(t, p.Surgeon("verify", "."), 2, ".: drift", "local_file.f")
	both := p.Surgeon("verify", "--json", "broken", ".")
	expect(t, both, 1, "broken could not be checked")
	var document struct {
		Directories []struct{ Dir, Status string }
	}
	if err := json.Unmarshal([]byte(both.Stdout), &document); err != nil || fmt.Sprint(document.Directories) != "[{broken error} {. drift}]" {
		t.Errorf("got %v, %v", document, err)
	}

	p.Write("terraform.tfstate", "")
	expect(t, p.Surgeon("verify", "."), 1, ".: error", "no state is stored", "do not apply")
}

func TestVerifyDoesNotTakeAnApplyForDrift(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
	p.Init()
	apply := p.Command("apply", "-no-color")
	stdin, _ := apply.StdinPipe()
	stdout, _ := apply.StdoutPipe()
	if err := apply.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.Contains(lines.Text(), "Only 'yes'") {
			expect(t, p.Surgeon("verify", "."), 1, ".: busy", "OperationTypeApply")
			fmt.Fprintln(stdin, "yes")
		}
	}
	if err := apply.Wait(); err != nil {
		t.Fatal(err)
	}
	expect(t, p.Surgeon("verify", "."), 0, ".: clean")
}

func TestVerifyOnlyReadsAnHTTPBackend(t *testing.T) {
	t.Parallel()
	server := testenv.StartHTTPState(t)
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": "terraform {\n" + server.Block("/app") + "\n}\nresource \"terraform_data\" \"a\" {}\n",
	})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("more.tf", `resource "terraform_data" "b" {}`)
	start := len(server.Requests())
	expect(t, p.Surgeon("verify"), 2)
	expect(t, p.Surgeon("verify", "."), 2, ".: drift")
	if methods := slices.Compact(server.Requests()[start:]); !slices.Equal(methods, []string{"GET"}) {
		t.Errorf("the requests were %v", methods)
	}

	// An apply that ends between the check's two reads.
	applied := bytes.Replace(server.State("/app"), []byte(`"serial": `), []byte(`"serial": 1`), 1)
	server.Inject(testenv.HTTPFault{Method: "GET", Skip: 1, Before: func() { server.SetState("/app", applied) }})
	expect(t, p.Surgeon("verify", "."), 1, "the state changed during the plan")
}

func TestWatchRefusesBadArguments(t *testing.T) {
	t.Parallel()
	expect(t, surgeon(t, "verify", "--watch", "0s"), 1, "at least 1s")
	expect(t, surgeon(t, "verify", "--watch", "1m", "typo"), 1, "typo")
	expect(t, surgeon(t, "verify", "--watch", "1m", "--state", "-"), 1, "standard input")
	expect(t, surgeon(t, "verify", "--exec", "cat | cat"), 1, "sh -c")
}
