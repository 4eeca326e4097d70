package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestVerifyClassifiesARealPlan(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"terraform", "terraform-1.5.7", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, tool, map[string]string{"main.tf": `
variable "size" {}
resource "terraform_data" "updated" { input = var.size }
resource "terraform_data" "replaced" { triggers_replace = 1 }
resource "terraform_data" "destroyed" {}
resource "terraform_data" "old" {}
output "o" { value = 1 }
`})
			p.Init()
			p.MustRun("apply", "-auto-approve", "-var", "size=small")
			stored := p.Read("terraform.tfstate")
			if got, want := p.MustSurgeon("list").Stdout, p.MustRun("state", "list").Stdout; got != want {
				t.Errorf("list printed\n%swant\n%s", got, want)
			}
			expect(t, p.Surgeon("verify", "-var", "size=small"), 0, "No changes.")
			expect(t, p.Surgeon("verify"), 1, "--var")

			p.Write("main.tf", `
resource "terraform_data" "updated" { input = "large" }
resource "terraform_data" "replaced" { triggers_replace = 2 }
resource "terraform_data" "created" {}
resource "terraform_data" "new" {}
moved {
  from = terraform_data.old
  to   = terraform_data.new
}
output "o" { value = 2 }
`)
			expect(t, p.Surgeon("verify"), 2, "forced by triggers_replace", "from terraform_data.old",
				"1 to create, 1 to update, 1 to replace, 1 to destroy, 1 to move, 1 output-only")
			result := p.Surgeon("verify", "--json")
			expect(t, result, 2, `"clean": false`)
			var document struct {
				Changes []struct{ Address, Kind string }
			}
			if err := json.Unmarshal([]byte(result.Stdout), &document); err != nil {
				t.Fatal(err)
			}
			got := map[string]string{}
			for _, c := range document.Changes {
				got[strings.TrimPrefix(c.Address, "terraform_data.")] = c.Kind
			}
			want := map[string]string{"created": "create", "updated": "update", "replaced": "replace", "destroyed": "destroy", "new": "move", "output.o": "output-only"}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			if p.Read("terraform.tfstate") != stored {
				t.Error("verify changed the state")
			}
		})
	}
}

func TestInterruptedVerifyLeavesNothingBehind(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "many" { count = 5000 }`})
	temp := t.TempDir()
	p.Env = append(p.Env, "TMPDIR="+temp, "TFSURGEON_HOME="+temp)
	cmd := p.SurgeonCommand("verify")
	pipe, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stderr := bufio.NewReader(pipe)
	for line := ""; !strings.HasSuffix(line, "...\n"); {
		if line, err = stderr.ReadString('\n'); err != nil {
			t.Fatalf("no progress was shown: %v", err)
		}
	}
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(stderr)
	_ = cmd.Wait()
	expect(t, testenv.Result{Stderr: string(rest), Code: cmd.ProcessState.ExitCode()}, 1, "interrupted")
	_ = fs.WalkDir(os.DirFS(temp), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("%s was left behind", path)
		}
		return err
	})
}
