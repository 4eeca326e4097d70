package differential

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
)

var (
	modules   = flag.Int("modules", 2, "how many root modules to make")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

const (
	editsPerModule = 10
	throughProxy   = "TFSURGEON_PROXY=always"
)

// tally counts the verdicts on right and on wrong edits.
type tally struct {
	sync.Mutex
	right, wrong map[verify.Level]int
	// harmless counts the wrong edits that Terraform's own plans do not show to be so.
	harmless int
	// untried counts the right edits of a value that the plan overwrites unseen. They must not be Verified.
	untried int
}

func TestVerdictsAgreeWithTerraformAndWithEachOther(t *testing.T) {
	testenv.Tool(t, "terraform")
	testenv.Setenv(t, append(testenv.Env(t), throughProxy)) // The stage runs in this process.
	counts := &tally{right: map[verify.Level]int{}, wrong: map[verify.Level]int{}}
	// Subtests that are started from goroutines run at once, which t.Parallel forbids after Setenv.
	var running sync.WaitGroup
	slots := make(chan struct{}, 2)
	for seed := *firstSeed; seed < *firstSeed+uint64(*modules); seed++ {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { tryModule(t, seed, counts) })
		})
	}
	running.Wait()

	t.Logf("right edits: %v, and %d that no plan tries; wrong edits: %v, of which no plan shows %d", counts.right, counts.untried, counts.wrong, counts.harmless)
	refused := counts.right[verify.Failed] + counts.right[verify.NotVerified]
	if right := *modules*editsPerModule/2 - counts.untried; refused*50 > right {
		t.Errorf("%d of %d right edits were refused, which is more than 2%%", refused, right)
	}
}

// module is a root module that has been applied in every workspace.
type module struct {
	*testenv.Project
	t         *testing.T
	workspace string // the one that is edited
}

func tryModule(t *testing.T, seed uint64, counts *tally) {
	random := rand.New(rand.NewPCG(seed, 0))
	applied := randomConfig(random)
	tool := []string{"terraform", "terraform", "tofu"}[seed%3]
	m := &module{Project: testenv.NewProject(t, tool, map[string]string{"main.tf": applied.String()}), t: t}
	m.Env = append(m.Env, throughProxy)
	m.Init()
	m.MustRun("apply", "-auto-approve")
	m.MustRun("workspace", "new", "prod")
	m.MustRun("apply", "-auto-approve")
	m.MustRun("workspace", "select", "default")

	for i := range editsPerModule {
		m.workspace = workspaces[random.IntN(len(workspaces))]
		stored := m.Read(m.statePath())
		d := &dice{Rand: random, applied: applied, now: applied.withPendingChanges(random), workspace: m.workspace, idOf: m.idOf}
		m.try(d.roll(i%2 == 0), counts)
		m.Write(m.statePath(), stored)
		m.must(os.RemoveAll(filepath.Join(m.Dir, blocksFile)))
	}
}

func (m *module) try(s scenario, counts *tally) {
	m.Write("main.tf", s.config.String())
	if s.damage != nil {
		m.command(*s.damage, "--yes", "--verify=off")
	}
	verdicts := map[string]verify.Level{"command": m.command(s.edit, "--dry-run"), "stage": m.stage(s.edit)}
	if !s.edit.emit {
		verdicts["script"] = m.script(s.edit)
	}
	verdict := verdicts["command"]

	affected := []string{m.workspace}
	if s.edit.emit {
		affected = workspaces
	}
	before := m.plans(affected)
	m.command(s.edit, "--yes", "--verify=off")
	var harms string
	untried := false
	for i, after := range m.plans(affected) {
		harms += harm(before[i], after)
		if value, isSet := s.edit.op.(op.Set); isSet {
			untried = after.recomputes(value.Address, value.Path)
		}
	}

	story := fmt.Sprintf("%s: %s, in workspace %s", s.name, s.edit, m.workspace)
	written := verdict == verify.Verified || verdict == verify.Expected
	switch {
	case len(slices.Compact(slices.Sorted(maps.Values(verdicts)))) > 1:
		m.t.Errorf("%s: the verdicts differ: %v\n%s", story, verdicts, s.config)
	case harms != "" && verdict == verify.Verified, harms != "" && written && !s.right:
		m.t.Errorf("%s: %s, but %s\n%s", story, verdict, harms, s.config)
	case untried && verdict == verify.Verified:
		m.t.Errorf("%s: verified, but the plan does not try the value\n%s", story, s.config)
	case s.right && !written && !untried:
		m.t.Logf("%s: right, and %s (%s)", story, verdict, harms)
	}
	counts.Lock()
	defer counts.Unlock()
	if s.right && untried {
		counts.untried++
		return
	}
	if s.right {
		counts.right[verdict]++
		return
	}
	counts.wrong[verdict]++
	if harms == "" {
		m.t.Logf("%s: wrong, though no plan shows it, and %s", story, verdict)
		counts.harmless++
	}
}

const blocksFile = "blocks.tf"

func (m *module) command(e edit, flags ...string) verify.Level {
	words := e.words
	if move, isMove := e.op.(op.Move); isMove && len(move.Pairs) > 1 {
		var list strings.Builder
		for _, pair := range move.Pairs {
			fmt.Fprintln(&list, termtext.Command(pair.From, pair.To))
		}
		m.Write("moves.txt", list.String())
		words = []string{"mv", "--from", "moves.txt"}
	}
	if e.emit {
		flags = append(flags, "--emit", "--out", blocksFile)
	}
	return m.verdictOf(slices.Concat(words, flags, []string{"--workspace", m.workspace})...)
}

// script runs the edit under the commands' policy. Its own default is tfmigrate's, a clean plan.
func (m *module) script(e edit) verify.Level {
	action := termtext.Command(script.ActionWords(e.words[0], verb.Words{Operands: e.words[1:]})...)
	m.Write("edit.hcl", fmt.Sprintf("migration \"state\" \"edit\" {\n  workspace = %q\n  actions = [%q]\n}\n", m.workspace, action))
	return m.verdictOf("run", "edit.hcl", "--dry-run", "--verify=no-worse")
}

func (m *module) verdictOf(args ...string) verify.Level {
	result := m.Surgeon(append(args, "--json")...)
	var document struct{ Verdict verify.Level }
	if err := json.Unmarshal([]byte(result.Stdout), &document); err != nil || document.Verdict == "" || result.Code == 1 {
		m.t.Fatalf("%q gave no verdict: %s", args, result)
	}
	return document.Verdict
}

// stage does what the TUI's review does with a staged edit.
func (m *module) stage(e edit) verify.Level {
	ctx := m.t.Context()
	origin := session.New(session.Options{Dir: m.Dir, Workspace: m.workspace, Terraform: m.Tool}, session.Listener{})
	target, err := origin.Target(ctx)
	m.must(err)
	staged, err := stage.Open(ctx, origin, target)
	m.must(err)
	staged, err = staged.Add(stage.Step{Ops: []op.Op{e.op}})
	m.must(err)

	sess := staged.Session.Fork(session.Listener{})
	defer sess.Close()
	w, err := pipeline.Begin(ctx, sess, pipeline.Options{DryRun: true, Screen: func() io.Writer { return io.Discard }}, target)
	m.must(err)
	if e.emit {
		m.must(staged.ProposeBlocks(ctx, w, blocksFile))
	} else {
		m.must(staged.Propose(ctx, w))
	}
	m.must(w.Present(ctx))
	m.must(w.Verify(ctx))
	m.must(w.Close())
	return w.Sides[0].Verdict.Level
}

// plans runs plain Terraform in the real directory.
func (m *module) plans(workspaces []string) (plans []plan) {
	env := m.Env
	defer func() { m.Env = env }()
	saved := filepath.Join(m.Dir, "..", "oracle.plan")
	for _, workspace := range workspaces {
		m.Env = append(slices.Clip(env), "TF_WORKSPACE="+workspace)
		p := plan{failed: true}
		if m.Run("plan", "-out", saved).Code == 0 {
			var err error
			p, err = parsePlan(m.MustRun("show", "-json", saved).Stdout)
			m.must(err)
		}
		plans = append(plans, p)
	}
	return plans
}

func (m *module) statePath() string {
	if m.workspace == "default" {
		return "terraform.tfstate"
	}
	return filepath.Join("terraform.tfstate.d", m.workspace, "terraform.tfstate")
}

func (m *module) idOf(address string) string {
	state, err := statefile.Parse([]byte(m.Read(m.statePath())))
	m.must(err)
	addr, err := statefile.ParseAddr(address)
	m.must(err)
	return state.Object(statefile.Ref{Addr: addr}).ID()
}

func (m *module) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}
