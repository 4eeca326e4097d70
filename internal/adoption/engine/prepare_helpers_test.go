package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	emptyState = `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"5d1f0c1e-0000-4000-8000-000000000001","outputs":{},"resources":[]}`
	useRandom  = "terraform {\n  required_providers {\n    random = { source = \"hashicorp/random\" }\n  }\n}\n"
)

// module is an initialised root module with a local state.
type module struct {
	*testenv.Project
	t     *testing.T
	plans int // run by the last prepare
}

func newModule(t *testing.T, tool string, files map[string]string, env ...string) *module {
	t.Helper()
	if files["terraform.tfstate"] == "" {
		files["terraform.tfstate"] = emptyState
	}
	m := &module{Project: testenv.NewProject(t, tool, files), t: t}
	m.Env = append(m.Env, env...)
	testenv.Setenv(t, m.Env)
	m.Init()
	return m
}

// ranInParallel runs a top-level test in a process of its own, in which it is false. The engine
// takes Terraform's environment from the process, so tests that share one cannot overlap.
func ranInParallel(t *testing.T) bool {
	t.Helper()
	const child = "ADOPT_TEST_CHILD"
	if os.Getenv(child) != "" || testing.CoverMode() != "" {
		return false
	}
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=10m", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	} else if strings.Contains(string(out), "--- SKIP") {
		t.Skipf("%s", out)
	}
	return true
}

func eachTool(t *testing.T, test func(t *testing.T, tool string)) {
	for _, tool := range []string{"terraform", "terraform-1.5.7", "tofu"} {
		t.Run(tool, func(t *testing.T) { test(t, tool) })
	}
}

func request(address, id string, set ...string) engine.Request {
	return engine.Request{Address: address, ID: id, Set: set}
}

// prepare also checks that the proposal is what was planned last.
func (m *module) prepare(opts engine.Options, requests ...engine.Request) *engine.Proposal {
	m.t.Helper()
	state, err := statefile.Parse([]byte(m.Read("terraform.tfstate")))
	m.must(err)
	runner := tfrun.New(tfrun.Root{Dir: m.Dir, Binary: m.Tool, Home: testenv.Getenv(m.Env, "TFSURGEON_HOME")})
	defer runner.Close()
	opts.Requests = requests
	proposal, err := engine.Prepare(m.t.Context(), runner, state, opts)
	m.must(err)
	if m.plans = runner.Plans(); proposal.State != nil {
		in := tfrun.Input{State: proposal.State, Files: map[string][]byte{}}
		for _, file := range proposal.Files {
			in.Files[file.Path] = file.Content
		}
		if _, err := runner.Plan(m.t.Context(), in); err != nil || runner.Plans() != m.plans {
			m.t.Errorf("the proposal itself was never planned (%v)", err)
		}
	}
	return proposal
}

// adopt stores a proposal in which every request succeeded, and wants a clean plan of it.
func (m *module) adopt(opts engine.Options, requests ...engine.Request) *engine.Proposal {
	m.t.Helper()
	proposal := m.prepare(opts, requests...)
	for _, o := range proposal.Objects {
		if o.Err != nil {
			m.t.Fatalf("%s: %v\n%+v", o.Address, o.Err, o)
		}
	}
	m.store(proposal)
	m.MustRun("plan", "-detailed-exitcode", "-no-color")
	return proposal
}

func (m *module) store(proposal *engine.Proposal) {
	m.t.Helper()
	m.Write("terraform.tfstate", string(proposal.State))
	for _, file := range proposal.Files {
		m.must(os.WriteFile(filepath.Join(m.Dir, file.Path), file.Content, file.Mode))
	}
}

// refuse wants a request to fail with nothing proposed. A nil cause stands for any.
func (m *module) refuse(opts engine.Options, r engine.Request, cause error, says string) engine.Object {
	m.t.Helper()
	proposal := m.prepare(opts, r)
	o := proposal.Objects[0]
	advice := hint.Text(hint.Offering{hint.Provider, hint.AllowUnverified}, o.Err)
	hasCause := cause == nil || errors.Is(o.Err, cause)
	if o.Err == nil || !hasCause || !strings.Contains(o.Err.Error()+advice, says) {
		m.t.Errorf("%s: got error %v, want %v saying %q", r.Address, o.Err, cause, says)
	}
	if proposal.State != nil || len(proposal.Files) > 0 {
		m.t.Errorf("%s: a refusal proposed a state or files", r.Address)
	}
	return o
}

func (m *module) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// shown is all that a report could put on a screen.
func shown(o engine.Object) string {
	text, _ := json.Marshal(o)
	return fmt.Sprint(string(text), o.Err)
}

// contains ignores differences in white space.
func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%s", word, text)
		}
	}
}
