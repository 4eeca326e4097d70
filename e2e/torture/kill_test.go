//go:build unix

package torture

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
)

func TestKillAtRandomMoments(t *testing.T) {
	t.Parallel()
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("TORTURE_KILLS"), "5"))
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{"local", "s3", "pg"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s, random := newSite(t, kind), rand.New(rand.NewPCG(1, 2))
			window, outcomes := time.Minute, map[string]int{}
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
					outcomes[s.recoverFromKill()]++
					done++
					window += window / 20 // or one quick write would hide the last steps for good
					continue
				}
				if s.holds() != "new" {
					t.Fatal("a write succeeded and stored nothing")
				}
				s.serial++
				window = took
			}
			table := "\n| Backend | Record | State | Lock left | Kills |"
			for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
				table += fmt.Sprintf("\n| %s | %s | %d |", kind, outcome, outcomes[outcome])
			}
			t.Log(table)
		})
	}
}

// killAfter runs a write, and kills it this long after its commit has begun to fill the journal.
func (s *site) killAfter(delay time.Duration) (took time.Duration, killed bool) {
	s.clearJournal()
	cmd, ended := s.write(), make(chan error, 1)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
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

// recoverFromKill checks the promise, and returns what the kill left as cells of the table.
func (s *site) recoverFromKill() string {
	status, left := s.status(), s.holds()
	if status == "none" && left != "old" || status == "committed" && left != "new" {
		s.Fatalf("the record is %s and the state is %s", status, left)
	}
	if status == "pending" {
		next := testenv.Capture(s, s.onState("list"))
		if id := s.records()[0].Name(); !strings.Contains(next.Stderr, id) || !strings.Contains(next.Stderr, "unfinished") {
			s.Fatalf("the next command does not name %s: %s", id, next.Stderr)
		}
	}
	locked := s.releaseLocks()
	s.must(s.onState("repair", "--yes", "--lock-timeout=10s"))

	// A request that was on its way may land after the kill, so old may become new.
	now, settled := s.holds(), s.status()
	switch {
	case now == "new" && settled == "committed":
		s.serial++
	case now == "old" && left != "new" && (settled == "aborted" || settled == "none"):
	default:
		s.Fatalf("left %s and %s; after repair, %s and %s", left, status, now, settled)
	}
	return fmt.Sprintf("%s | %s | %t", status, left, locked)
}
