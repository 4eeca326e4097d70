package tfrun

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

type files = map[string]string

// project is a root module whose environment is also this process's.
type project struct {
	*testenv.Project
	t     *testing.T
	inits int
}

func newProject(t *testing.T, tool string, content files) *project {
	p := &project{Project: testenv.NewProject(t, tool, content), t: t}
	testenv.Setenv(t, p.Env)
	return p
}

func eachTool(t *testing.T, test func(t *testing.T, tool string), more ...string) {
	for _, tool := range append([]string{"terraform", "tofu"}, more...) {
		t.Run(tool, func(t *testing.T) { test(t, tool) })
	}
}

func (p *project) setenv(name, value string) {
	p.Env = append(p.Env, name+"="+value)
	p.t.Setenv(name, value)
}

// apply initialises and applies, and returns the state.
func (p *project) apply(args ...string) []byte {
	p.Init()
	p.MustRun(append([]string{"apply", "-auto-approve"}, args...)...)
	return []byte(p.MustRun("state", "pull").Stdout)
}

func (p *project) runner(root Root) *Runner {
	if root.Dir == "" {
		root.Dir = p.Dir
	}
	if root.Binary == "" {
		root.Binary = p.Tool
	}
	progress := root.Progress
	root.Progress = func(e Event) {
		if e.Phase == PhaseInit {
			p.inits++
		}
		if progress != nil {
			progress(e)
		}
	}
	r := New(root)
	p.t.Cleanup(func() { must(p.t, r.Close()) })
	return r
}

// freeze fails the test if anything under dir differs when it ends.
func freeze(t *testing.T, dir string) {
	snapshot := func() files {
		seen := files{}
		must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := d.Info()
			if err == nil {
				seen[path] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
			}
			return err
		}))
		return seen
	}
	before := snapshot()
	t.Cleanup(func() { equal(t, before, snapshot()) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func as[E error](t *testing.T, err error) E {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got %v, want a %T", err, typed)
	}
	return typed
}

// wantPlan plans, and checks each change's address and kind.
func wantPlan(t *testing.T, r *Runner, in Input, want map[string]tfplan.Kind) *tfplan.Plan {
	t.Helper()
	plan, err := r.Plan(t.Context(), in)
	must(t, err)
	var got map[string]tfplan.Kind
	if len(plan.Changes) > 0 {
		got = map[string]tfplan.Kind{}
	}
	for _, c := range plan.Changes {
		got[c.Address] = c.Kind
	}
	equal(t, want, got)
	equal(t, len(want) > 0, plan.HasChanges)
	return plan
}

func changeOf(t *testing.T, plan *tfplan.Plan, address string) tfplan.Change {
	t.Helper()
	for _, c := range plan.Changes {
		if c.Address == address {
			return c
		}
	}
	t.Fatalf("no change for %s", address)
	return tfplan.Change{}
}

func overlay(name, content string) map[string][]byte { return map[string][]byte{name: []byte(content)} }

// faultyTool is the real tool, except that its plan runs script.
func (p *project) faultyTool(script string) string {
	path := filepath.Join(p.t.TempDir(), "terraform")
	must(p.t, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\n[ \"$1\" = plan ] || exec '%s' \"$@\"\n%s\n", p.Tool, script), 0o700))
	return path
}

func writeZip(t *testing.T, path, dir string) {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	must(t, errors.Join(w.AddFS(os.DirFS(dir)), w.Close()))
	must(t, os.WriteFile(path, buf.Bytes(), 0o600))
}
