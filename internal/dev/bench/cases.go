//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Addresses that fixtures/genstate.py gives every state. Eight instances depend on the role.
const (
	role    = "module.m07.aws_iam_role.r00057"
	newRole = "module.m07.aws_iam_role.renamed"
)

var (
	listCase   = benchCase{name: "list", command: []string{"tfsurgeon", "list"}}
	listFloor  = benchCase{name: "list floor", command: []string{"bench", "-floor", "0"}}
	mvFloor    = benchCase{name: "mv floor", command: []string{"bench", "-floor", filesOfMv}}
	doctorCase = benchCase{name: "doctor", command: []string{"tfsurgeon", "doctor", "--state", "terraform.tfstate"}}

	runScript    = []string{"tfsurgeon", "run", "moves.hcl", "--yes"}
	diffOriginal = []string{"tfsurgeon", "diff", "../original", "terraform.tfstate"}
)

var manyResources = suite{title: "Many resources", generate: generateModules, cases: cases, targets: targets}

var cases = []benchCase{
	{name: "start-up", command: []string{"tfsurgeon", "version"}},
	listCase, listFloor,
	{name: "list --json", command: []string{"tfsurgeon", "list", "--json"}},
	{name: "terraform state list", command: []string{"terraform", "state", "list"}},
	{name: "tofu state list", command: []string{"tofu", "state", "list"}},
	{name: "jq list", command: []string{"jq", "-r", `.resources[] | "\(.module).\(.type).\(.name)[\(.instances[].index_key)]"`, "terraform.tfstate"}},

	{name: "mv", command: surgery("mv", role, newRole)},
	mvFloor,
	{name: "mv --from", command: surgery("mv", "--from", "moves.txt"), prepare: writeMoves},
	{name: "run", command: runScript, prepare: writeScript},
	{name: "terraform state mv", command: []string{"terraform", "state", "mv", role, newRole}},
	{name: "tofu state mv", command: []string{"tofu", "state", "mv", role, newRole}},
	{name: "jq mv", command: []string{"jq", `(.resources[] | select(.type == "aws_iam_role" and .name == "r00057")).name = "renamed"`, "terraform.tfstate"}},

	{name: "diff", command: diffOriginal, prepare: moveMany, exitCode: 2},
	{name: "merge", command: surgery("merge", "theirs.tfstate", "--base", "../original"), prepare: forkState},

	doctorCase,
	{name: "upgrade", command: surgery("upgrade"), prepare: writeLegacyState},
}

var targets = []target{
	{"start-up", inMilliseconds, 20},
	{"list", "baseline list", 1},
	{"mv", "baseline mv", 1},
	{"list", "terraform state list", 1.0 / 8},
	{"list", "list floor", 2},
	{"list", "", 2},
	{"mv", "terraform state mv", 1.0 / 20},
	{"mv", "mv floor", 2},
	{"mv", "", 3},
	{"mv --from", "mv", 2},
	{"run", "terraform state mv", 1.0 / 4},
	{"diff", "list", 3},
	{"merge", "list", 4},
	{"doctor", "list", 3},
	linear("list"), linear("mv"), linear("run"), linear("diff"), linear("doctor"), linear("upgrade"),
}

// withBaseline adds list and mv by an earlier build, each straight after this build's.
func withBaseline(cases []benchCase, binary string) (all []benchCase) {
	for _, c := range cases {
		all = append(all, c)
		if c.name == "list" || c.name == "mv" {
			c.name = "baseline " + c.name
			c.command = append([]string{binary}, c.command[1:]...)
			all = append(all, c)
		}
	}
	return all
}

// surgery is a write with its backup and fsync, and no plan, since the generated state has no configuration.
func surgery(args ...string) []string {
	return append(append([]string{"tfsurgeon"}, args...), "--state", "terraform.tfstate", "--yes")
}

// manyMoves renames 1,000 resources, or fewer in a small state, of each of the four types in turn. Half of them have dependants.
func (w *workbench) manyMoves() string {
	var moves strings.Builder
	for i := range min(1000, w.instances/10) {
		group := i / 4
		prefix := fmt.Sprintf("module.m%02d.%s.", group%50, []string{"aws_security_group", "aws_iam_role", "aws_instance", "aws_ssm_parameter"}[i%4])
		fmt.Fprintf(&moves, "%sr%05d %smoved%05d\n", prefix, group, prefix, group)
	}
	return moves.String()
}

func writeMoves(w *workbench, dir string) error {
	return os.WriteFile(filepath.Join(dir, "moves.txt"), []byte(w.manyMoves()), 0o600)
}

// writeScript states the same moves as a migration, in which each follows the one before.
func writeScript(w *workbench, dir string) error {
	return os.WriteFile(filepath.Join(dir, "moves.hcl"), migration(w.manyMoves()), 0o600)
}

func migration(pairs string) []byte {
	var actions strings.Builder
	for pair := range strings.Lines(pairs) {
		fmt.Fprintf(&actions, "    %q,\n", "mv "+strings.TrimSpace(pair))
	}
	return fmt.Appendf(nil, "migration \"state\" \"moves\" {\n  skip_plan = true\n  actions = [\n%s  ]\n}\n", &actions)
}

func moveMany(w *workbench, dir string) error {
	if err := writeMoves(w, dir); err != nil {
		return err
	}
	return w.run(dir, surgery("mv", "--from", "moves.txt"))
}

// forkState leaves many moves in theirs.tfstate, and one other in terraform.tfstate.
func forkState(w *workbench, dir string) error {
	if err := moveMany(w, dir); err != nil {
		return err
	}
	state := filepath.Join(dir, "terraform.tfstate")
	if err := os.Rename(state, filepath.Join(dir, "theirs.tfstate")); err != nil {
		return err
	}
	if err := w.copyOriginal(state); err != nil {
		return err
	}
	group := w.instances/10 - 1
	last := fmt.Sprintf("module.m%02d.aws_iam_role.", group%50)
	return w.run(dir, surgery("mv", fmt.Sprintf("%sr%05d", last, group), last+"renamed"))
}
