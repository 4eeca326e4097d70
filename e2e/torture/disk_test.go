//go:build unix

package torture

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
)

// The kernel cuts the backup short, so no backend may be written.
func TestNoRoomForTheJournal(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"local", "pg"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, kind)
			for _, blocks := range []int{1, 16} {
				limited := exec.Command("sh", append([]string{"-c", `ulimit -f "$0" && exec "$@"`, strconv.Itoa(blocks)}, s.write().Args...)...)
				limited.Env, limited.Dir = s.env, s.dir
				result := testenv.Capture(t, limited)
				if result.Code != 1 || !strings.Contains(result.Stderr, "file too large; nothing was written") || s.holds() != "old" {
					t.Fatalf("with %d blocks: %s", blocks, result)
				}
			}
			s.must(s.write())
			if s.holds() != "new" {
				t.Error("the write fails even when there is room")
			}
		})
	}
}
