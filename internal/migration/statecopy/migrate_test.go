package statecopy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

func emptyState(lineage string, serial int) string {
	return fmt.Sprintf(`{"version":4,"serial":%d,"lineage":%q,"outputs":{},"resources":[]}`, serial, lineage)
}

func state(lineage string, serial int) string {
	return strings.Replace(emptyState(lineage, serial), "{}", `{"o":{"value":1.50,"type":"number"}},"unknown":1`, 1)
}

type site struct {
	*testing.T
	opts Options
}

func newSite(t *testing.T, files map[string]string) *site {
	s := &site{t, Options{Locate: locate.Options{Dir: t.TempDir()}, Txn: txn.Options{Journal: journal.Open(t.TempDir())}}}
	for name, content := range files {
		s.write(name, content)
	}
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.opts.Locate.Dir, name) }

func (s *site) write(name, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o700), os.WriteFile(s.path(name), []byte(content), 0o600)); err != nil {
		s.Fatal(err)
	}
}

func (s *site) holds(name, want string) {
	s.Helper()
	if got, _ := os.ReadFile(s.path(name)); string(got) != want {
		s.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// migrate calls between, unless nil, after the check.
func (s *site) migrate(ctx context.Context, r Request, between func()) error {
	m, err := Resolve(ctx, s.opts, r)
	if err == nil {
		err = m.Check(ctx)
	}
	if err != nil {
		return err
	}
	if between != nil {
		between()
	}
	return m.Run(ctx)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %q", err, text)
	}
}

var oneFile = Request{Source: "a", Destination: "b"}

func TestWhatCountsAsFree(t *testing.T) {
	t.Parallel()
	source := state("ours", 5)
	for found, refusal := range map[string]string{
		"":                            "",
		source:                        "",
		emptyState("placeholder", 1):  "",
		"\x18" + source[1:30]:         "",
		emptyState("ours", 6):         "NEWER",
		state("ours", 4):              "older",
		source + "\n":                 "fork",
		state("theirs", 5):            "unrelated",
		"\x18" + state("them", 5)[1:]: "cannot be read",
		"notes":                       "cannot be read",
	} {
		s := newSite(t, map[string]string{"a": source, "b": found})
		wantError(t, s.migrate(t.Context(), oneFile, nil), refusal)
		if refusal != "" {
			s.holds("b", found)
			s.opts.Overwrite = true
			wantError(t, s.migrate(t.Context(), oneFile, nil), "")
		}
		s.holds("a", source)
		s.holds("b", source)
	}
}

func TestEveryWorkspaceIsCheckedFirst(t *testing.T) {
	t.Parallel()
	const last = "/terraform.tfstate.d/z/terraform.tfstate"
	s := newSite(t, map[string]string{"a/terraform.tfstate": state("d", 1), "a" + last: "{", "b" + last: state("other", 1), "a/terraform.tfstate.d/unused/.keep": ""})
	all := Request{Source: "a", Destination: "b", AllWorkspaces: true}
	wantError(t, s.migrate(t.Context(), all, nil), "doctor")
	s.write("a"+last, state("z", 1))
	wantError(t, s.migrate(t.Context(), Request{Source: "a", Destination: "b/terraform.tfstate", AllWorkspaces: true}, nil), "2 workspaces (default, z)")
	wantError(t, s.migrate(t.Context(), all, nil), "occupied")
	s.opts.Overwrite = true
	for _, side := range []string{"a", "b"} {
		held, err := local.New(s.path(side+last)).Lock(t.Context(), backend.NewLockInfo("apply"))
		wantError(t, err, "")
		if err := s.migrate(t.Context(), all, nil); !errors.As(err, new(*backend.LockedError)) {
			t.Errorf("with %s locked: %v", side, err)
		}
		wantError(t, held.Unlock(t.Context()), "")
	}
	s.holds("b/terraform.tfstate", "")
	wantError(t, s.migrate(t.Context(), all, nil), "")
	s.holds("b/terraform.tfstate", state("d", 1))
	s.holds("b"+last, state("z", 1))
}

func TestAWriteAfterTheCheckStopsTheCopy(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"a": "", "b": state("late", 9)} {
		s := newSite(t, map[string]string{"a": state("ours", 1)})
		s.opts.Overwrite = true
		if err := s.migrate(t.Context(), oneFile, func() { s.write(name, state("late", 9)) }); !errors.Is(err, backend.ErrChanged) {
			t.Errorf("after a write to %s: %v", name, err)
		}
		s.holds("b", want)
	}
}

func TestAnApplyToAWorkspaceThatWasCopiedIsNoticed(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"a/terraform.tfstate": state("d", 1), "a/terraform.tfstate.d/z/terraform.tfstate": state("z", 1)})
	writes := 0
	ctx := fault.With(t.Context(), func(step string) error {
		if step == "txn.write" {
			if writes++; writes == 2 {
				s.write("a/terraform.tfstate", state("d", 2))
			}
		}
		return nil
	})
	wantError(t, s.migrate(ctx, Request{Source: "a", Destination: "local:b", AllWorkspaces: true}, nil), "its copy is out of date")
}

func TestABlockThatWasChangedTooEarlyIsNoMigration(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"main.tf": "terraform {\n  backend \"local\" { path = \"new\" }\n}\n"})
	r := Request{Source: ".", Destination: "new"}
	wantError(t, s.migrate(t.Context(), r, nil), "Name the old backend")
	s.write("new", state("ours", 1))
	wantError(t, s.migrate(t.Context(), r, nil), "")
	s.write("main.tf", "terraform {\n  backend \"http\" {}\n}\n")
	wantError(t, s.migrate(t.Context(), r, nil), "put the old one back")
}

// A crash is a copy of the disk, taken at one step.
func TestResumesAfterACrashAtEveryStep(t *testing.T) {
	t.Parallel()
	source := state("a long lineage", 5)
	for _, occupant := range []string{"", state("theirs", 1)} {
		s := newSite(t, map[string]string{"a": source, "b": occupant})
		home := t.TempDir()
		s.opts.Overwrite, s.opts.Txn.Journal = occupant != "", journal.Open(home)
		type crash struct{ step, stored, home string }
		var crashes []crash
		wantError(t, s.migrate(fault.With(t.Context(), func(step string) error {
			stored, err := os.ReadFile(s.path("b"))
			crashes = append(crashes, crash{step, string(stored), t.TempDir()})
			return errors.Join(err, os.CopyFS(crashes[len(crashes)-1].home, os.DirFS(home)))
		}), oneFile, nil), "")
		if len(crashes) < 8 {
			t.Fatalf("only %d steps", len(crashes))
		}
		for _, c := range crashes {
			for _, home := range []string{c.home, t.TempDir()} {
				s.write("b", c.stored)
				s.opts.Txn.Journal = journal.Open(home)
				if err := s.migrate(t.Context(), oneFile, nil); err != nil {
					t.Fatalf("after a crash at %s: %v", c.step, err)
				}
				s.holds("b", source)
				if pending, err := s.opts.Txn.Journal.Pending(); len(pending) > 0 || err != nil {
					t.Errorf("after a crash at %s, %d are pending: %v", c.step, len(pending), err)
				}
			}
		}
	}
}

func TestBackendBlockHoldsNoCredentials(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"s3://b/${k}?region=r&secret_key=hunter2&access_key=hunter2&use_lockfile=true&allowed_account_ids=1,2&endpoints.s3=http://127.0.0.1:1": `backend "s3" { allowed_account_ids = ["1", "2"] bucket = "b" endpoints = { s3 = "http://127.0.0.1:1" } key = "$${k}" region = "r" use_lockfile = true }`,
		"pg://me:hunter2@127.0.0.1:1/db?sslmode=disable":         `backend "pg" { conn_str = "postgres://me@127.0.0.1:1/db?sslmode=disable" }`,
		"pg://me@127.0.0.1:1/db?password=hunter2":                `backend "pg" { conn_str = "postgres://me@127.0.0.1:1/db" }`,
		"consul://me:hunter2@127.0.0.1:1/p?access_token=hunter2": `backend "consul" { address = "127.0.0.1:1" path = "p" }`,
		"http://me:hunter2@127.0.0.1:1/state":                    `backend "http" { address = "http://127.0.0.1:1/state" username = "me" }`,
	} {
		target, err := locate.Resolve(locate.Options{State: url})
		wantError(t, err, "")
		b := backendOf(end{Target: target}, t.TempDir())
		if got := strings.Join(strings.Fields(b.String()), " "); got != "terraform { "+want+" }" || len(b.Omitted) == 0 {
			t.Errorf("got  %s, without %v\nwant %s", got, b.Omitted, want)
		}
	}
}

func TestReadList(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	for text, want := range map[string]string{
		"./a,~/b":               "./a>/home/ann/b",
		"./a,$HOME/b":           "list:1: a variable is not expanded",
		"./a,s3://b/${ENV}/k":   "list:1: a variable is not expanded",
		"./a,pg://me:a$BC@h/db": "./a>pg://me:a$BC@h/db",
		"from,to\n./a,#N/A":     "list:2: #N/A is no location",
		"from,to\n./a,TBD":      "list:2: TBD is no location",
		"\ufeffsource,destination\r\na,b\r\n,\r\n":                      "a>b",
		"\xff\xfea\x00/\x00\t\x00b\x00":                                 "a/>b",
		"From local to S3\n# note\nold.tfstate  new.tfstate\n":          "old.tfstate>new.tfstate",
		"To;From;Source workspace;To workspace\nb;a;x;y":                "ax>by",
		"| from | to |\n|---|---|\n| my dir | s3://b/k?ids=1,2 |":       "my dir>s3://b/k?ids=1,2",
		"./a s3://b/k?ids=1,2\n./my dir -> c\nd,\"s3://b/k?ids=1,2\"\n": "./a>s3://b/k?ids=1,2./my dir>cd>s3://b/k?ids=1,2",
		"./a,pg://me:hunter2@h/db?ids=1,2":                              "list:1: a row is",
		"from,to\na,\n":                                                 "list:2: a row needs",
		"from,to\na,b,c\n":                                              "list:2: the header has 2",
		"prod,rescued\n./a,b":                                           "prod>rescued./a>b",
		"States, Q3\nfrom,to\na,b":                                      "a>b",
		"from,to\n":                                                     "list holds no migrations",
		"PK\x03\x04\x00":                                                "list is a workbook",
	} {
		requests, err := ReadList("list", []byte(text))
		var got strings.Builder
		for _, r := range requests {
			got.WriteString(r.Source + r.Workspace + ">" + r.Destination + r.ToWorkspace)
		}
		if err == nil && got.String() != want || err != nil && (!strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%q: got %q and %v, want %q", text, &got, err, want)
		}
	}
}

func TestCiphertextIsNotReplacedInTheClear(t *testing.T) {
	const sealed = `{"serial":1,"lineage":"a","meta":{},"encrypted_data":"AAAA","encryption_version":"v0"}`
	s := newSite(t, map[string]string{"plain.tfstate": state("a", 2), "sealed.tfstate": sealed})
	s.opts.Overwrite = true
	wantError(t, s.migrate(t.Context(), Request{Source: "plain.tfstate", Destination: "sealed.tfstate"}, nil), "in the clear")
	s.holds("sealed.tfstate", sealed)
}

func TestTheBlockIsWrittenOnlyIfEveryWorkspaceFindsItsOwnState(t *testing.T) {
	t.Parallel()
	const x, y = "terraform.tfstate.d/x/terraform.tfstate", "terraform.tfstate.d/y/terraform.tfstate"
	s := newSite(t, map[string]string{"a/main.tf": "", "a/" + x: state("x", 1), "a/" + y: state("y", 1), "b/terraform.tfstate": state("theirs", 1)})
	s.opts.Policy, s.opts.WriteConfig = verify.Off, true
	one := Request{Source: "a", Destination: "local:b", Workspace: "x"}
	for _, r := range []Request{one, {Source: "a", Destination: "local:b", AllWorkspaces: true}} {
		wantError(t, s.migrate(t.Context(), r, nil), "workspace default has no state, and would take over")
	}
	s.write("b/terraform.tfstate", emptyState("placeholder", 1))
	s.write("b/"+y, state("y", 0))
	wantError(t, s.migrate(t.Context(), one, nil), "does not copy their states (y)")
	s.write("b/"+y, state("y", 1))
	wantError(t, s.migrate(t.Context(), one, nil), "")
}

func TestAWorkspaceThatIsMadeMeanwhileIsNoticed(t *testing.T) {
	t.Parallel()
	const late = "/terraform.tfstate.d/late/terraform.tfstate"
	s := newSite(t, map[string]string{"a/terraform.tfstate": state("d", 1)})
	all := Request{Source: "a", Destination: "local:b", AllWorkspaces: true}
	if err := s.migrate(t.Context(), all, func() { s.write("a"+late, state("l", 1)) }); !errors.Is(err, backend.ErrChanged) {
		t.Errorf("got %v", err)
	}
	wantError(t, s.migrate(t.Context(), all, nil), "")
	s.holds("b"+late, state("l", 1))
}

func TestOneStateUnderTwoNamesIsNotJustLocked(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"a": state("ours", 1)})
	wantError(t, os.Link(s.path("a"), s.path("b")), "")
	wantError(t, s.migrate(t.Context(), oneFile, nil), "one place under two names")

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, state("ours", 1)) }))
	defer server.Close()
	m, err := Resolve(t.Context(), s.opts, Request{Source: server.URL + "/a", Destination: server.URL + "/alias"})
	wantError(t, err, "")
	if wantError(t, m.Check(t.Context()), ""); !strings.Contains(fmt.Sprint(m.Warnings), "another name for the source") {
		t.Errorf("got %q", m.Warnings)
	}
}
