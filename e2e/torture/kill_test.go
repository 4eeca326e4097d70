//go:build unix

package torture

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func killAtRandomMoments(t *testing.T, on server) {
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("TORTURE_KILLS"), "5"))
	check(t, err)
	s, random := newSite(t, on), seeded()
	window, outcomes := time.Minute, tally{}
	for done, tries := 0, 0; done < kills; tries++ {
		if tries > 20*kills {
			t.Fatalf("only %d of %d tries landed inside the write", done, tries)
		}
		delay := window // the first write runs to its end, to measure the window
		if tries > 0 {
			delay = time.Duration(random.Float64() * float64(window))
		}
		took, killed := s.killAfter(delay)
		if killed {
			outcomes[s.settle().String()]++
			done++
			window += window / 20 // or one quick write would hide the last steps for good
			continue
		}
		if s.holds() != "new" {
			t.Fatal("a write succeeded and stored nothing")
		}
		s.serial++
		s.clearJournal()
		window = took
	}
	s.report(outcomes)
}

// killAfter runs a write, and kills it this long after its commit has begun to fill the journal.
func (s *site) killAfter(delay time.Duration) (took time.Duration, killed bool) {
	cmd, ended := s.write(), make(chan error, 1)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	check(s, cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && len(s.records()) == 0 {
		time.Sleep(100 * time.Microsecond)
	}
	began := time.Now()
	defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	err := <-ended
	if killed = cmd.ProcessState.ExitCode() == -1; !killed && err != nil {
		s.Fatalf("%v\n%s", err, &output)
	}
	return time.Since(began), killed
}

func killAtEachStep(t *testing.T, on server) {
	s := newSite(t, on)
	outcomes, written := tally{}, false
	for _, at := range s.stepsOfWrite() {
		s.kill(s.write(), at)
		left := s.settle()
		if written = written || at.name == "txn.readback"; written != (left.state == "new") {
			t.Errorf("a kill before %s left %s", at.name, left)
		}
		outcomes[at.name+" | "+left.String()]++
	}
	s.report(outcomes)
}

// A move out of a state is the one write that could leave an object in no state at all.
func killMoveBetweenStates(t *testing.T, on server) {
	s := newSite(t, on)
	all := s.names(state(1))
	other := s.put("other.tfstate", `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"other","outputs":{},"resources":[]}`)
	both := func() (source, destination string) { return s.stored(), s.project.Read("other.tfstate") }
	moves := 0
	move := func() *exec.Cmd {
		moves++
		address := "terraform_data." + all["object-"+strconv.Itoa(moves)]
		return s.onState("mv", address, address, "--to", other, "--yes", patience)
	}
	steps := s.stepsOf(move())
	if !full { // the steps at which one state is written and the other is not
		steps = slices.DeleteFunc(steps, func(at step) bool { return !strings.HasPrefix(at.name, "txn.") })
	}
	for _, at := range steps {
		s.kill(move(), at)
		if source, destination := both(); !spoiled(source) && !spoiled(destination) {
			found := s.names(source)
			if maps.Copy(found, s.names(destination)); !maps.Equal(found, all) {
				t.Fatalf("a kill at step %v left %d of %d objects", at, len(found), len(all))
			}
		}
		s.repair()
		source, destination := both()
		found, moved := s.names(source), s.names(destination)
		count := len(found) + len(moved)
		if maps.Copy(found, moved); count != len(all) || !maps.Equal(found, all) || s.status() == "pending" {
			t.Fatalf("after a kill at step %v and repair, %d objects have %d entries, and the record is %s", at, len(found), count, s.status())
		}
		s.clearJournal()
	}
	t.Logf("%d kills", len(steps))
}

// An adoption writes a configuration file and then the state. Repair must leave both or neither.
func killAdoption(t *testing.T, on server) {
	if on.kind != "local" {
		onlyInFull(t)
	}
	s := newSite(t, on)
	s.initialise("")
	adoptions := 0
	adopt := func() *exec.Cmd {
		adoptions++
		name := "new" + strconv.Itoa(adoptions)
		return s.command("adopt", "terraform_data."+name, name, "--out", name+".tf", "--yes", patience)
	}
	steps := s.stepsOf(adopt())
	steps = slices.DeleteFunc(steps, func(at step) bool { return !strings.HasPrefix(at.name, "txn.") })
	if steps[0].name != "txn.file" {
		t.Fatalf("no file was written first: %v", steps)
	}
	if !full {
		steps = steps[1:2] // between the file and the state
	}
	for _, at := range steps {
		before := s.stored()
		s.kill(adopt(), at)
		s.repair()
		name, want := "new"+strconv.Itoa(adoptions), at.name == "txn.readback"
		_, err := os.Stat(filepath.Join(s.project.Dir, name+".tf"))
		after := s.stored()
		if configured, managed := err == nil, s.names(after)[name] == name; configured != want || managed != want || !want && after != before {
			t.Errorf("after a kill at step %v and repair, the block exists: %t, and the object is in the state: %t", at, configured, managed)
		}
		s.clearJournal()
	}
	t.Logf("%d kills", len(steps))
}
