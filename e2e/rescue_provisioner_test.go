//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const provisionedBefore = `
resource "terraform_data" "old" {
  provisioner "local-exec" { command = "true" }
}
`

// Terraform stores the half-provisioned server when the object beside it completes.
const provisionedDuring = `
resource "terraform_data" "server" {
  provisioner "local-exec" { command = "touch started; sleep 300" }
}
resource "terraform_data" "beside" {
  provisioner "local-exec" { command = "until [ -e started ]; do sleep 0.1; done" }
}
resource "terraform_data" "later" {
  depends_on = [terraform_data.server]
  provisioner "local-exec" { command = "true" }
}
`

func TestRescueDoubtsAProvisionerUntilSomethingShowsItEnded(t *testing.T) {
	t.Parallel()
	p := rescueProject(t, provisionedBefore)
	p.MustRun("apply", "-auto-approve")
	p.Write("main.tf", provisionedBefore+provisionedDuring)
	log, err := os.Create(filepath.Join(p.Dir, "apply.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	apply := p.Command("apply", "-auto-approve")
	apply.Stdout = log
	apply.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err = apply.Start()
	if err != nil {
		t.Fatal(err)
	}
	midway := func() bool {
		return strings.Contains(p.Read("apply.log"), "beside: Creation complete") && strings.Contains(p.Read("terraform.tfstate"), `"server"`)
	}
	for deadline := time.Now().Add(2 * time.Minute); !midway() && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	_ = syscall.Kill(-apply.Process.Pid, syscall.SIGKILL)
	_ = apply.Wait()

	// With no log, the backup clears only the object that was there before.
	noLog := p.Surgeon("rescue", "--dry-run")
	expect(t, noLog, 2, "not known to be safe: 3 things",
		"terraform_data.server: its provisioner may have been cut off",
		"terraform_data.beside: its provisioner may have been cut off",
		"terraform_data.later: an apply would run its provisioner")

	withLog := p.Surgeon("rescue", "--yes", "--log", "apply.log")
	expect(t, withLog, 2, "not known to be safe: 2 things", "the log shows its creation begin, and not end", "tfsurgeon taint terraform_data.server")

	checked := p.Surgeon("rescue", "--yes", "--log", "apply.log", "--checked", "terraform_data.server", "--checked", "terraform_data.later")
	expect(t, checked, 0, "Applying again is safe")
}

func TestRescueDoubtsADestroyProvisionerThatWasCutOff(t *testing.T) {
	t.Parallel()
	p := rescueProject(t, `
resource "terraform_data" "node" {
  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}
`)
	p.MustRun("apply", "-auto-approve")
	state := p.Read("terraform.tfstate")
	log := p.MustRun("destroy", "-auto-approve", "-no-color").Stdout
	cutOff, _, _ := strings.Cut(log, "terraform_data.node: Destruction complete")
	p.Write("terraform.tfstate", state)
	p.Write("destroy.log", cutOff)
	expect(t, p.Surgeon("rescue", "--yes", "--log", "destroy.log"), 2, "its destroy provisioner may have run", "not known to be safe")
	expect(t, p.Surgeon("rescue", "--yes", "--log", "destroy.log", "--checked", "terraform_data.node"), 0, "is safe")
}
