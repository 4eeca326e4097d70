package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestMoveAndRemoveAgreeWithTerraform(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			p := testenv.NewProject(t, "terraform", map[string]string{"ours.tfstate": variedState(), "terraform.tfstate": variedState()})
			for step := range 16 {
				args := randomMoveOrRemoval(random, parsedState(t, p.Read("terraform.tfstate")), step)
				t.Log(args)
				p.MustRun(append([]string{"state"}, args...)...)
				p.MustSurgeon(append(args, "--state=ours.tfstate", "--yes")...)
				if d := cmp.Diff(objectsIn(t, p.Read("terraform.tfstate")), objectsIn(t, p.Read("ours.tfstate"))); d != "" {
					t.Fatalf("-Terraform +ours:\n%s", d)
				}
				requireNoDanglingDependency(t, parsedState(t, p.Read("ours.tfstate")))
			}
		})
	}
}

// variedState has every kind of key, on resources and modules, with tainted and deposed objects and dependencies.
func variedState() string {
	var resources []string
	for m, module := range []string{"", "module.a", "module.a.module.b[0]", "module.a.module.b[1]", `module.c["x"]`, `module.c["y.z"]`, "module.d"} {
		for r, variants := range [][]string{
			{``},
			{`"index_key":0,`, `"index_key":0,"deposed":"0000abcd",`, `"index_key":1,"status":"tainted",`},
			{`"index_key":"0",`, `"index_key":"a b",`},
		} {
			dependencies := `["t.r0","t.r1"]`
			if m == 0 {
				dependencies = `["module.d.t.r2"]`
			}
			var instances []string
			for i, fields := range variants {
				instances = append(instances, fmt.Sprintf(`{%s"schema_version":1,"attributes":{"id":"%d-%d-%d"},"private":"bnVsbA==","dependencies":%s}`, fields, m, r, i, dependencies))
			}
			resource := fmt.Sprintf(`{"module":%q,"mode":"managed","type":"t","name":"r%d","provider":"provider[\"registry.terraform.io/hashicorp/t\"]","instances":[%s]}`, module, r, strings.Join(instances, ","))
			resources = append(resources, strings.Replace(resource, `"module":"",`, "", 1))
		}
	}
	return stateOf(resources)
}

func stateOf(resources []string) string {
	return `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"l","outputs":{},"resources":[` + strings.Join(resources, ",") + "]}\n"
}

// randomMoveOrRemoval returns a command that both programs accept. Each step has a new name of its own.
func randomMoveOrRemoval(random *rand.Rand, state *statefile.State, step int) []string {
	pick := func() statefile.Addr { return state.Objects()[random.IntN(len(state.Objects()))].Addr() }
	from, name := pick(), fmt.Sprint("n", step)
	keys := []statefile.Key{{}, statefile.IntKey(100 + step), statefile.StringKey(name + ` "q"`)}
	key := keys[random.IntN(len(keys))]
	to := statefile.Addr{Module: pick().Module, Mode: from.Mode, Type: from.Type, Name: name}
	switch kind, steps := random.IntN(4), from.Module.Steps(); {
	case kind == 0 && len(steps) > 0:
		from = statefile.Addr{}
		for _, s := range steps[:1+random.IntN(len(steps))] {
			from.Module = from.Module.Child(s.Name, s.Key)
		}
		if from.Module.Contains(to.Module) {
			to.Module = ""
		}
		to = statefile.Addr{Module: to.Module.Child(name, key)}
	case kind == 1:
		from = from.Resource()
	case kind == 2 && !from.Key.IsZero():
		to = from
		to.Key = keys[2]
		if _, counted := from.Key.Int(); counted {
			to.Key = keys[1]
		}
	default:
		to.Key = key
	}
	if random.IntN(4) == 0 && len(state.Select(from)) < len(state.Objects())/2 {
		return []string{"rm", from.String()}
	}
	return []string{"mv", from.String(), to.String()}
}

func parsedState(t testing.TB, text string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// objectsIn describes each object, apart from its dependencies and the empty fields that Terraform adds.
// It does not use our own parser.
func objectsIn(t testing.TB, text string) (objects []string) {
	t.Helper()
	var state struct {
		Resources []struct {
			Module, Mode, Type, Name, Provider string
			Instances                          []map[string]any
		}
	}
	if err := json.Unmarshal([]byte(text), &state); err != nil {
		t.Fatal(err)
	}
	for _, r := range state.Resources {
		for _, fields := range r.Instances {
			objects = append(objects, fmt.Sprintf("%s %s %s %s %s %#v", r.Module, r.Mode, r.Type, r.Name, r.Provider,
				[]any{fields["index_key"], fields["deposed"], fields["status"], fields["attributes"], fields["private"]}))
		}
	}
	slices.Sort(objects)
	return objects
}

func requireNoDanglingDependency(t testing.TB, state *statefile.State) {
	t.Helper()
	resources := map[string]bool{}
	for _, o := range state.Objects() {
		resources[o.Addr().Config().String()] = true
	}
	for _, o := range state.Objects() {
		for _, dependency := range o.Dependencies() {
			if !resources[dependency] {
				t.Fatalf("%s depends on %s, which is gone", o.Ref(), dependency)
			}
		}
	}
}
