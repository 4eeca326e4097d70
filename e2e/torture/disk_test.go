//go:build unix

package torture

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// The kernel cuts the lock info or the backup short, so no backend may be written.
func limitFileSizeFromTheStart(t *testing.T, on server) {
	s := newSite(t, on)
	for _, blocks := range []int{0, 16} {
		write := s.write()
		limited := exec.Command("sh", append([]string{"-c", `ulimit -f "$0" && exec "$@"`, strconv.Itoa(blocks)}, write.Args...)...)
		limited.Env, limited.Dir = write.Env, write.Dir
		result := testenv.Capture(t, limited)
		if s.judge("a size limit", result) != "not written" || !strings.Contains(result.Stderr, "file too large") {
			t.Fatalf("with %d blocks: %s", blocks, brief(result))
		}
	}
	s.advance()
}

// advance shows that a write works once the fault is over.
func (s *site) advance() {
	s.Helper()
	if s.judge("no fault", s.must(s.write())) != "written" {
		s.FailNow()
	}
}
