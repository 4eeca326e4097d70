package torture

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// A limit below a file's size refuses even to overwrite it, as a full copy-on-write file system does. It needs no privilege.
func limitFileSizeAtEachStep(t *testing.T, on server) {
	s, outcomes := newSite(t, on), tally{}
	steps := s.stepsOfWrite()
	limits, wanted := sample(1, []int{len(state(2)) / 2, 0}), []string{"not written", "written", "half written"}
	if on.kind != "local" { // only the journal is on the disk
		steps, limits, wanted = sample(2, steps), []int{0}, nil
	}
	for _, at := range steps {
		for _, limit := range limits {
			write := s.write()
			result := s.strike(write, at, func() {
				check(t, unix.Prlimit(write.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(limit), Max: uint64(limit)}, nil))
			})
			if result.Code != 0 && !strings.Contains(result.Stderr, "file too large") {
				t.Errorf("the cause is not named: %s", brief(result))
			}
			outcomes[s.judge("a size limit before "+at.name, result)]++
		}
	}
	s.advance()
	s.report(outcomes, wanted...)
}

const inNamespaceVar = "TORTURE_IN_NAMESPACE"

// TestFullDisk runs itself again in namespaces of its own, where any user may mount a tmpfs and none outlives the test.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	if os.Getenv(inNamespaceVar) != "" {
		holdings := []string{"state and journal"}
		if full {
			holdings = append(holdings, "state", "journal")
		}
		for _, holding := range holdings {
			t.Run(holding, func(t *testing.T) { fillDiskAtEachStep(t, holding) })
		}
		return
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestFullDisk$", "-test.v")
	again.Env = append(os.Environ(), inNamespaceVar+"=1", "TFSURGEON_TEST_BINARY="+testenv.Binary(t))
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	switch {
	case again.ProcessState == nil, err == nil && strings.Contains(string(output), "--- SKIP"):
		t.Logf("no tmpfs can be mounted here, so a file size limit stands in for the full disk: %v\n%s", err, output)
		limitFileSizeAtEachStep(t, server{kind: "local"})
	case err != nil:
		t.Fatalf("%v\n%s", err, output)
	default:
		t.Logf("%s", output)
	}
}

func fillDiskAtEachStep(t *testing.T, holding string) {
	disk := t.TempDir()
	if err := unix.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"); err != nil {
		t.Skip("mount: ", err)
	}
	t.Cleanup(func() { check(t, unix.Unmount(disk, unix.MNT_DETACH)) })
	s := newSite(t, server{kind: "local"})
	if strings.Contains(holding, "state") {
		s.location = filepath.Join(disk, "terraform.tfstate")
		check(t, os.WriteFile(s.location, []byte(state(1)), 0o600))
	}
	if strings.Contains(holding, "journal") {
		s.home = filepath.Join(disk, "home")
		s.project.Env = append(s.project.Env, "TFSURGEON_HOME="+s.home)
	}
	filler, outcomes := filepath.Join(disk, "filler"), tally{}
	fill := func() {
		if err := os.WriteFile(filler, make([]byte, 2<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("the disk is not full: %v", err)
		}
	}
	judge := func(when string, result testenv.Result) {
		check(t, os.Remove(filler))
		if result.Code != 0 && !strings.Contains(result.Stderr, "no space left on device") {
			t.Errorf("the cause is not named: %s", brief(result))
		}
		claim := s.judge("a full disk "+when, result)
		if outcomes[claim]++; strings.Contains(holding, "state") && when == "before local.reserve" && claim != "not written" {
			t.Errorf("a larger state found room on a full disk: %s", brief(result))
		}
	}
	fill()
	judge("from the start", testenv.Capture(t, s.write()))
	for _, at := range s.stepsOfWrite() {
		if s.serial%2 == 1 { // only a state that grows needs room
			s.advance()
		}
		judge("before "+at.name, s.strike(s.write(), at, fill))
	}
	s.report(outcomes, "not written", "written")
}
