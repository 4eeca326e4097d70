//go:build unix

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const bridgeSecret = "planted-8c1f0b7e-value"

func bridgeResource(name string) string {
	return fmt.Sprintf("resource \"terraform_data\" %q {\n  input = var.planted\n}\nvariable \"planted\" {}\n", name)
}

// bridgeProject has applied terraform_data.old, with settings in its terraform block.
func bridgeProject(t *testing.T, tool, settings string, env ...string) *testenv.Project {
	t.Helper()
	p := testenv.NewProject(t, tool, map[string]string{"main.tf": bridgeResource("old"), "backend.tf": "terraform {\n" + settings + "\n}\n"})
	p.Env = slices.Concat(p.Env, env, []string{"TF_VAR_planted=" + bridgeSecret, "TMPDIR=" + t.TempDir()})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	return p
}

func bridgePull(t *testing.T, p *testenv.Project) *statefile.State {
	t.Helper()
	state, err := statefile.Parse([]byte(p.MustRun("state", "pull").Stdout))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func bridgeLists(t *testing.T, p *testenv.Project, want ...string) {
	t.Helper()
	if got := strings.Fields(p.MustRun("state", "list").Stdout); !slices.Equal(got, want) {
		t.Fatalf("the state lists %q, want %q", got, want)
	}
}

// bridgeAround runs tfsurgeon with a Terraform that runs shell commands before and after the subcommand that starts with words.
func bridgeAround(t *testing.T, p *testenv.Project, words, before, after string, args ...string) testenv.Result {
	t.Helper()
	script := filepath.Join(t.TempDir(), "terraform")
	text := fmt.Sprintf("#!/bin/sh\nreal() { TF_VAR_planted=%[6]s %[1]q -chdir=%[2]q \"$@\" </dev/null >/dev/null; }\ncase \"$*\" in\n%[3]q*) %[4]s; %[1]q \"$@\"; code=$?; %[5]s; exit $code;;\nesac\nexec %[1]q \"$@\"\n",
		p.Tool, p.Dir, words, before, after, bridgeSecret)
	if err := os.WriteFile(script, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	cmd := p.SurgeonCommand(args...)
	cmd.Env = append(cmd.Env, "TFSURGEON_TERRAFORM="+script)
	return testenv.Capture(t, cmd)
}

var bridgeMove = []string{"mv", "terraform_data.old", "terraform_data.new", "--yes", "--verify=off"}

// bridgeMovesAndUndoes also checks that every serial shown is the stored one.
func bridgeMovesAndUndoes(t *testing.T, p *testenv.Project) {
	before := bridgePull(t, p)
	p.Write("main.tf", bridgeResource("new"))
	moved := p.MustSurgeon("mv", "terraform_data.old", "terraform_data.new", "--yes", "--verify=clean")
	after := bridgePull(t, p)
	serials := fmt.Sprintf("%d -> %d", before.Serial(), after.Serial())
	expect(t, moved, 0, "Verified", "guarantees are weaker", "serial "+serials)
	expect(t, p.Surgeon("history"), 0, serials)
	p.MustRun("plan", "-detailed-exitcode")
	if after.Lineage() != before.Lineage() {
		t.Errorf("the lineage went from %s to %s", before.Lineage(), after.Lineage())
	}

	p.Write("main.tf", bridgeResource("old"))
	undone := p.MustSurgeon("undo", "--yes")
	expect(t, undone, 0, fmt.Sprintf("serial %d -> %d", after.Serial(), bridgePull(t, p).Serial()))
	p.MustRun("plan", "-detailed-exitcode")

	bumped := p.MustSurgeon("bump", "--yes", "--verify=off")
	expect(t, bumped, 0, fmt.Sprintf("-> %d", bridgePull(t, p).Serial()))
	expect(t, p.Surgeon("bump", "--to", "500", "--yes", "--verify=off"), 1, "a leap could overwrite")
}

func bridgeMeetsTheLock(t *testing.T, p *testenv.Project) {
	apply := p.Command("apply", "-no-color", "-replace=terraform_data.old")
	answer, inErr := apply.StdinPipe()
	printed, outErr := apply.StdoutPipe()
	if err := errors.Join(inErr, outErr, apply.Start()); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(printed); !strings.Contains(lines.Text(), "Only 'yes' will be accepted"); {
		if !lines.Scan() {
			t.Fatal("the apply ended without asking")
		}
	}
	cmd := p.SurgeonCommand(append(slices.Clone(bridgeMove), "--lock-timeout=1s")...)
	cmd.Env = append(cmd.Env, "TF_CLI_ARGS=-lock=false", "TF_CLI_ARGS_state_push=-force")
	got := testenv.Capture(t, cmd)
	_, _ = io.WriteString(answer, "yes\n")
	_, _ = io.Copy(io.Discard, printed)
	if err := apply.Wait(); err != nil {
		t.Fatal(err)
	}
	expect(t, got, 3, "is locked by", "Nothing was written")
	bridgeLists(t, p, "terraform_data.old")
}

func bridgeSettlesACrash(t *testing.T, p *testenv.Project) {
	expect(t, bridgeAround(t, p, "state push -lock", "kill -9 $PPID; exit 1", ":", bridgeMove...), -1)
	expect(t, p.Surgeon("repair", "--yes"), 0, "aborted")
	expect(t, bridgeAround(t, p, "state push -lock", ":", "kill -9 $PPID", bridgeMove...), -1)
	expect(t, p.Surgeon("repair", "--yes"), 0, "the whole change was written")
	bridgeLists(t, p, "terraform_data.new")
	p.MustSurgeon("undo", "--yes", "--verify=off")
	bridgeLists(t, p, "terraform_data.old")
}

// The driver leaves a block that sets one of Terraform's own labels to Terraform.
func TestBridgeForALabelWithNoDriver(t *testing.T) {
	t.Parallel()
	kubeconfig := testenv.StartKubernetes(t)
	for name, check := range map[string]func(*testing.T, *testenv.Project){
		"undo": bridgeMovesAndUndoes, "lock": bridgeMeetsTheLock, "crash": bridgeSettlesACrash,
		"race": func(t *testing.T, p *testenv.Project) {
			// An apply after our last comparison is caught by the serial.
			p.Write("theirs.tf", `resource "terraform_data" "theirs" {}`)
			expect(t, bridgeAround(t, p, "state push", "real apply -auto-approve", ":", bridgeMove...), 3, "Nothing was written")
			bridgeLists(t, p, "terraform_data.old", "terraform_data.theirs")
			// A destroy is caught only by that comparison.
			got := bridgeAround(t, p, "plan", "real destroy -auto-approve", ":", "taint", "terraform_data.old", "--yes")
			expect(t, got, 3, "Nothing was written")
			bridgeLists(t, p)
		},
		"interrupt": func(t *testing.T, p *testenv.Project) {
			// A push that has begun runs to its end, and so unlocks.
			expect(t, bridgeAround(t, p, "state push", "kill -INT $PPID", ":", bridgeMove...), 0, "Written")
			p.Write("main.tf", bridgeResource("new"))
			p.MustRun("plan", "-detailed-exitcode")
		},
		"twice": func(t *testing.T, p *testenv.Project) {
			other := testenv.NewProject(t, "terraform", map[string]string{"backend.tf": p.Read("backend.tf")})
			other.Init()
			expect(t, p.Surgeon(append(slices.Clone(bridgeMove), "--to", other.Dir)...), 1, "the destination is the source")
			bridgeLists(t, p, "terraform_data.old")
		},
		"workspaces": func(t *testing.T, p *testenv.Project) {
			p.MustRun("workspace", "new", "staging")
			p.MustRun("apply", "-auto-approve")
			p.MustRun("workspace", "select", "default")
			expect(t, p.Surgeon("list", "--workspace", "stagign"), 1, "does not exist", "default, staging")
			if listed := p.MustRun("workspace", "list").Stdout; strings.Contains(listed, "stagign") {
				t.Errorf("a typo made a workspace:\n%s", listed)
			}
			p.MustSurgeon(append(slices.Clone(bridgeMove), "--workspace", "staging")...)
			bridgeLists(t, p, "terraform_data.old")
			p.MustRun("workspace", "select", "staging")
			bridgeLists(t, p, "terraform_data.new")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, bridgeProject(t, "terraform", fmt.Sprintf("backend \"kubernetes\" {\n secret_suffix = %q\n config_path = %q\n labels = { tfstate = \"true\" }\n}", name, kubeconfig)))
		})
	}
}

const bridgeKeys = `
key_provider "pbkdf2" "k" {
  passphrase = "correct horse battery staple"
  iterations = 200000
  hash_function = "sha256"
}
method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
`

const bridgeEncryption = bridgeKeys + "state { method = method.aes_gcm.m }\n"

// bridgeLeftNoPlaintext searches the root module, the journal and the temporary directory.
func bridgeLeftNoPlaintext(t *testing.T, p *testenv.Project) {
	t.Helper()
	copies := 0
	for _, dir := range []string{p.Dir, testenv.Getenv(p.Env, "TFSURGEON_HOME"), testenv.Getenv(p.Env, "TMPDIR")} {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			text := fileText(t, path)
			if strings.Contains(text, bridgeSecret) {
				t.Errorf("%s holds the secret", path)
			}
			if strings.HasPrefix(entry.Name(), "state-") && strings.Contains(text, "encrypted_data") {
				copies++
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if copies < 2 {
		t.Errorf("the journal has %d encrypted copies", copies)
	}
}

func TestBridgeKeepsStateEncrypted(t *testing.T) {
	t.Parallel()
	block := "encryption {" + bridgeEncryption + "}"
	t.Run("kubernetes", func(t *testing.T) {
		t.Parallel()
		p := bridgeProject(t, "tofu", fmt.Sprintf("%s\nbackend \"kubernetes\" {\n secret_suffix = \"app\"\n config_path = %q\n}", block, testenv.StartKubernetes(t)))
		p.MustSurgeon(bridgeMove...)
		bridgeLists(t, p, "terraform_data.new")
		p.MustSurgeon("undo", "--yes", "--verify=off")
		bridgeLists(t, p, "terraform_data.old")
		bridgeLeftNoPlaintext(t, p)
	})
}

// driverlessConnStr leads to a new PostgreSQL server, with a parameter that the pg driver leaves to Terraform.
func driverlessConnStr(t *testing.T) string {
	return testenv.StartPostgres(t).URL("postgres") + "&sslinline=false"
}

func TestBridgeForASettingWithNoDriver(t *testing.T) {
	t.Parallel()
	connStr := driverlessConnStr(t)
	block := func(schema string) string {
		return fmt.Sprintf("backend \"pg\" {\n  conn_str    = %q\n  schema_name = %q\n}", connStr, schema)
	}
	p := bridgeProject(t, "terraform", block("first"))
	bridgeMovesAndUndoes(t, p)

	// A first push gets a new lineage from Terraform, which must be put back.
	source := bridgePull(t, p)
	p.Write("backend.tf", "terraform {\n"+block("second")+"\n}\n")
	p.Init("-reconfigure")
	p.Write("saved.json", string(source.Bytes()))
	pushed := p.MustSurgeon("push", "saved.json", "--yes")
	stored := bridgePull(t, p)
	if expect(t, pushed, 0, fmt.Sprintf("serial %d", stored.Serial())); stored.Lineage() != source.Lineage() {
		t.Errorf("the lineage is %s, not %s", stored.Lineage(), source.Lineage())
	}
	p.MustRun("plan", "-detailed-exitcode")
}
