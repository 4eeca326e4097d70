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

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const objects = 200

// state returns the bytes expected at a serial. Each write renames the first resource after the serial.
func state(serial int) string {
	resources := make([]string, objects)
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

// nameAt alternates in length, so that the state grows and shrinks by more than a block of the disk.
func nameAt(serial int) string { return fmt.Sprint("a", serial, strings.Repeat("x", serial%2*4200)) }

// site is one state on one backend, and a user with one journal.
type site struct {
	*testing.T
	project        *testenv.Project
	home           string
	kind, location string
	block          string // the backend block that leads to location
	serial         int
	// prepare, if set, adjusts each tfsurgeon command before it starts.
	prepare func(*exec.Cmd)
}

func newSite(t *testing.T, on server) *site {
	s := &site{T: t, project: testenv.NewProject(t, "terraform", nil), kind: on.kind, serial: 1}
	s.home = testenv.Getenv(s.project.Env, "TFSURGEON_HOME")
	if on.kind == "local" {
		s.location = s.put("terraform.tfstate", state(1))
		return s
	}
	place := on.newPlace(t)
	s.location, s.block, s.project.Env = place.url, place.block, append(s.project.Env, place.env...)
	s.must(s.command("migrate", s.put("seed.tfstate", state(1)), s.location, "--yes"))
	s.clearJournal()
	return s
}

// put writes a private file in the project, and returns its path.
func (s *site) put(name, text string) string {
	path := filepath.Join(s.project.Dir, name)
	check(s, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// initialise makes the project the state's root module.
func (s *site) initialise(configuration string) {
	s.project.Write("main.tf", fmt.Sprintf("terraform {\n  %s\n}\n%s", s.block, configuration))
	s.project.Init()
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := s.project.SurgeonCommand(args...)
	if s.prepare != nil {
		s.prepare(cmd)
	}
	return cmd
}

func (s *site) onState(args ...string) *exec.Cmd {
	return s.command(append(args, "--state", s.location)...)
}

func (s *site) must(cmd *exec.Cmd) testenv.Result {
	s.Helper()
	result := testenv.Capture(s, cmd)
	if result.Code != 0 {
		s.Fatalf("%.80q: %s", cmd.Args[1:], brief(result))
	}
	return result
}

func brief(result testenv.Result) string {
	return strings.ReplaceAll(result.String(), strings.Repeat("x", 100), "")
}

// patience covers the moment that PostgreSQL takes to free the lock of a connection that has gone.
const patience = "--lock-timeout=5m"

// write is the command that turns state(s.serial) into state(s.serial+1).
func (s *site) write() *exec.Cmd {
	return s.onState("mv", "terraform_data."+nameAt(s.serial), "terraform_data."+nameAt(s.serial+1), "--yes", patience)
}

func (s *site) stored() string {
	s.Helper()
	if s.kind != "local" {
		return s.must(s.onState("pull")).Stdout
	}
	data, err := os.ReadFile(s.location)
	check(s, err)
	return string(data)
}

func spoiled(stored string) bool { return stored != "" && stored[0] == backend.SpoiledByte }

// holds names what is stored, and fails unless the promise allows it.
func (s *site) holds() string {
	s.Helper()
	stored := s.stored()
	switch {
	case stored == state(s.serial):
		return "old"
	case stored == state(s.serial+1):
		return "new"
	case s.kind == "local" && spoiled(stored):
		return "unparsable"
	}
	s.Fatalf("neither old, new nor plainly unparsable: %.400q", stored)
	return ""
}

// names maps the ID of each object in a state to its resource's name.
func (s *site) names(stored string) map[string]string {
	s.Helper()
	var parsed struct {
		Resources []struct {
			Name      string
			Instances []struct{ Attributes struct{ ID string } }
		}
	}
	if err := json.Unmarshal([]byte(stored), &parsed); err != nil {
		s.Fatalf("%v: %.400q", err, stored)
	}
	names := map[string]string{}
	for _, resource := range parsed.Resources {
		for _, instance := range resource.Instances {
			if other, twice := names[instance.Attributes.ID]; twice {
				s.Fatalf("%s and %s are one object", other, resource.Name)
			}
			names[instance.Attributes.ID] = resource.Name
		}
	}
	return names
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
		check(s, os.RemoveAll(filepath.Join(s.home, name)))
	}
}
