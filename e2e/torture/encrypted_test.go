//go:build unix

package torture

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
)

const encryption = `terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase    = "only for this campaign"
      iterations    = 200000
      hash_function = "sha256"
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}
`

// Ciphertext differs from write to write, so what is stored is judged by what OpenTofu reads from it.
func TestEncryptedKills(t *testing.T) {
	onlyInFull(t)
	t.Parallel()
	s := &site{T: t, project: testenv.NewProject(t, "tofu", map[string]string{"main.tf": encryption}), kind: "local", serial: 1}
	s.home = testenv.Getenv(s.project.Env, "TFSURGEON_HOME")
	scratch := t.TempDir()
	s.project.Env = append(s.project.Env, "TMPDIR="+scratch)
	s.location = s.project.Dir
	seed := filepath.Join(t.TempDir(), "seed.tfstate")
	check(t, os.WriteFile(seed, []byte(state(1)), 0o600))
	s.must(s.command("migrate", seed, s.location, "--yes", "--verify=off"))

	write := func() *exec.Cmd {
		cmd := s.write()
		cmd.Args = append(cmd.Args, "--verify=off")
		return cmd
	}
	steps := s.stepsOf(write())
	s.serial++
	written := false
	for _, at := range steps {
		s.kill(write(), at)
		s.repair()
		written = written || at.name == "txn.readback"
		if written {
			s.serial++
		}
		outside, err := envelope.Read([]byte(s.project.Read("terraform.tfstate")))
		check(t, err)
		names := s.names(s.project.MustRun("state", "pull").Stdout)
		if outside.Serial != uint64(s.serial) || len(names) != objects || names["object-0"] != nameAt(s.serial) || s.status() == "pending" {
			t.Fatalf("a kill before %s and repair left serial %d for %d, %d objects, and a record that is %s", at.name, outside.Serial, s.serial, len(names), s.status())
		}
		for _, dir := range []string{s.project.Dir, s.home, scratch} {
			s.holdsNoPlaintext(dir)
		}
		s.clearJournal()
	}
	t.Logf("%d kills", len(steps))
}

func (s *site) holdsNoPlaintext(dir string) {
	check(s, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if strings.Contains(string(data), `"object-1"`) {
			s.Errorf("%s holds the state in the clear", path)
		}
		return err
	}))
}
