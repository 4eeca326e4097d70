package verify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

func change(kind tfrun.Kind, address string, paths ...string) tfrun.Change {
	return tfrun.Change{Kind: kind, Address: address, Paths: paths}
}

func TestCompare(t *testing.T) {
	const create, update, replace, destroy = tfrun.KindCreate, tfrun.KindUpdate, tfrun.KindReplace, tfrun.KindDestroy
	aToB := map[string]string{"t.a": "t.b"}
	deposed := func(address, key string) tfrun.Change {
		return tfrun.Change{Kind: destroy, Address: address, Deposed: key}
	}
	withID := func(c tfrun.Change, id string) tfrun.Change {
		c.Resource = &tfjson.ResourceChange{Change: &tfjson.Change{Before: map[string]any{"id": id}}}
		return c
	}
	for name, c := range map[string]struct {
		was, now tfrun.Change
		moved    map[string]string
		want     Standing
	}{
		"same create":            {change(create, "t.a"), change(create, "t.a"), nil, Existing},
		"other create":           {change(create, "t.a"), change(create, "t.b"), aToB, Added},
		"moved and not found":    {change(destroy, "t.a"), change(create, "t.b"), aToB, Worse},
		"fewer attributes":       {change(update, "t.a", "x", "tags"), change(update, "t.a", "tags.Name"), nil, Existing},
		"more attributes":        {change(update, "t.a", "tags"), change(update, "t.a", "tags", "tags_all"), nil, Worse},
		"update to replace":      {change(update, "t.a", "x"), change(replace, "t.a", "x"), nil, Worse},
		"replace to update":      {change(replace, "t.a", "x", "id"), change(update, "t.a", "x"), nil, Existing},
		"replace to create":      {change(replace, "t.a"), change(create, "t.a"), nil, Added},
		"forget to destroy":      {change(tfrun.KindForget, "t.a"), change(destroy, "t.a"), nil, Worse},
		"update moves along":     {change(update, "t.a", "x"), change(update, "t.b", "x"), aToB, Existing},
		"another object's":       {change(update, "t.b", "x"), change(update, "t.b", "x"), aToB, Added},
		"moved to nowhere":       {change(destroy, "t.a"), change(destroy, "t.b"), aToB, Added},
		"moved to a wrong block": {change(destroy, "t.a"), change(replace, "t.b"), aToB, Added},
		"deposed moves along":    {deposed("t.a", "1"), deposed("t.b", "1"), aToB, Existing},
		"same destroy":           {withID(change(destroy, "t.a"), "1"), withID(change(destroy, "t.a"), "1"), nil, Existing},
		"another's destroy":      {withID(change(destroy, "t.a"), "1"), withID(change(destroy, "t.a"), "2"), nil, Added},
		"another is deposed":     {withID(deposed("t.a", "1"), "1"), withID(deposed("t.a", "1"), "2"), nil, Allowed},
		"current, not deposed":   {deposed("t.a", "1"), change(destroy, "t.a"), nil, Added},
		"moved block to nowhere": {change(destroy, "t.a"), tfrun.Change{Kind: destroy, Address: "t.b", PreviousAddress: "t.a"}, nil, Added},
		"moved block made real": {
			tfrun.Change{Kind: update, Address: "t.b", PreviousAddress: "t.a", Paths: []string{"x"}},
			change(update, "t.b", "x"), aToB, Existing,
		},
	} {
		findings := []Finding{{Change: c.now, Standing: Added}}
		if compare(findings, []tfrun.Change{c.was}, c.moved); findings[0].Standing != c.want {
			t.Errorf("%s: got %s, want %s", name, findings[0].Standing, c.want)
		}
	}
}

func TestATaintedObjectMayFollowItsRenamedBlock(t *testing.T) {
	before := []tfrun.Change{change(tfrun.KindDestroy, "t.a"), change(tfrun.KindCreate, "t.b")}
	for reason, want := range map[string]Standing{"replace_because_tainted": Existing, "replace_because_cannot_update": Added} {
		findings := []Finding{{Change: tfrun.Change{Kind: tfrun.KindReplace, Address: "t.b", Reason: reason}, Standing: Added}}
		if compare(findings, before, map[string]string{"t.a": "t.b"}); findings[0].Standing != want {
			t.Errorf("%s: got %s, want %s", reason, findings[0].Standing, want)
		}
	}
}

func TestAChangeThatTheScratchCopyCausesHidesNoOther(t *testing.T) {
	replace := func(address, stored, planned string) tfrun.Change {
		return tfrun.Change{
			Kind: tfrun.KindReplace, Address: address, ScratchPath: strings.HasPrefix(planned, "/scratch"),
			Resource: &tfjson.ResourceChange{Change: &tfjson.Change{Before: stored, After: planned}},
		}
	}
	before := []tfrun.Change{replace("t.a", "/a", "/scratch/a"), replace("t.follower", "1", "unknown")}
	for name, c := range map[string]struct {
		now   tfrun.Change
		moved map[string]string
		want  Outcome
	}{
		"untouched":          {before[0], nil, Passed},
		"untouched follower": {before[1], nil, Passed},
		"moved":              {replace("t.b", "/a", "/scratch/b"), map[string]string{"t.a": "t.b"}, Unproven},
		"moved follower":     {replace("t.b", "1", "unknown"), map[string]string{"t.follower": "t.b"}, Unproven},
		"edited":             {replace("t.a", "/x", "/scratch/a"), nil, Unproven},
		"its input edited":   {replace("t.a", "/a", "/scratch/x"), nil, Unproven},
	} {
		verdict := Verdict{Findings: []Finding{{Change: c.now, Standing: Added}}}
		if compare(verdict.Findings, before, c.moved); outcome(verdict.Objections()) != c.want {
			t.Errorf("%s: got %+v, want %s", name, verdict.Findings, c.want)
		}
	}
}

func TestCheckWithTerraform(t *testing.T) {
	const block = "resource \"terraform_data\" \"b\" {}\n"
	config := func(input, rest string) string {
		return "resource \"terraform_data\" \"a\" { input = " + input + " }\n" + rest
	}
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": config("1", block)})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	good := p.Read("terraform.tfstate")
	p.MustRun("taint", "terraform_data.b")
	tainted := p.Read("terraform.tfstate")
	broken := strings.ReplaceAll(good, `"schema_version": 0`, `"schema_version": 9`)
	testenv.Setenv(t, p.Env)

	with := func(state, main string) tfrun.Input {
		return tfrun.Input{State: []byte(state), Files: map[string][]byte{"main.tf": []byte(main)}}
	}
	same, drifted, output := config("1", block), config("2", block), config("1", block+`output "o" { value = 1 }`)
	for name, c := range map[string]struct {
		Request
		want  Outcome
		plans int
	}{
		"off":                {Request{Policy: Off}, Skipped, 0},
		"clean needs one":    {Request{Policy: NoWorse, Before: with(tainted, same), After: with(good, same)}, Passed, 1},
		"worse":              {Request{Policy: NoWorse, Before: with(good, same), After: with(tainted, same)}, Failed, 2},
		"no worse":           {Request{Policy: NoWorse, Before: with(tainted, drifted), After: with(good, drifted)}, Passed, 2},
		"not clean":          {Request{Policy: Clean, Before: with(tainted, drifted), After: with(good, drifted)}, Failed, 1},
		"must be a no-op":    {Request{Policy: NoWorse, Before: with(good, drifted), After: with(good, drifted), MustBeNoOp: []string{"terraform_data.a"}}, Failed, 1},
		"intended":           {Request{Policy: Clean, After: with(tainted, same), Expected: func(c tfrun.Change) bool { return c.Kind == tfrun.KindReplace }}, Passed, 1},
		"output":             {Request{Policy: Clean, After: with(good, output)}, Failed, 1},
		"output allowed":     {Request{Policy: Clean, After: with(good, output), AllowOutputChanges: true}, Passed, 1},
		"scratch path":       {Request{Policy: Clean, After: with(good, config("abspath(path.module)", block))}, Unproven, 1},
		"broken by the edit": {Request{Policy: NoWorse, Before: with(good, same), After: with(broken, same)}, Failed, 2},
		"repair replaces":    {Request{Policy: NoWorse, Before: with(broken, same), After: with(tainted, same)}, Failed, 2},
		"repair of tainted":  {Request{Policy: NoWorse, Before: with(broken, same), After: with(tainted, same), Doomed: func(address, _ string) bool { return address == "terraform_data.b" }}, Passed, 2},
		"nothing plans":      {Request{Policy: NoWorse, Before: with(good, "?"), After: with(tainted, "?")}, "", 2},
	} {
		t.Run(name, func(t *testing.T) {
			runner := tfrun.New(tfrun.Root{Dir: p.Dir, Binary: p.Tool})
			defer runner.Close()
			verdict, err := Check(t.Context(), runner, c.Request)
			if c.want == "" {
				if _, ok := errors.AsType[*tfrun.Error](err); !ok {
					t.Fatalf("got %+v, %v; want Terraform's error", verdict, err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if verdict.Outcome != c.want || runner.Plans() != c.plans || (verdict.Err() == nil) != (c.want == Passed || c.want == Skipped) {
				t.Errorf("got %+v after %d plans, want %s after %d", verdict, runner.Plans(), c.want, c.plans)
			}
		})
	}
}

func TestAPassingFaultInThePlanBeforeExcusesNothing(t *testing.T) {
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	before := p.Read("terraform.tfstate")
	p.MustRun("state", "rm", "terraform_data.a")
	testenv.Setenv(t, p.Env)

	dir := t.TempDir()
	failsOnce := fmt.Sprintf(`#!/bin/sh
if [ "$1" = plan ] && echo >>%[1]q && [ $(wc -l <%[1]q) = 2 ]; then
  echo 'Error: Throttling' >&2
  exit 1
fi
exec %[2]q "$@"
`, filepath.Join(dir, "plans"), p.Tool)
	if err := os.WriteFile(filepath.Join(dir, "terraform"), []byte(failsOnce), 0o700); err != nil {
		t.Fatal(err)
	}
	runner := tfrun.New(tfrun.Root{Dir: p.Dir, Binary: filepath.Join(dir, "terraform")})
	defer runner.Close()
	verdict, err := Check(t.Context(), runner, Request{
		Policy: NoWorse, Before: tfrun.Input{State: []byte(before)}, After: tfrun.Input{State: []byte(p.Read("terraform.tfstate"))},
	})
	if err != nil || verdict.Outcome != Failed || verdict.BeforeUnplannable || runner.Plans() != 3 {
		t.Errorf("got %+v, %v after %d plans; want the added create to fail it", verdict, err, runner.Plans())
	}
}
