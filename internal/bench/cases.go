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

var cases = []benchCase{
	{name: "start-up", command: []string{"tfsurgeon", "version"}},
	{name: "list", command: []string{"tfsurgeon", "list"}},
	{name: "terraform state list", command: []string{"terraform", "state", "list"}},
	{name: "tofu state list", command: []string{"tofu", "state", "list"}},
	{name: "jq list", command: []string{"jq", "-r", `.resources[] | "\(.module).\(.type).\(.name)[\(.instances[].index_key)]"`, "terraform.tfstate"}},

	{name: "mv", command: surgery("mv", role, newRole)},
	{name: "mv, 1,000 pairs", command: surgery("mv", "--from", "moves.txt"), prepare: writeMoves},
	{name: "run, 1,000 moves", command: []string{"tfsurgeon", "run", "moves.hcl", "--yes"}, prepare: writeScript},
	{name: "terraform state mv", command: []string{"terraform", "state", "mv", role, newRole}},
	{name: "tofu state mv", command: []string{"tofu", "state", "mv", role, newRole}},
	{name: "jq mv", command: []string{"jq", `(.resources[] | select(.type == "aws_iam_role" and .name == "r00057")).name = "renamed"`, "terraform.tfstate"}},

	{name: "diff", command: []string{"tfsurgeon", "diff", "../original", "terraform.tfstate"}, prepare: moveThousand, exitCode: 2},
	{name: "merge", command: surgery("merge", "theirs.tfstate", "--base", "../original"), prepare: forkState},

	{name: "doctor", command: []string{"tfsurgeon", "doctor", "--state", "terraform.tfstate"}},
	{name: "upgrade, a tenth", command: surgery("upgrade"), prepare: legacyState(10)},
	{name: "upgrade", command: surgery("upgrade"), prepare: legacyState(1)},
}

var targets = []target{
	{"list", "terraform state list", 1.0 / 4},
	{"list", "", 2},
	{"mv", "terraform state mv", 1.0 / 10},
	{"mv", "", 3},
	{"mv, 1,000 pairs", "mv", 2},
	{"run, 1,000 moves", "terraform state mv", 1.0 / 4},
	{"diff", "list", 3},
	{"merge", "list", 4},
	{"doctor", "list", 3},
	{"upgrade", "upgrade, a tenth", 15}, // linear growth gives 10, and quadratic 100
}

// surgery is a write with its backup and fsync, and no plan, since the generated state has no configuration.
func surgery(args ...string) []string {
	return append(append([]string{"tfsurgeon"}, args...), "--state", "terraform.tfstate", "--yes")
}

// thousandMoves renames 1,000 resources, of each of the four types in turn. Half of them have dependants.
func thousandMoves() string {
	var moves strings.Builder
	for i := range 1000 {
		group := i / 4
		prefix := fmt.Sprintf("module.m%02d.%s.", group%50, []string{"aws_security_group", "aws_iam_role", "aws_instance", "aws_ssm_parameter"}[i%4])
		fmt.Fprintf(&moves, "%sr%05d %smoved%05d\n", prefix, group, prefix, group)
	}
	return moves.String()
}

func writeMoves(_ *workbench, dir string) error {
	return os.WriteFile(filepath.Join(dir, "moves.txt"), []byte(thousandMoves()), 0o600)
}

// writeScript states the same moves as a migration, in which each follows the one before.
func writeScript(_ *workbench, dir string) error {
	var actions strings.Builder
	for pair := range strings.Lines(thousandMoves()) {
		fmt.Fprintf(&actions, "    %q,\n", "mv "+strings.TrimSpace(pair))
	}
	text := fmt.Sprintf("migration \"state\" \"moves\" {\n  skip_plan = true\n  actions = [\n%s  ]\n}\n", &actions)
	return os.WriteFile(filepath.Join(dir, "moves.hcl"), []byte(text), 0o600)
}

func moveThousand(w *workbench, dir string) error {
	if err := writeMoves(w, dir); err != nil {
		return err
	}
	command := surgery("mv", "--from", "moves.txt")
	if output, err := w.command(dir, command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// forkState leaves 1,000 moves in theirs.tfstate, and one other in terraform.tfstate.
func forkState(w *workbench, dir string) error {
	if err := moveThousand(w, dir); err != nil {
		return err
	}
	state := filepath.Join(dir, "terraform.tfstate")
	if err := os.Rename(state, filepath.Join(dir, "theirs.tfstate")); err != nil {
		return err
	}
	original, err := os.ReadFile(filepath.Join(dir, "..", "original"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(state, original, 0o600); err != nil {
		return err
	}
	command := surgery("mv", "module.m01.aws_iam_role.r00251", "module.m01.aws_iam_role.renamed")
	if output, err := w.command(dir, command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
