package verify_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const clusters = 8

// randomClusters all have one name, so that only what refers to them tells a swap.
func randomClusters(r *rand.Rand) string {
	var config strings.Builder
	ipOf := func(i int) string { return fmt.Sprintf("fixture_cluster.c%d.nodes.n.ip", i) }
	for i := range clusters {
		ip := `"same"`
		other := ipOf(r.IntN(max(i, 1)))
		switch way := r.IntN(6); {
		case i == 0:
		case way == 0:
			ip = other
		case way == 1:
			fmt.Fprintf(&config, "locals { l%d = %s }\n", i, other)
			ip = fmt.Sprintf("local.l%d", i)
		case way == 2:
			fmt.Fprintf(&config, "module \"m%d\" {\n source = \"./pass\"\n in = %s\n}\n", i, other)
			ip = fmt.Sprintf("module.m%d.out", i)
		}
		lifecycle := []string{"", "lifecycle { ignore_changes = [nodes] }"}[r.IntN(2)]
		fmt.Fprintf(&config, "resource \"fixture_cluster\" \"c%d\" {\n name = \"c\"\n nodes = { n = { ip = %s } }\n %s\n}\n", i, ip, lifecycle)
	}
	fmt.Fprintf(&config, "output \"equal\" { value = %s == %s }\n", ipOf(r.IntN(clusters)), ipOf(r.IntN(clusters)))
	return config.String()
}

func TestReadingOnlyWhatIsAffectedPassesNoEditThatReadingAllFails(t *testing.T) {
	var spared, failed int
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 18))
		p := testenv.NewProject(t, []string{"terraform", "tofu"}[seed%2], map[string]string{
			"main.tf": randomClusters(r), "pass/main.tf": "variable \"in\" {}\noutput \"out\" { value = var.in }\n",
		})
		folder := p.UseFixtureProvider()
		p.Init()
		p.MustRun("apply", "-auto-approve")
		testenv.Setenv(t, p.Env)
		stored, err := statefile.Parse([]byte(p.Read("terraform.tfstate")))
		succeed(t, err)
		objects := stored.Objects()
		for _, i := range r.Perm(clusters)[:3] {
			file := filepath.Join(folder, objects[i].ID()+".json")
			object, err := os.ReadFile(file)
			succeed(t, err)
			succeed(t, os.WriteFile(file, bytes.ReplaceAll(object, []byte(`"same"`), fmt.Appendf(nil, `"drifted%d"`, i)), 0o600))
		}

		runner := tfrun.New(tfrun.Root{Dir: p.Dir, Binary: p.Tool})
		defer func() { succeed(t, runner.Close()) }()
		for range 8 {
			pair := r.Perm(clusters)
			first, second := objects[pair[0]].Ref(), objects[pair[1]].Ref()
			editor, err := stored.Edit()
			succeed(t, err)
			succeed(t, editor.Move(statefile.Move{From: first, To: second}, statefile.Move{From: second, To: first}))
			swapped, err := editor.Bytes()
			succeed(t, err)

			request := verify.Request{Policy: verify.NoWorse, Before: tfrun.Input{State: stored.Bytes()}, After: tfrun.Input{State: swapped}}
			all, err := verify.Check(t.Context(), runner, request)
			succeed(t, err)
			request.Refresh = verify.RefreshAffected
			affected, err := verify.Check(t.Context(), runner, request)
			succeed(t, err)
			if affected.Level != all.Level || all.Unread > 0 {
				t.Errorf("seed %d, swapping %s and %s: %s with %d unread, and %s with %d\n%s",
					seed, first, second, affected.Level, affected.Unread, all.Level, all.Unread, p.Read("main.tf"))
			}
			spared += affected.Unread
			if all.Level == verify.Failed {
				failed++
			}
		}
	}
	t.Logf("%d reads were spared, and %d edits failed", spared, failed)
	if spared == 0 || failed == 0 {
		t.Error("the edits show nothing")
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
