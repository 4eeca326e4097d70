package scratchdir

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestSweepRemovesOnlyWhatNoProcessOwns(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("TMPDIR", parent)
	t.Setenv("TMP", parent)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	long := time.Now().Add(-2 * unclaimedLife)
	folder := func(name string, modified time.Time) string {
		dir := filepath.Join(parent, name)
		must(os.Mkdir(dir, 0o700))
		must(os.Chtimes(dir, modified, modified))
		return dir
	}
	live, err := Make()
	must(err)
	must(os.Chtimes(live, long, long))
	dead, err := Make()
	must(err)
	must(os.WriteFile(filepath.Join(dead, "terraform.tfstate"), []byte("{}"), 0o600))
	marker, _ := markers.Load(filepath.Base(dead))
	must(marker.(io.Closer).Close()) // The end of its process would do so.

	stays := map[string]bool{
		live: true, dead: false,
		folder(Prefix+"being-made", time.Now()): true,
		folder(Prefix+"unclaimed", long):        false,
		folder("another-program", long):         true,
	}
	must(Sweep())
	for dir, want := range stays {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s should stay: %v, and gives %v", dir, want, err)
		}
	}
	must(Remove(live))
}
