//go:build unix

package torture

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// dropPrivilege gives the site to a user whom modes bind, as they do not bind root.
func (s *site) dropPrivilege() {
	check(s, os.MkdirAll(s.home, 0o700))
	if os.Geteuid() != 0 {
		return
	}
	const nobody = 65534
	// The program may lie where only root can reach it.
	original, binary := testenv.Binary(s), filepath.Join(s.TempDir(), "tfsurgeon")
	s.must(exec.Command("cp", original, binary))
	check(s, filepath.WalkDir(filepath.Dir(filepath.Dir(binary)), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, nobody, nobody)
	}))
	s.prepare = func(cmd *exec.Cmd) {
		cmd.Path, cmd.SysProcAttr = binary, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}

// protect takes the right to write from a file, or from a folder and the folders in it.
func (s *site) protect(root string) (restore func()) {
	modes := map[string]fs.FileMode{}
	restore = func() {
		for path, mode := range modes {
			check(s, os.Chmod(path, mode))
		}
		clear(modes)
	}
	s.Cleanup(restore)
	check(s, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path != root && !info.IsDir() {
			return err
		}
		modes[path] = info.Mode()
		return os.Chmod(path, info.Mode()&^0o222)
	}))
	return restore
}

// wantRefusal protects a path, under which reading must work and writing must be refused.
func (s *site) wantRefusal(path string) {
	s.Helper()
	restore := s.protect(path)
	if listed := strings.Count(s.must(s.onState("list")).Stdout, "\n"); listed != objects {
		s.Errorf("%d objects are listed", listed)
	}
	result := testenv.Capture(s, s.write())
	restore()
	named := strings.Contains(result.Stderr, "permission denied") && strings.Contains(result.Stderr, path)
	if s.judge(path+" read-only", result) != "not written" || !named {
		s.Errorf("with %s read-only: %s", path, brief(result))
	}
}

// protectAtEachStep makes a path read-only while a commit is under way.
func (s *site) protectAtEachStep(path string, steps []step) {
	outcomes := tally{}
	for _, at := range steps {
		var restore func()
		result := s.strike(s.write(), at, func() { restore = s.protect(path) })
		restore()
		outcomes[s.judge(path+" read-only before "+at.name, result)]++
	}
	s.advance()
	s.report(outcomes)
}

func protectTheState(t *testing.T, on server) {
	s := newSite(t, on)
	s.dropPrivilege()
	s.wantRefusal(s.location)
	s.wantRefusal(s.project.Dir)
	s.protectAtEachStep(s.project.Dir, sample(3, s.stepsOfWrite()))
}

func protectTheJournal(t *testing.T, on server) {
	s := newSite(t, on)
	s.dropPrivilege()
	s.wantRefusal(s.home)
	for _, folder := range []string{"journal", "pending"} {
		s.must(s.write()) // makes the folders
		s.serial++
		check(t, os.RemoveAll(filepath.Join(s.home, "journal", s.records()[0].Name())))
		s.wantRefusal(filepath.Join(s.home, folder))
	}
	s.protectAtEachStep(s.home, sample(3, s.stepsOfWrite()))
}
