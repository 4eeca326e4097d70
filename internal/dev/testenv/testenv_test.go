//go:build unix

package testenv

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestEveryToolAppliesWithItsProviders(t *testing.T) {
	for _, tool := range []string{"terraform", "tofu", "terraform-1.5.7", "terraform-0.11.14"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := NewProject(t, tool, map[string]string{"main.tf": `
resource "random_pet" "a" {}
resource "null_resource" "a" {}
resource "local_file" "a" {
  filename = "out.txt"
  content  = "written"
}`})
			p.Init()
			if got := p.Run("plan", "-detailed-exitcode"); got.Code != 2 {
				t.Fatalf("want a plan with changes, got %s", got)
			}
			p.MustRun("apply", "-auto-approve")
			if got := p.Read("out.txt"); got != "written" {
				t.Errorf("out.txt holds %q", got)
			}
		})
	}
}

func TestMotoKeepsObjectsAndLogsRequests(t *testing.T) {
	t.Parallel()
	moto := StartMoto(t)
	got := moto.Python(t, `
s3 = boto3.client("s3")
s3.create_bucket(Bucket="made")
print(s3.list_buckets()["Buckets"][0]["Name"])
try:
    s3.head_bucket(Bucket="absent")
except s3.exceptions.ClientError:
    pass`)
	if got != "made" {
		t.Errorf("the script printed %q", got)
	}
	want := []string{"PUT /made 200", "GET / 200", "HEAD /absent 404"}
	if got := moto.Requests(); !slices.Equal(got, want) {
		t.Errorf("requests = %q, want %q", got, want)
	}
}

const childVar = "TESTENV_CHILD"

// rerun returns a command that runs the calling test again in a new process.
func rerun(t *testing.T, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = slices.Concat(os.Environ(), []string{childVar + "=1"}, env)
	return cmd
}

func TestMissingToolSkipsUnlessRequired(t *testing.T) {
	if os.Getenv(childVar) != "" {
		Tool(t, "no-such-tool")
		return
	}
	for required, want := range map[string]string{"": "--- SKIP", "1": "--- FAIL"} {
		if got := Capture(t, rerun(t, requireToolsVar+"="+required)); !strings.Contains(got.Stdout, want) {
			t.Errorf("with %s=%q, want %s, got %s", requireToolsVar, required, want, got)
		}
	}
}

func TestUserSettingsAreHidden(t *testing.T) {
	settings := []string{"TF_WORKSPACE", "AWS_PROFILE", "AWS_ACCESS_KEY_ID", "TFSURGEON_HOME", "https_proxy"}
	if os.Getenv(childVar) != "" {
		env := Env(t)
		Setenv(t, env)
		for _, name := range settings {
			if Getenv(env, name) == "mine" || os.Getenv(name) != Getenv(env, name) {
				t.Errorf("%s is %q for children and %q in process", name, Getenv(env, name), os.Getenv(name))
			}
		}
		return
	}
	var env []string
	for _, name := range settings {
		env = append(env, name+"=mine")
	}
	mustSucceed(t, rerun(t, env...))
}

func TestServerThatIgnoresItsSignalIsKilled(t *testing.T) {
	survived := filepath.Join(t.TempDir(), "survived")
	t.Run("its life", func(t *testing.T) {
		script := `trap '' TERM; echo up; for _ in $(seq 60); do sleep 1; done; touch "$0"`
		StartServer(t, Env(t), "sh", "-c", script, survived).WaitFor("up")
	})
	if exists(survived) {
		t.Fatal("the server ran to its own end")
	}
}

func TestServerDiesWithAKilledTestProcess(t *testing.T) {
	// The server holds a pipe open, so the end of that pipe is the end of the server.
	if fifo := os.Getenv("FIFO"); os.Getenv(childVar) != "" {
		StartServer(t, Env(t), "sh", "-c", fmt.Sprintf(`exec >%q; echo up; exec sleep 600`, fifo)).WaitFor("never")
		return
	}
	dir := t.TempDir()
	fifo := filepath.Join(dir, "fifo")
	must(t, syscall.Mkfifo(fifo, 0o600))
	child := rerun(t, "FIFO="+fifo, "TMPDIR="+dir)
	must(t, child.Start())
	pipe, err := os.Open(fifo)
	must(t, err)
	defer pipe.Close()
	server := bufio.NewReader(pipe)
	_, err = server.ReadString('\n')
	must(t, err)

	must(t, child.Process.Kill())
	_ = child.Wait()
	_ = pipe.SetReadDeadline(time.Now().Add(time.Minute)) // macOS has no deadlines on a FIFO
	if _, err := io.ReadAll(server); err != nil {
		t.Fatalf("the server outlived the test process: %v", err)
	}
}
