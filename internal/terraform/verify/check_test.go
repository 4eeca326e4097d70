package verify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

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
		want  Level
		plans int
	}{
		"off":                {Request{Policy: Off}, NotVerified, 0},
		"clean needs one":    {Request{Policy: NoWorse, Before: with(tainted, same), After: with(good, same)}, Verified, 1},
		"worse":              {Request{Policy: NoWorse, Before: with(good, same), After: with(tainted, same)}, Failed, 2},
		"no worse":           {Request{Policy: NoWorse, Before: with(tainted, drifted), After: with(good, drifted)}, Verified, 2},
		"not clean":          {Request{Policy: Clean, Before: with(tainted, drifted), After: with(good, drifted)}, Failed, 1},
		"adopted and drifts": {Request{Policy: NoWorse, Before: with(good, drifted), After: with(good, drifted), Purpose: Purpose{Adopted: []string{"terraform_data.a"}}}, Failed, 1},
		"asked for":          {Request{Policy: Clean, After: with(tainted, same), Purpose: Purpose{Expects: func(c tfplan.Change) bool { return c.Kind == tfplan.KindReplace }}}, Expected, 1},
		"output":             {Request{Policy: Clean, After: with(good, output)}, Failed, 1},
		"output as before":   {Request{Policy: Clean, Before: with(tainted, output), After: with(good, output), AllowOutputChanges: true}, Verified, 2},
		"output allowed":     {Request{Policy: NoWorse, Before: with(good, same), After: with(good, output), AllowOutputChanges: true}, Expected, 2},
		"broken by the edit": {Request{Policy: NoWorse, Before: with(good, same), After: with(broken, same)}, Failed, 2},
		"repair, then clean": {Request{Policy: NoWorse, Before: with(broken, same), After: with(good, same)}, Verified, 1},
		"nothing to compare": {Request{Policy: NoWorse, Before: with(broken, drifted), After: with(good, drifted)}, NotVerified, 3},
		"repair, drifted":    {Request{Policy: NoWorse, Before: with(broken, drifted), After: with(good, drifted), Purpose: Purpose{Repairs: true}}, Expected, 3},
		"repair destroys":    {Request{Policy: NoWorse, Before: with(broken, config("1", "")), After: with(good, config("1", "")), Purpose: Purpose{Repairs: true}}, Failed, 2},
		"repair of tainted":  {Request{Policy: NoWorse, Before: with(broken, same), After: with(tainted, same)}, Expected, 2},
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
			writable := c.want == Verified || c.want == Expected || c.Policy == Off
			if verdict.Level != c.want || runner.Plans() != c.plans || (verdict.Err() == nil) != writable {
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
	if err != nil || verdict.Level != Failed || verdict.BeforeUnplannable || runner.Plans() != 3 {
		t.Errorf("got %+v, %v after %d plans; want the added create to fail it", verdict, err, runner.Plans())
	}
}
