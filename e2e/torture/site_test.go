//go:build unix

package torture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
)

// state returns the bytes expected at a serial. Each write renames the first resource after the serial,
// and the name's length alternates so that the file both grows and shrinks.
func state(serial int) string {
	resources := make([]string, 200)
	for i := range resources {
		name := fmt.Sprintf("r%03d", i)
		if i == 0 {
			name = nameAt(serial)
		}
		resources[i] = fmt.Sprintf(`{"mode":"managed","type":"terraform_data","name":%q,"provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"schema_version":0,"attributes":{"id":"object-%d"}}]}`, name, i)
	}
	var text bytes.Buffer
	_ = json.Indent(&text, fmt.Appendf(nil, `{"version":4,"terraform_version":"1.5.7","serial":%d,"lineage":"torture","outputs":{},"resources":[%s]}`, serial, strings.Join(resources, ",")), "", "  ")
	return text.String() + "\n"
}

func nameAt(serial int) string { return fmt.Sprint("a", serial, strings.Repeat("x", serial%2*40)) }

// site is one state on one backend, and a user with one journal.
type site struct {
	*testing.T
	env            []string
	dir, home      string
	kind, location string
	serial         int
}

func newSite(t *testing.T, kind string) *site {
	s := &site{T: t, env: testenv.Env(t), dir: t.TempDir(), kind: kind, serial: 1}
	s.home = testenv.Getenv(s.env, "TFSURGEON_HOME")
	file := filepath.Join(s.dir, "seed.tfstate")
	if err := os.WriteFile(file, []byte(state(1)), 0o600); err != nil {
		t.Fatal(err)
	}
	switch kind {
	case "local":
		s.location = file
		return s
	case "s3":
		moto := testenv.StartMoto(t)
		moto.Python(t, `boto3.client("s3").create_bucket(Bucket="states")`)
		s.env = append(s.env, moto.Env()...)
		s.location = "s3://states/app.tfstate?region=us-east-1&use_lockfile=true&use_path_style=true"
	case "pg":
		server := testenv.StartPostgres(t)
		s.env = append(s.env, server.Env()...)
		s.location = fmt.Sprintf("pg://127.0.0.1:%d/postgres", server.Port)
	}
	s.must(s.command("migrate", file, s.location, "--yes"))
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Binary(s), args...)
	cmd.Env, cmd.Dir = s.env, s.dir
	return cmd
}

func (s *site) onState(args ...string) *exec.Cmd {
	return s.command(append(args, "--state", s.location)...)
}

func (s *site) must(cmd *exec.Cmd) testenv.Result {
	s.Helper()
	result := testenv.Capture(s, cmd)
	if result.Code != 0 {
		s.Fatalf("%v: %s", cmd.Args[1:], result)
	}
	return result
}

// write is the command that turns state(s.serial) into state(s.serial+1).
func (s *site) write() *exec.Cmd {
	return s.onState("mv", "terraform_data."+nameAt(s.serial), "terraform_data."+nameAt(s.serial+1), "--yes", "--lock-timeout=10s")
}

// holds names what is stored, and fails unless the promise allows it.
func (s *site) holds() string {
	s.Helper()
	var stored string
	if s.kind != "local" {
		stored = s.must(s.onState("pull")).Stdout
	} else if data, err := os.ReadFile(s.location); err != nil {
		s.Fatal(err)
	} else {
		stored = string(data)
	}
	switch {
	case stored == state(s.serial):
		return "old"
	case stored == state(s.serial+1):
		return "new"
	case s.kind == "local" && strings.HasPrefix(stored, "\x18"):
		return "unparsable"
	}
	s.Fatalf("neither old, new nor plainly unparsable: %.400q", stored)
	return ""
}

// records returns the journal's folders.
func (s *site) records() []os.DirEntry {
	entries, _ := os.ReadDir(filepath.Join(s.home, "journal")) // absent before the first write
	return entries
}

// status is that of the journal's only transaction.
func (s *site) status() string {
	for _, entry := range s.records() {
		data, err := os.ReadFile(filepath.Join(s.home, "journal", entry.Name(), "record.json"))
		if os.IsNotExist(err) {
			continue
		}
		var record struct{ Status string }
		if err := json.Unmarshal(data, &record); err != nil {
			s.Fatalf("a torn record: %v", err)
		}
		return record.Status
	}
	return "none"
}

func (s *site) clearJournal() {
	for _, name := range []string{"journal", "pending"} {
		if err := os.RemoveAll(filepath.Join(s.home, name)); err != nil {
			s.Fatal(err)
		}
	}
}

// releaseLocks does as a user would, and reports whether a lock was left.
func (s *site) releaseLocks() bool {
	if s.kind == "pg" { // the server frees it
		return false
	}
	var found struct{ Locks []struct{ ID string } }
	result := testenv.Capture(s, s.onState("lock", "--json"))
	if err := json.Unmarshal([]byte(result.Stdout), &found); err != nil {
		s.Fatalf("lock: %s", result)
	}
	for _, lock := range found.Locks {
		s.must(s.onState("unlock", lock.ID, "--yes"))
	}
	return len(found.Locks) > 0
}
