package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
)

const httpPassword = "correct-horse-battery"

func TestHTTPBackendWithTerraform(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			server := testenv.StartHTTPState(t)
			server.RequireAuth("ci", httpPassword)
			backendtest.Interop(t, backendtest.Remote{
				Tool: tool, Block: server.Block("/app"), URL: server.StateURL("/app"), NoWorkspaces: true,
				Env: []string{"TF_HTTP_USERNAME=ci", "TF_HTTP_PASSWORD=" + httpPassword}, Secrets: []string{httpPassword},
			})
		})
	}
}

// httpSite is a state on a server, and a user with one journal.
type httpSite struct {
	*testenv.HTTPState
	t   *testing.T
	env []string
	url string
}

func newHTTPSite(t *testing.T) *httpSite {
	t.Parallel()
	server := testenv.StartHTTPState(t)
	server.SetState("/s", backendtest.State(1, 0))
	return &httpSite{server, t, testenv.Env(t), server.StateURL("/s")}
}

func (s *httpSite) command(args ...string) *exec.Cmd {
	cmd := surgeonCommand(s.t, args...)
	cmd.Env = s.env
	return cmd
}

func (s *httpSite) run(args ...string) testenv.Result {
	s.t.Helper()
	return testenv.Capture(s.t, s.command(append(args, "--state", s.url)...))
}

// holds requires a serial, and no lock.
func (s *httpSite) holds(serial int) {
	s.t.Helper()
	if got := s.State("/s"); !bytes.Equal(got, backendtest.State(serial, 0)) || s.LockInfo("/s") != nil {
		s.t.Fatalf("want serial %d and no lock; stored %s, lock %s", serial, got, s.LockInfo("/s"))
	}
}

// signalAt runs a bump, and signals it when fault takes a request.
func (s *httpSite) signalAt(fault testenv.HTTPFault, signal os.Signal) {
	s.t.Helper()
	cmd, process := s.command("bump", "--yes", "--state", s.url), make(chan *os.Process, 1)
	fault.Before = func() { _ = (<-process).Signal(signal) }
	s.Inject(fault)
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	process <- cmd.Process
	_ = cmd.Wait()
}

func TestRemoteWriteNeedsFewRequests(t *testing.T) {
	s := newHTTPSite(t)
	expect(t, s.run("bump", "--yes"), 0, "Written")
	if got := strings.Join(s.Requests(), " "); got != "LOCK GET GET POST GET UNLOCK" {
		t.Errorf("requests: %s", got)
	}
	s.holds(2)
}

func TestRemoteLockIsReleasedOnEveryError(t *testing.T) {
	s := newHTTPSite(t)
	expect(t, s.run("rm", "a.b", "--yes"), 1)
	s.holds(1)
	for _, fault := range []testenv.HTTPFault{{Method: "GET"}, {Method: "GET", Skip: 1}, {Method: "POST"}} {
		for _, fault.Status = range []int{403, 500} {
			fault.Times = -1
			s.Inject(fault)
			expect(t, s.run("bump", "--yes"), 1)
			s.Heal()
			s.holds(1)
		}
	}
	s.Inject(testenv.HTTPFault{Method: "GET", Skip: 1, Before: func() { s.SetState("/s", backendtest.State(7, 0)) }})
	expect(t, s.run("bump", "--yes"), 3, "Nothing was written")
	s.holds(7)
}

func TestRemoteLockIsReleasedOnInterrupt(t *testing.T) {
	s := newHTTPSite(t)
	s.signalAt(testenv.HTTPFault{Method: "GET", Hang: true}, os.Interrupt)
	s.holds(1)
	s.signalAt(testenv.HTTPFault{Method: "POST"}, os.Interrupt) // A write that has begun is finished.
	s.holds(2)
}

func TestRemoteWriteWhoseAnswerWasLost(t *testing.T) {
	s := newHTTPSite(t)
	s.url += "&retry_max=0"
	s.Inject(testenv.HTTPFault{Method: "POST", Act: true, Cut: true})
	expect(t, s.run("bump", "--yes"), 0, "Written")
	s.holds(2)
	s.Inject(testenv.HTTPFault{Method: "POST", Cut: true})
	expect(t, s.run("bump", "--yes"), 1, "Nothing was written")
	s.holds(2)

	s.Inject(testenv.HTTPFault{Method: "POST", Act: true, Cut: true, Before: func() { s.Inject(testenv.HTTPFault{Method: "GET", Status: 503, Times: -1}) }})
	expect(t, s.run("bump", "--yes"), 1, "what is stored now is unknown")
	s.Heal()
	expect(t, s.run("repair", "--yes"), 0, "is now committed")
	s.holds(3)
}

func shownLock(t *testing.T, result testenv.Result) (id, liveness string) {
	t.Helper()
	var shown struct {
		Locks []struct{ ID, Liveness string }
	}
	if err := json.Unmarshal([]byte(result.Stdout), &shown); err != nil || len(shown.Locks) != 1 {
		t.Fatalf("%v: %s", err, result)
	}
	return shown.Locks[0].ID, shown.Locks[0].Liveness
}

func TestKilledHolderIsProvablyDead(t *testing.T) {
	s := newHTTPSite(t)
	s.signalAt(testenv.HTTPFault{Method: "POST", Act: true, Hang: true}, os.Kill)
	id, liveness := shownLock(t, s.run("lock", "--json"))
	if runtime.GOOS == "linux" && liveness != "dead" {
		t.Errorf("the holder is %s", liveness)
	}
	expect(t, s.run("lock"), 3, id, "tfsurgeon bump", "Age:")
	expect(t, s.run("unlock", id), 1, "pass --yes")
	expect(t, s.run("unlock", id, "--dry-run"), 0, "Nothing was released")
	expect(t, s.run("unlock", "other", "--yes"), 1, id)
	expect(t, s.run("unlock", id, "--yes"), 0, "Released")
	expect(t, s.run("repair", "--yes"), 0, "is now committed")
	s.holds(2)
}

func TestUnreadableRemoteLock(t *testing.T) {
	s := newHTTPSite(t)
	s.SetLockInfo("/s", []byte("{"))
	expect(t, s.run("bump", "--yes"), 3, "unknown holder")
	expect(t, s.run("lock"), 3, "unreadable", "unknown")
	id, _ := shownLock(t, s.run("lock", "--json"))
	expect(t, s.run("unlock", id, "--yes"), 0)
	expect(t, s.run("lock"), 0, "is not locked")
	s.holds(1)
}

func TestBareURLOverwritesOnlyWithItsLockingStated(t *testing.T) {
	s := newHTTPSite(t)
	s.url = s.URL + "/s"
	expect(t, s.run("pull"), 0, `"serial":1`)
	expect(t, s.run("bump", "--yes"), 1, "lock=false", "Nothing was written")
	expect(t, s.run("lock"), 1, "lock_address")
	s.holds(1)
	s.url += "?lock=false"
	expect(t, s.run("bump", "--yes"), 0, "nothing keeps Terraform out")
	expect(t, s.run("bump", "--yes", "--json"), 0, `"caveats"`)
	s.holds(3)

	s.url = s.URL + "/typo"
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, backendtest.State(1, 0), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, s.run("push", file, "--yes"), 1, "no state is stored")
	expect(t, s.run("push", file, "--yes", "--create"), 0, "Written")
}

func TestCredentialsInAURLAreNotKept(t *testing.T) {
	s := newHTTPSite(t)
	s.RequireAuth("ci", httpPassword)
	s.url = strings.Replace(s.url, "://", "://ci:"+httpPassword+"@", 1)
	lockInfo := make(chan []byte, 1)
	s.Inject(testenv.HTTPFault{Method: "POST", Before: func() { lockInfo <- s.LockInfo("/s") }})
	bump := s.run("bump", "--yes", "--json")
	var written struct{ Transaction string }
	if err := json.Unmarshal([]byte(bump.Stdout), &written); err != nil || bump.Code != 0 {
		t.Fatal(err, bump)
	}
	expect(t, testenv.Capture(t, s.command("undo", written.Transaction, "--yes")), 1, "access was denied")
	undo := s.run("undo", written.Transaction, "--yes")
	expect(t, undo, 0)

	s.RequireAuth("ci", "rotated")
	seen := []string{bump.String(), undo.String(), string(<-lockInfo), s.run("pull").String(), s.run("history", "--json").String()}
	err := filepath.WalkDir(testenv.Getenv(s.env, "TFSURGEON_HOME"), func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			seen = append(seen, fileText(t, path))
		}
		return err
	})
	if i := slices.IndexFunc(seen, func(text string) bool { return strings.Contains(text, httpPassword) }); i >= 0 || err != nil {
		t.Errorf("%v: the password is in %s", err, seen[max(i, 0)])
	}
}

func TestLocalLockAndItsLeftover(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path, infoPath := filepath.Join(dir, "s.tfstate"), filepath.Join(dir, ".s.tfstate.lock.info")
	if err := os.WriteFile(path, backendtest.State(1, 0), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) testenv.Result { return surgeon(t, append(args, "--state", path)...) }
	session := backendtest.Lock(t, local.New(path))
	info := fileText(t, infoPath)
	id, _ := shownLock(t, run("lock", "--json"))
	expect(t, run("lock"), 3, "alive")
	expect(t, run("unlock", id, "--yes"), 3, "--force")
	expect(t, run("unlock", id, "--yes", "--force"), 1, "stop that process")

	for _, leftover := range []string{info, ""} {
		if err := errors.Join(session.Unlock(t.Context()), os.WriteFile(infoPath, []byte(leftover), 0o600)); err != nil {
			t.Fatal(err)
		}
		expect(t, run("lock"), 0, "is not locked", "dead", "leftover")
		id, _ = shownLock(t, run("lock", "--json"))
		expect(t, run("unlock", id, "--yes"), 0)
		if _, err := os.Stat(infoPath); err == nil {
			t.Error("the info file is still there")
		}
	}
	expect(t, run("diff", "version:1"), 1, "no versions of its own")
}

func TestAStoresOwnVersions(t *testing.T) {
	t.Parallel()
	server := testenv.StartGCS(t)
	bucket := server.NewBucket(t, true)
	url, env := "gs://"+bucket+"/app?storage_custom_endpoint="+server.Endpoint(), append(testenv.Env(t), server.Env()...)
	run := func(stdin string, args ...string) testenv.Result {
		cmd := surgeonCommand(t, append(args, "--state", url)...)
		cmd.Env, cmd.Stdin = env, strings.NewReader(stdin)
		return testenv.Capture(t, cmd)
	}
	const state = `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"a_b","name":"c",` +
		`"provider":"provider[\"registry.terraform.io/hashicorp/a\"]","instances":[{"schema_version":0,"attributes":{"id":"1"}}]}]}`
	expect(t, run(state, "push", "-", "--create", "--yes"), 0)
	expect(t, run("", "rm", "a_b.c", "--yes"), 0)

	var history struct {
		Versions []struct {
			ID      string
			Current bool
		}
	}
	listed := run("", "history", "--json")
	if err := json.Unmarshal([]byte(listed.Stdout), &history); err != nil || len(history.Versions) != 2 || !history.Versions[0].Current {
		t.Fatalf("%v: %s", err, listed)
	}
	first := "version:" + history.Versions[1].ID
	expect(t, run("", "history"), 0, "tfsurgeon rm", first)
	expect(t, run("", "history", "--versions=1"), 0, "--versions 2")
	expect(t, run("", "diff", first), 2, "a_b.c")
	expect(t, run("", "diff", "version:"), 1, "needs its ID")
	expect(t, run("", "history", "restore", "404", "--yes"), 1, "cannot read version", "Nothing was written")
	expect(t, run("", "history", "restore", first, "--yes"), 0, "serial 2 -> 3")
	if got := run("", "pull").Stdout; got != strings.Replace(state, `"serial":1`, `"serial":3`, 1) {
		t.Errorf("restored %s", got)
	}
	emptied := "version:" + history.Versions[0].ID
	expect(t, run("", "history", "restore", emptied, "--yes"), 2, "a_b.c: the object with ID 1 is forgotten", "--discard a_b.c")
	expect(t, run("", "history", "restore", emptied, "--discard", "a_b.c", "--dry-run"), 0, "- a_b.c")
	expect(t, run("", "undo", "--yes"), 0)
	expect(t, run("", "diff", first), 2, "a_b.c")

	// On a machine with no journal, a version is the only backup of a state that was cut off.
	upload := strings.Replace(server.Endpoint(), "/storage/", "/upload/storage/", 1) + "b/" + bucket + "/o?uploadType=media&name=app/default.tfstate"
	response, err := http.Post(upload, "application/json", strings.NewReader(state[:60]))
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		t.Fatal(response, err)
	}
	env = append(env, "TFSURGEON_HOME="+t.TempDir())
	expect(t, run("", "doctor"), 2, "version:")
}
