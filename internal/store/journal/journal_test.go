package journal_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func draft(location string) *journal.Record {
	return &journal.Record{
		States: []journal.State{{Location: location, Before: journal.NewCopy([]byte("old")), After: journal.NewCopy([]byte("new"))}},
		Files:  []journal.File{{Path: "/empty", After: journal.NewCopy([]byte{})}},
	}
}

func add(t *testing.T, j *journal.Journal, location string, status journal.Status) *journal.Record {
	r := draft(location)
	must(t, j.Start(t.Context(), r))
	if status != journal.Pending {
		must(t, j.Finish(t.Context(), r, status, ""))
	}
	r.Release()
	return r
}

func wantIDs(t *testing.T, got []*journal.Record, want ...*journal.Record) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b *journal.Record) bool { return a.ID == b.ID }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func filesUnder(t *testing.T, home string) (names []string) {
	must(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // home may not exist yet
		}
		if info, _ := entry.Info(); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if filepath.Base(filepath.Dir(path)) == "pending" {
			names = append(names, "marker")
		} else if !entry.IsDir() {
			names = append(names, entry.Name())
		}
		return nil
	}))
	return names
}

func TestHome(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Unix paths")
	}
	t.Setenv("HOME", "/u")
	for _, test := range [][3]string{{"/own", "/x", "/own"}, {"", "/x", "/x/tfsurgeon"}, {"", "relative", "/u/.local/state/tfsurgeon"}} {
		t.Setenv("TFSURGEON_HOME", test[0])
		t.Setenv("XDG_STATE_HOME", test[1])
		if got, err := journal.Home(); got != test[2] {
			t.Errorf("%v: got %s, %v", test, got, err)
		}
	}
}

func TestDurabilityOrder(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	j, r := journal.Open(home), draft("/a")
	var got []string
	ctx := fault.With(t.Context(), func(step string) error {
		pending, err := j.Pending()
		got = append(got, step+": "+strings.Join(filesUnder(t, home), " ")+strings.Repeat(" PENDING", len(pending)))
		return err
	})
	must(t, j.Start(ctx, r))
	must(t, j.Finish(ctx, r, journal.Committed, ""))
	const states = "state-0.after.tfstate state-0.before.tfstate"
	want := []string{
		"journal.copies: ",
		"journal.marker: file-0.after " + states,
		"journal.record: file-0.after " + states + " marker",
		"journal.finish: file-0.after record.json " + states + " marker PENDING",
		"journal.unmark: file-0.after record.json " + states + " marker",
	}
	if !slices.Equal(got, want) || slices.Contains(filesUnder(t, home), "marker") {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func failAt(ctx context.Context, failing string) context.Context {
	return fault.With(ctx, func(step string) error {
		if step == failing {
			return syscall.ENOSPC
		}
		return nil
	})
}

func TestFailedStartLeavesNothing(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	err := journal.Open(home).Start(failAt(t.Context(), "journal.record"), draft("/a"))
	if left := filesUnder(t, home); err == nil || len(left) > 0 {
		t.Errorf("error %v, left %v", err, left)
	}
}

func TestRunning(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("not known on Windows")
	}
	j, r := journal.Open(t.TempDir()), draft("/a")
	must(t, j.Start(t.Context(), r))
	for _, want := range []bool{true, false} {
		if pending, _ := j.Pending(); len(pending) != 1 || pending[0].Running != want {
			t.Errorf("want one pending with Running %v, got %+v", want, pending)
		}
		r.Release()
	}
}

func TestListAndFind(t *testing.T) {
	j := journal.Open(t.TempDir())
	a, b, c := add(t, j, "/a", journal.Committed), add(t, j, "/b", journal.Committed), add(t, j, "/a", journal.Aborted)
	got, err := j.List("/a")
	must(t, err)
	wantIDs(t, got, c, a)
	found, err := j.Find(strings.ToUpper(b.ID[:8]))
	must(t, err)
	wantIDs(t, []*journal.Record{found}, b)
	for _, prefix := range []string{"", "../x"} {
		if _, err := j.Find(prefix); !errors.Is(err, journal.ErrNotFound) {
			t.Errorf("Find(%q): %v", prefix, err)
		}
	}
	must(t, os.CopyFS(j.Dir(b.ID[:6]+"000000"), os.DirFS(j.Dir(b.ID))))
	if _, err := j.Find(b.ID[:6]); err == nil || !strings.Contains(err.Error(), b.ID) {
		t.Errorf("ambiguous prefix: %v", err)
	}
}

func TestUnreadableRecordsDoNotHideOthers(t *testing.T) {
	j := journal.Open(t.TempDir())
	good, newer, damaged := add(t, j, "/a", journal.Committed), add(t, j, "/a", journal.Committed), add(t, j, "/a", journal.Committed)
	must(t, os.WriteFile(filepath.Join(j.Dir(newer.ID), "record.json"), []byte(`{"time":"soon","states":7,"format_version":2}`), 0o600))
	must(t, os.WriteFile(filepath.Join(j.Dir(damaged.ID), "record.json"), []byte(`{"form`), 0o600))
	got, err := j.List("")
	wantIDs(t, got, good)
	if !errors.Is(err, journal.ErrNewerFormat) || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("error: %v", err)
	}
}

func TestCopies(t *testing.T) {
	j := journal.Open(t.TempDir())
	r, err := j.Find(add(t, j, "/a", journal.Committed).ID)
	must(t, err)
	before := r.States[0].Before
	if data, err := j.Load(r, before); string(data) != "old" {
		t.Errorf("loaded %q, %v", data, err)
	}
	if data, err := j.Load(r, r.Files[0].After); data == nil {
		t.Errorf("an empty file loads as none: %v", err)
	}
	for data, want := range map[string]bool{"old": true, "new": false, "older": false} {
		if same, err := j.Equal(r, before, []byte(data)); same != want || err != nil {
			t.Errorf("Equal(%q) = %v, %v", data, same, err)
		}
	}
	must(t, os.WriteFile(j.Path(r, before), []byte("olf"), 0o600))
	if _, err := j.Load(r, before); err == nil {
		t.Error("loaded a damaged copy")
	}
}

func TestPrune(t *testing.T) {
	j := journal.Open(t.TempDir())
	pending, superseded := add(t, j, "/a", journal.Pending), add(t, j, "/a", journal.Superseded)
	other, old := add(t, j, "/b", journal.Committed), add(t, j, "/a", journal.Committed)
	latest, aborted := add(t, j, "/a", journal.Committed), add(t, j, "/a", journal.Aborted)
	abandoned, starting := j.Dir("000000000000"), j.Dir("111111111111")
	must(t, errors.Join(os.Mkdir(abandoned, 0o700), os.Mkdir(starting, 0o700), os.Chtimes(abandoned, time.Time{}, time.Now().AddDate(0, 0, -2))))

	removed, err := j.Prune(journal.Retention{Age: time.Hour})
	must(t, err)
	wantIDs(t, removed)
	removed, err = j.Prune(journal.Retention{Newest: 1})
	must(t, err)
	wantIDs(t, removed, aborted, old)
	left, _ := j.List("")
	wantIDs(t, left, latest, other, superseded, pending)
	for dir, want := range map[string]bool{abandoned: false, j.Dir(old.ID): false, starting: true} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: %v", dir, err)
		}
	}
}
