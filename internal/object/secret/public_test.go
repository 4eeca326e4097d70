package secret

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Other projects published these states, so all that is masked in them without a mark is a false alarm.
func TestPublishedStatesRaiseNoFalseAlarm(t *testing.T) {
	t.Parallel()
	objects := 0
	err := filepath.WalkDir(testenv.Shared(t, "data/public"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		state, _ := statefile.Parse(data)
		if state == nil {
			return nil // Some are damaged on purpose.
		}
		policy := Policy{Marked: &Marked{}}
		policy.Marked.Add(state)
		for _, o := range state.Objects() {
			objects++
			if masked := policy.For(o).Attributes(); len(o.SensitivePaths()) == 0 && string(masked) != string(o.Attributes()) {
				t.Errorf("%s in %s is masked as %s", o.Ref(), path, masked)
			}
		}
		return nil
	})
	if err != nil || objects == 0 {
		t.Errorf("read %d objects: %v", objects, err)
	}
	t.Logf("%d objects", objects)
}
