package local_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
)

var state = backendtest.State

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stateFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "terraform.tfstate")
	must(t, os.WriteFile(path, data, 0o640))
	return path
}

func wantFile(t *testing.T, path string, want []byte) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s holds %.80q, %v; want %.80q", path, got, err, want)
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	backendtest.Run(t, func(t *testing.T) backendtest.Subject {
		path := filepath.Join(t.TempDir(), "terraform.tfstate")
		return backendtest.Subject{
			Open:   func() backend.Store { return local.New(path) },
			Tamper: func(data []byte) { must(t, os.WriteFile(path, data, 0o600)) },
		}
	})
}

func TestWriteKeepsInodeModeAndLinks(t *testing.T) {
	t.Parallel()
	path := stateFile(t, state(1, 0))
	link := filepath.Join(t.TempDir(), ".link.tfstate")
	must(t, os.Symlink(path, link))
	before, _ := os.Stat(path)
	store := local.New(link)
	if store.Location() != local.New(path).Location() {
		t.Errorf("a link has its own location, %s", store.Location())
	}
	session := backendtest.Lock(t, store)
	infos := []string{filepath.Join(filepath.Dir(link), ".link.tfstate.lock.info"), filepath.Join(filepath.Dir(path), ".terraform.tfstate.lock.info")}
	for _, name := range infos {
		data, err := os.ReadFile(name)
		must(t, err)
		var keys map[string]string
		must(t, json.Unmarshal(data, &keys))
		info, _ := os.Stat(name)
		if got := fmt.Sprint(slices.Sorted(maps.Keys(keys)), info.Mode()); got != "[Created ID Info Operation Path Version Who] -rw-------" {
			t.Errorf("lock info: %s", got)
		}
	}
	must(t, session.Write(t.Context(), state(2, 100)))
	must(t, session.Unlock(t.Context()))
	wantFile(t, path, state(2, 100))
	if after, _ := os.Stat(link); !os.SameFile(before, after) || after.Mode() != before.Mode() {
		t.Error("the file was replaced")
	}
	for _, name := range infos {
		if _, err := os.Stat(name); err == nil {
			t.Errorf("%s is left", name)
		}
	}
}

func TestFirstStateThroughDanglingLink(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "terraform.tfstate")
	must(t, os.Symlink("states/real.tfstate", link))
	must(t, backendtest.Lock(t, local.New(link)).Write(t.Context(), state(1, 0)))
	wantFile(t, filepath.Join(filepath.Dir(link), "states/real.tfstate"), state(1, 0))
}

func TestLockingAloneLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, backendtest.Lock(t, local.New(filepath.Join(dir, "a/b/terraform.tfstate"))).Unlock(t.Context()))
	if _, err := local.Existing(filepath.Join(dir, "gone")).Lock(t.Context(), backend.NewLockInfo("")); err == nil {
		t.Error("locked a file that should exist and does not")
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
}

func TestZeroBytes(t *testing.T) {
	t.Parallel()
	path := stateFile(t, nil)
	if _, err := local.New(path).Read(t.Context()); !errors.Is(err, backend.ErrNoState) {
		t.Errorf("in a root module: %v", err)
	}
	if data, err := local.Existing(path).Read(t.Context()); data == nil || err != nil {
		t.Errorf("named explicitly: %v, %v", data, err)
	}
	must(t, backendtest.Lock(t, local.New(path)).Unlock(t.Context()))
	wantFile(t, path, nil)
}

func TestReplacedFileIsNotWritten(t *testing.T) {
	t.Parallel()
	path := stateFile(t, state(1, 0))
	session := backendtest.Lock(t, local.New(path))
	must(t, os.Rename(path, path+".moved"))
	must(t, os.WriteFile(path, state(1, 0), 0o600))
	if err := session.Write(t.Context(), state(2, 0)); !errors.Is(err, backend.ErrChanged) {
		t.Fatalf("write: %v", err)
	}
	wantFile(t, path, state(1, 0))
	wantFile(t, path+".moved", state(1, 0))
}

func TestUnreadableLockInfo(t *testing.T) {
	t.Parallel()
	path := stateFile(t, state(1, 0))
	backendtest.Lock(t, local.New(path))
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), ".terraform.tfstate.lock.info"), []byte("{"), 0o600))
	if _, err := local.New(path).Lock(t.Context(), backend.NewLockInfo("")); err == nil || !strings.Contains(err.Error(), "unreadable") {
		t.Fatalf("lock: %v", err)
	}
}

func TestEveryFailedStepLeavesTheOldBytes(t *testing.T) {
	t.Parallel()
	for _, old := range [][]byte{nil, state(1, 0), state(1, 500), state(1, 9000)} {
		for _, failing := range []string{"reserve", "spoil", "grow", "overwrite", "truncate", "unspoil"} {
			path := stateFile(t, old)
			session := backendtest.Lock(t, local.New(path))
			ctx := fault.With(t.Context(), func(step string) error {
				if now, _ := os.ReadFile(path); !bytes.Equal(now, old) && (len(now) == 0 || now[0] != backend.SpoiledByte) {
					t.Errorf("before %s the file is neither old nor spoiled: %.80q", step, now)
				}
				if step == "local."+failing {
					return syscall.ENOSPC
				}
				return nil
			})
			if err := session.Write(ctx, state(22, 499)); !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("%s: %v", failing, err)
			}
			wantFile(t, path, old)
			must(t, session.Write(t.Context(), state(22, 499)))
			wantFile(t, path, state(22, 499))
		}
	}
}

func TestReaderWaitsForLiveWriteOnly(t *testing.T) {
	t.Parallel()
	path := stateFile(t, state(1, 0))
	read := make(chan []byte, 1)
	ctx := fault.With(t.Context(), func(step string) error {
		if step == "local.overwrite" {
			go func() {
				data, _ := local.New(path).Read(t.Context())
				read <- data
			}()
			time.Sleep(50 * time.Millisecond)
		}
		return nil
	})
	must(t, backendtest.Lock(t, local.New(path)).Write(ctx, state(2, 10)))
	if got := <-read; !bytes.Equal(got, state(2, 10)) {
		t.Errorf("read %q during a write", got)
	}
	if got, err := local.New(stateFile(t, []byte("\x18torn"))).Read(t.Context()); string(got) != "\x18torn" {
		t.Errorf("read %q, %v after a crash", got, err)
	}
}
