package httpstate_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// gitLab follows GitLab's lib/api/terraform/state.rb: versions are filed by serial, and of a lock only the ID is kept.
type gitLab struct {
	sync.Mutex
	versions map[string]map[uint64][]byte
	locks    map[string]string
}

func (g *gitLab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	defer g.Unlock()
	name, isLock := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/api/v4/projects/1/terraform/state/"), "/lock")
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodGet && g.versions[name] == nil {
		g.versions[name] = map[uint64][]byte{}
	}
	versions := g.versions[name]
	switch {
	case isLock && r.Method == http.MethodDelete:
		delete(g.locks, name)
	case isLock:
		info := backend.ParseLockInfo(body)
		if g.locks[name] == "" {
			g.locks[name] = info.ID
		} else {
			w.WriteHeader(http.StatusConflict)
		}
		_ = json.NewEncoder(w).Encode(backend.LockInfo{ID: g.locks[name], Who: "ci", Created: time.Now(), Operation: info.Operation, Info: info.Info})
	case r.Method == http.MethodPost:
		var state struct{ Serial uint64 }
		if json.Unmarshal(body, &state) != nil || versions[state.Serial] != nil {
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		}
		versions[state.Serial] = body
	case versions == nil:
		w.WriteHeader(http.StatusNotFound)
	case len(versions) == 0:
		w.WriteHeader(http.StatusNoContent)
	default:
		_, _ = w.Write(versions[slices.Max(slices.Collect(maps.Keys(versions)))])
	}
}

func TestGitLab(t *testing.T) {
	t.Parallel()
	state := func(lineage string, serial int) string {
		return fmt.Sprintf(`{"version":4,"terraform_version":"1.5.7","serial":%d,"lineage":%q,"outputs":{"o":{"value":%[2]q,"type":"string"}},"resources":[]}`, serial, lineage)
	}
	g := &gitLab{versions: map[string]map[uint64][]byte{"app": {9: []byte(state("theirs", 9))}}, locks: map[string]string{}}
	server := httptest.NewServer(g)
	t.Cleanup(server.Close)
	url := func(name string) string {
		address := server.URL + "/api/v4/projects/1/terraform/state/" + name
		return fmt.Sprintf("%s?lock_address=%[1]s/lock&unlock_address=%[1]s/lock&lock_method=POST&unlock_method=DELETE", address)
	}
	p := testenv.NewProject(t, "terraform", map[string]string{"terraform.tfstate": state("ours", 3)})
	run := func(code int, says string, args ...string) string {
		t.Helper()
		got := p.Surgeon(args...)
		if got.Code != code || !strings.Contains(got.Stdout+got.Stderr, says) {
			t.Fatalf("%q: want exit %d and %q; got %s", args, code, says, got)
		}
		return got.Stdout
	}

	migrate := []string{"migrate", "terraform.tfstate", url("app"), "--overwrite", "--yes", "--verify=off"}
	run(1, "tfsurgeon bump --to 10", append(migrate, "--dry-run")...)
	run(1, "tfsurgeon bump --to 10", migrate...)
	if len(g.versions["app"]) != 1 {
		t.Errorf("a hidden version was stored: %s", g.versions["app"][3])
	}
	run(0, "", "bump", "--to", "10", "--yes")
	run(0, "", migrate...)
	run(0, `"ours"`, "pull", "--state", url("app"))

	run(0, "check the URL's spelling", "lock", "--state", url("typo"))
	run(1, "no state", "bump", "--yes", "--state", url("typo"))
	if g.versions["typo"] != nil {
		t.Error("a mistyped name was created")
	}

	g.locks["app"] = "theirs"
	if shown := run(3, "theirs", "lock", "--state", url("app")); strings.Contains(shown, "Operation") {
		t.Errorf("our own operation is shown as the holder's:\n%s", shown)
	}
	run(0, "tfsurgeon rescue", "unlock", "theirs", "--yes", "--state", url("app"))
}
