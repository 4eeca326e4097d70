package backendtest

import (
	"bufio"
	"encoding/json"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// site is a root module on a Remote.
type site struct {
	Remote
	t *testing.T
	p *testenv.Project
}

// surgeon runs tfsurgeon, which must exit with code and show no credential.
func (s *site) surgeon(code int, args ...string) testenv.Result {
	s.t.Helper()
	result := s.p.Surgeon(args...)
	if result.Code != code {
		s.t.Fatalf("tfsurgeon %s should exit %d: %s", strings.Join(args, " "), code, result)
	}
	s.holdsNoSecret("the output of "+args[0], result.Stdout+result.Stderr)
	return result
}

func (s *site) says(text, want string) {
	s.t.Helper()
	if !strings.Contains(text, want) {
		s.t.Fatalf("%q is missing from:\n%s", want, text)
	}
}

func (s *site) decode(document string, into any) {
	s.t.Helper()
	Must(s.t, json.Unmarshal([]byte(document), into))
}

type header struct {
	Serial  int
	Lineage string
}

func (s *site) header() (h header) {
	s.t.Helper()
	s.decode(s.surgeon(0, "pull").Stdout, &h)
	return h
}

type shownLock struct{ ID, Operation, Liveness string }

func (s *site) heldLock() shownLock {
	s.t.Helper()
	var shown struct{ Locks []shownLock }
	s.decode(s.surgeon(3, "lock", "--json").Stdout, &shown)
	if len(shown.Locks) == 0 || shown.Locks[0].ID == "" {
		s.t.Fatalf("the lock is shown as %+v", shown)
	}
	return shown.Locks[0]
}

// start returns a function that waits for cmd to succeed.
func (s *site) start(cmd *exec.Cmd) (wait func()) {
	s.t.Helper()
	var printed strings.Builder
	cmd.Stdout = &printed
	cmd.Stderr = &printed
	Must(s.t, cmd.Start())
	return func() {
		s.t.Helper()
		if err := cmd.Wait(); err != nil {
			s.t.Fatalf("%s: %v\n%s", cmd, err, &printed)
		}
	}
}

// holdWithTerraform leaves an apply waiting at its prompt.
func (s *site) holdWithTerraform() (kill func()) {
	s.t.Helper()
	apply := s.p.Command("apply", "-no-color", "-input=true", "-replace=terraform_data.old", "-lock-timeout=1m")
	_, err := apply.StdinPipe()
	Must(s.t, err)
	pipe, err := apply.StdoutPipe()
	Must(s.t, err)
	apply.Stderr = apply.Stdout
	Must(s.t, apply.Start())
	var printed strings.Builder
	for output := bufio.NewReader(io.TeeReader(pipe, &printed)); !strings.Contains(printed.String(), "Enter a value"); {
		if _, err := output.ReadByte(); err != nil {
			s.t.Fatalf("the apply ended without asking:\n%s", &printed)
		}
	}
	return func() {
		Must(s.t, apply.Process.Kill())
		_ = apply.Wait()
	}
}

// holdWithEditor leaves `tfsurgeon edit` waiting for its editor.
func (s *site) holdWithEditor() (release func()) {
	s.t.Helper()
	dir := s.t.TempDir()
	editor := filepath.Join(dir, "editor")
	marker := filepath.Join(dir, "editing")
	Must(s.t, os.WriteFile(editor+".sh", []byte(`: > "$MARKER"; while [ -e "$MARKER" ]; do sleep 0.1; done`), 0o600))
	edit := s.p.SurgeonCommand("edit", "--yes", "--verify=off", "--lock-timeout=1m")
	edit.Env = append(edit.Env, "MARKER="+marker, "VISUAL=", "EDITOR=sh '"+editor+".sh'")
	wait := s.start(edit)
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(marker); err == nil {
			break
		} else if time.Now().After(deadline) {
			_ = edit.Process.Kill()
			wait()
			s.t.Fatal("the editor never started")
		}
	}
	return func() {
		Must(s.t, os.Remove(marker))
		wait()
	}
}

func (s *site) urlHoldsCredentials() bool {
	u, err := url.Parse(s.URL)
	Must(s.t, err)
	for key, values := range u.Query() {
		if backend.IsSecret(nil, key) || slices.Contains(s.Secrets, values[0]) {
			return true
		}
	}
	_, hasPassword := u.User.Password()
	return hasPassword
}

func (s *site) holdsNoSecret(place, text string) {
	s.t.Helper()
	for _, secret := range s.Secrets {
		if strings.Contains(text, secret) || strings.Contains(text, url.QueryEscape(secret)) {
			s.t.Errorf("%s holds the credential %q:\n%s", place, secret, text)
		}
	}
}

func (s *site) journalHoldsNoSecret() {
	Must(s.t, filepath.WalkDir(testenv.Getenv(s.p.Env, "TFSURGEON_HOME"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		s.holdsNoSecret(path, string(content))
		return err
	}))
}
