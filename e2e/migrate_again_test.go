package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestAnUndoneMigrationCanBeMadeAgain(t *testing.T) {
	t.Parallel()
	for name, again := range map[string][]string{
		"as a set":       {"migrate", "--states", "live/**", "moved", "--retire-source", "--yes"},
		"alone":          {"migrate", "live/00.tfstate", "moved/00.tfstate", "--yes"},
		"with a discard": {"migrate", "live/00.tfstate", "moved/00.tfstate", "--retire-source", "--discard", "a_b.c", "--yes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := bareTree(t, 1)
			first := p.Surgeon("migrate", "--states", "live/**", "moved", "--retire-source", "--yes")
			expect(t, p.Surgeon("undo", runOf(t, first), "--yes"), 0, "1 written")
			if report := p.Surgeon("doctor", "--states", "**"); strings.Contains(report.Stdout, "is ahead") {
				t.Errorf("the leftover is taken for a later version:\n%s", report)
			}
			otherMachine := testenv.NewProject(t, "terraform", map[string]string{
				"live/00.tfstate":  p.Read("live/00.tfstate"),
				"moved/00.tfstate": p.Read("moved/00.tfstate"),
			})
			for _, machine := range []*testenv.Project{p, otherMachine} {
				expect(t, machine.Surgeon(again...), 0)
				if got := machine.Read("moved/00.tfstate"); got != smallState("id0") {
					t.Errorf("the destination holds %s", got)
				}
			}
		})
	}
}

func TestAnUndoneOverwriteIsNotAhead(t *testing.T) {
	t.Parallel()
	p := bareTree(t, 1)
	p.Write("moved/00.tfstate", `{"version":4,"serial":0,"lineage":"id0","outputs":{"key":{"value":"hunter2","type":"string","sensitive":true}},"resources":[]}`)
	first := p.Surgeon("migrate", "--states", "live/**", "moved", "--overwrite", "--yes")
	expect(t, p.Surgeon("undo", runOf(t, first), "--yes"), 0, "1 written")
	expect(t, p.Surgeon("migrate", "live/00.tfstate", "moved/00.tfstate", "--retire-source", "--yes"), 1, "occupied", "--overwrite")
	expect(t, p.Surgeon("migrate", "live/00.tfstate", "moved/00.tfstate", "--retire-source", "--overwrite", "--yes"), 0)
	if count := gjson.Get(p.Read("moved/00.tfstate"), "resources.#").Int(); count != 1 {
		t.Errorf("the destination has %d resources", count)
	}
}

func TestMigratingAnEnvironmentNamesItsInit(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"live/main.tf":        "terraform {\n  backend \"local\" {}\n}\n",
		"live/dev.tfbackend":  `path = "../dev.tfstate"`,
		"live/prod.tfbackend": `path = "../prod.tfstate"`,
		"prod.tfstate":        smallState("prod"),
	})
	p.MustRun("-chdir=live", "init", "-backend-config=dev.tfbackend")
	p.Write("dev.tfstate", smallState("dev"))
	got := p.Surgeon("migrate", "--states", "live/**", "moved", "--verify=off", "--yes")
	expect(t, got, 1, "1 written", "init -reconfigure -backend-config=prod.tfbackend")
	if strings.Contains(got.Stdout+got.Stderr, "For this state alone") {
		t.Errorf("a command that cannot help is offered:\n%s", got)
	}
}
