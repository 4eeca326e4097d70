package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const (
	randomProvider = "terraform {\n  required_providers {\n    random = { source = \"hashicorp/random\" }\n  }\n}\n"
	stateAtSeven   = `{"version":4,"terraform_version":"1.5.7","serial":7,"lineage":"one","outputs":{},"resources":[]}`
)

func newBatchAdoptee(t *testing.T, tool string, files map[string]string) adoptee {
	t.Helper()
	all := map[string]string{"main.tf": randomProvider, "terraform.tfstate": stateAtSeven}
	maps.Copy(all, files)
	return newAdoptee(t, tool, all)
}

func (p adoptee) holds(serial uint64, want ...string) {
	p.t.Helper()
	state := p.state()
	var got []string
	for _, o := range state.Objects() {
		got = append(got, o.Addr().String())
	}
	if diff := cmp.Diff(want, got); diff != "" || state.Serial() != serial {
		p.t.Errorf("serial %d, want %d; objects:\n%s", state.Serial(), serial, diff)
	}
	p.MustRun("plan", "-detailed-exitcode")
}

func TestAdoptFromKeepsWhatConverged(t *testing.T) {
	t.Parallel()
	const export = "\ufeffOur estate;;\r\n;;\r\nID;Type;Name\r\n5,1,9;random_integer;port\r\nnonsense;random_integer;wrong\r\n7,1,9;random_integer;shard\r\n"
	p := newBatchAdoptee(t, "terraform", map[string]string{"estate.csv": export})
	p.writesNothing(2, "--strict takes all or none", "--from", "estate.csv", "--strict", "--yes")

	dry := p.writesNothing(2, "1 of 3 objects cannot be adopted", "--from", "estate.csv", "--dry-run", "--json")
	type object struct{ Address, Outcome, Origin string }
	var document struct {
		Written bool
		Objects []object
	}
	want := []object{
		{"random_integer.port", "converged", "estate.csv:4"},
		{"random_integer.wrong", "failed", "estate.csv:5"},
		{"random_integer.shard", "converged", "estate.csv:6"},
	}
	if err := json.Unmarshal([]byte(dry.Stdout), &document); err != nil || document.Written || !cmp.Equal(document.Objects, want) {
		t.Errorf("%v in %s", err, dry)
	}

	before := p.files()
	result := p.Surgeon("adopt", "--from", "estate.csv", "--yes")
	if result.Code != 2 {
		t.Fatal(result)
	}
	p.says(result, "Importing, round 1", "random_integer.port import exists", "random_integer.wrong (estate.csv:5):", "2 to adopt, 1 failed", "the rest was written")
	p.holds(8, "random_integer.port", "random_integer.shard")
	for name, content := range p.files() {
		if name != "estate.csv" && strings.Contains(content, "wrong") {
			t.Errorf("%s has a trace of the failed object:\n%s", name, content)
		}
	}

	p.writesNothing(2, "2 already managed, 1 failed", "--from", "estate.csv", "--yes")
	p.Write("estate.csv", strings.Replace(export, "nonsense;random_integer;wrong", "", 1))
	p.writesNothing(0, "2 already managed. Nothing to change.", "--from", "estate.csv", "--strict", "--yes")

	p.Write("estate.csv", export)
	p.MustSurgeon("undo", "--yes")
	p.holds(9)
	after := p.files()
	after["terraform.tfstate"] = before["terraform.tfstate"]
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("undo left files changed:\n%s", diff)
	}
}

func TestAdoptFromRefusesBadInput(t *testing.T) {
	t.Parallel()
	p := adoptee{testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": randomProvider, "none.csv": "type,name,id\n",
		"bad.csv": "address,id\nrandom_id.a,1.23E+11\nrandom_id.good,AQID\nrandom_id.b,\n",
	}), t}
	p.says(p.writesNothing(1, "bad.csv:2: the id 1.23E+11", "--from", "bad.csv", "--yes"), "bad.csv:4: there is no id", "Nothing was written.")
	p.writesNothing(1, "the inventory cannot be read", "--from", "absent.csv")
	p.writesNothing(1, "stdin is empty", "--from", "-")
	p.writesNothing(1, "--from takes no ADDR ID", "--from", "bad.csv", "random_id.a", "AQID")
	p.writesNothing(0, "lists no objects", "--from", "none.csv", "--yes")
}

func TestAdoptFromCondensesALargeBatch(t *testing.T) {
	t.Parallel()
	p := newBatchAdoptee(t, "tofu", nil)
	var lines strings.Builder
	for i := range 101 {
		fmt.Fprintf(&lines, `{"type":"random_integer","id":"%d,1,999"}`+"\n", i+1)
	}
	cmd := p.SurgeonCommand("adopt", "--from", "-", "--yes")
	cmd.Stdin = strings.NewReader(lines.String())
	result := testenv.Capture(t, cmd)
	p.says(result, "random_integer (101) import exists", "new lines", "Written.")
	if result.Code != 0 || strings.Count(result.Stdout, "\n") > 25 || len(p.state().Objects()) != 101 {
		t.Error(result)
	}
}

func TestAdoptFromEmitsImportBlocks(t *testing.T) {
	t.Parallel()
	p := newBatchAdoptee(t, "terraform", map[string]string{"list.tsv": "address\tid\nrandom_integer.a\t5,1,9\nrandom_integer.b\t7,1,9\n"})
	p.says(p.MustSurgeon("adopt", "--from", "list.tsv", "--emit", "--yes"), "Verified")
	p.says(p.MustRun("plan", "-no-color"), "2 to import, 0 to add, 0 to change, 0 to destroy")
	if blocks := p.Read("imports.tf"); strings.Count(blocks, "import {") != 2 || p.Read("terraform.tfstate") != stateAtSeven {
		t.Errorf("the state changed, or the blocks are:\n%s", blocks)
	}
	p.writesNothing(0, "Nothing to change.", "--from", "list.tsv", "--emit", "--yes")
	p.MustSurgeon("adopt", "--from", "imports.tf", "--yes")
	p.holds(8, "random_integer.a", "random_integer.b")
}

func TestAdoptFromImportBlocksOfTheRootModule(t *testing.T) {
	t.Parallel()
	const blocks = `import {
  to = random_integer.single
  id = "5,1,9"
}

import {
  for_each = { a = "2,1,9", b = "3,1,9" }
  to       = random_integer.keyed[each.key]
  id       = each.value
}

resource "random_integer" "keyed" {
  for_each = toset(["a", "b"])
  min      = 1
  max      = 9
}
`
	const wrong = "import {\n  to = random_integer.wrong\n  id = \"nonsense\"\n}\n"
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := newBatchAdoptee(t, tool, nil)
			p.Write("imports.tf", blocks+wrong)
			p.writesNothing(1, "move imports.tf", "--from", "imports.tf", "--yes")
			p.Write("imports.tf", blocks)
			p.MustSurgeon("adopt", "--from", "imports.tf", "--yes")
			p.holds(8, `random_integer.keyed["a"]`, `random_integer.keyed["b"]`, "random_integer.single")
			p.writesNothing(0, "3 already managed", "--from", "imports.tf", "--yes")
		})
	}
}
