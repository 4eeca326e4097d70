package kubernetes_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// killBefore runs tfsurgeon, and kills it before a step.
func killBefore(t *testing.T, p *testenv.Project, step string, args ...string) {
	t.Helper()
	cmd := p.SurgeonCommand(args...)
	cmd.Env = append(cmd.Env, fault.PauseVar+"=1")
	resume, err := cmd.StdinPipe()
	must(t, err)
	messages, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	var printed []string
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		printed = append(printed, lines.Text())
		if lines.Text() == fault.Paused+step {
			must(t, cmd.Process.Kill())
			_ = cmd.Wait()
			return
		}
		if strings.HasPrefix(lines.Text(), fault.Paused) {
			_, _ = fmt.Fprintln(resume)
		}
	}
	t.Fatalf("it never came to %s: %v\n%s", step, cmd.Wait(), strings.Join(printed, "\n"))
}

var lockID = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)

func serialOf(state string) string {
	return regexp.MustCompile(`"serial": *(\d+)`).FindStringSubmatch(state)[1]
}

// killAtEachPiece interrupts a write that takes a state from three pieces to two.
func (c cluster) killAtEachPiece(t *testing.T) {
	namespace := c.newNamespace(t)
	files := ballast(2)
	p := c.applied(t, "terraform", namespace, files)
	old := p.MustSurgeon("pull").Stdout
	smaller := noise(1)
	p.Write("next.json", strings.Replace(old, files["noise"], smaller, 1))
	push := []string{"push", "next.json", "--yes", "--verify=off", "--discard", "*", "--replace-serial", serialOf(old)}
	for _, step := range []string{"spoil", "piece", "surplus", "first"} {
		killBefore(t, p, "kubernetes."+step, push...)
		if step != "spoil" {
			says(t, p.Run("state", "list", "-no-color"), 1, "gzip")
			says(t, p.Surgeon("list"), 1, "repair")
		}
		p.MustSurgeon("unlock", lockID.FindString(p.Surgeon("lock", "--json").Stdout), "--yes")
		p.MustSurgeon("repair", "--yes")
		if p.MustSurgeon("pull").Stdout != old {
			t.Fatalf("after a kill before %s, repair did not bring the old state back", step)
		}
	}
	p.MustSurgeon(push...)
	if p.MustRun("output", "-raw", "noise").Stdout != smaller || strings.Contains(c.Do(t, http.MethodGet, secretsOf(namespace), ""), "app-part-2") {
		t.Error("Terraform does not read the new state, or a piece of the old one is left")
	}
}

func (c cluster) openTofuGetsOneSecret(t *testing.T) {
	namespace := c.newNamespace(t)
	p := c.applied(t, "tofu", namespace, map[string]string{"out.tf": `output "noise" { value = "placeholder" }`})
	old := p.MustSurgeon("pull").Stdout
	p.Write("big.json", strings.Replace(old, "placeholder", noise(1), 1))
	push := []string{"push", "big.json", "--yes", "--verify=off", "--replace-serial", serialOf(old)}
	says(t, p.Surgeon(push...), 1, "reads only one")
	says(t, p.Surgeon("migrate", "big.json", c.url(namespace, "other"), "--yes"), 1, "reads only one")

	// Far from the root module, only the Secret tells whose it is.
	elsewhere := testenv.NewProject(t, "terraform", map[string]string{"big.json": p.Read("big.json")})
	says(t, elsewhere.Surgeon(append(push, "--state", c.url(namespace, "app"))...), 1, "OpenTofu, which has written")
	if p.MustSurgeon("pull").Stdout != old {
		t.Error("the state has changed")
	}
}

func (c cluster) labels(t *testing.T) {
	namespace := c.newNamespace(t)
	p := c.applied(t, "terraform", namespace, nil)
	p.Write("backend.tf", "terraform {\n"+c.block(namespace, `labels = { team = "net" }`)+"\n}\n")
	record := filepath.Join(".terraform", "terraform.tfstate")
	p.Write(record, strings.Replace(p.Read(record), `"labels": null`, `"labels": {"team": "net"}`, 1)) // init might overwrite the state.
	says(t, p.Surgeon("list"), 1, "lacks the labels team=net")

	secret := secretsOf(namespace) + "/tfstate-default-app"
	c.Do(t, http.MethodPatch, secret, `{"metadata": {"labels": {"team": "net"}, "annotations": {"owner": "someone"}}}`)
	p.MustSurgeon("bump", "--yes", "--verify=off", "--state", c.url(namespace, "app"))
	says(t, p.Run("state", "list"), 0, "terraform_data.old")
	if !strings.Contains(c.Do(t, http.MethodGet, secret, ""), `"someone"`) {
		t.Error("a write dropped an annotation")
	}
	c.Do(t, http.MethodPatch, secret, `{"metadata": {"labels": null}}`)
	says(t, p.Surgeon("list", "--state", c.url(namespace, "app")), 1, "Terraform cannot see it")
}

// formerNames undoes transactions that name their state as pull and push did.
func (c cluster) formerNames(t *testing.T) {
	namespace := c.newNamespace(t)
	p := c.applied(t, "terraform", namespace, nil)
	dir, err := filepath.EvalSymlinks(p.Dir)
	must(t, err)
	query := "namespace=" + namespace + "&secret_suffix=app"
	for _, former := range []string{dir + "?" + query, "?config_path=" + c.Kubeconfig() + "&" + query} {
		written := p.MustSurgeon("rm", "terraform_data.old", "--yes", "--verify=off", "--json").Stdout
		id := regexp.MustCompile(`"transaction": *"(\w+)"`).FindStringSubmatch(written)[1]
		path := filepath.Join(testenv.Getenv(p.Env, "TFSURGEON_HOME"), "journal", id, "record.json")
		record, err := os.ReadFile(path)
		must(t, err)
		record = regexp.MustCompile(`"url": *"[^"]*",`).ReplaceAll(record, nil)
		record = regexp.MustCompile(`"kubernetes://[^"]*"`).ReplaceAll(record, []byte(`"bridge://kubernetes`+former+`"`))
		must(t, os.WriteFile(path, record, 0o600))
		says(t, p.Surgeon("history"), 0, id)
		p.MustSurgeon("undo", id, "--yes", "--verify=off")
		says(t, p.Surgeon("list"), 0, "terraform_data.old")
	}
}
