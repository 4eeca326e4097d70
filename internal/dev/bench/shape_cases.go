//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
)

// laterState is the next version of the original, as a case's folder reaches it.
const laterState = "../later"

// shapeCases are the offline commands. Those called "many" name a tenth of the sample's instances or outputs,
// so their arguments grow with the state.
func shapeCases(s *sample) []benchCase {
	if s.damaged {
		repair := benchCase{name: "repair", command: surgery("repair"), mayFind: true}
		doctor := benchCase{name: "doctor", command: reading("doctor"), mayFind: true}
		return []benchCase{doctor, doctor.with("--json"), repair, repair.with("--json", "--dry-run")}
	}
	var cases []benchCase
	for _, c := range readingCases(s) {
		cases = append(cases, c, c.with("--json"))
	}
	for _, c := range slices.Concat(writingCases(s), scriptCases(s)) {
		cases = append(cases, c, c.with("--json", "--dry-run"))
	}
	return append(cases,
		benchCase{name: "diff --markdown", command: reading("diff", laterState, "--markdown"), mayFind: true},
		benchCase{name: "pull", command: reading("pull")},
		benchCase{name: "tui", command: reading("tui"), drive: (*session).editAll},
	)
}

func (c benchCase) with(flags ...string) benchCase {
	c.name += " " + strings.Join(flags, " ")
	c.command = slices.Concat(c.command, flags)
	return c
}

func reading(args ...string) []string {
	return slices.Concat([]string{"tfsurgeon"}, args, []string{"--state", "terraform.tfstate"})
}

func readingCases(s *sample) []benchCase {
	some := tenth(s.instances)
	cases := []benchCase{
		{name: "list", command: reading("list")},
		{name: "list, many addresses", command: append(reading("list"), some...)},
		{name: "list, many patterns", command: append(reading("list"), each(some, pattern)...)},
		{name: "list, many without quotes", command: append(reading("list"), each(some, withoutQuotes)...)},
		{name: "list, a misspelling", command: reading("list", "x"+some[0]), exitCode: 1},
		{name: "show, a small object", command: reading("show", anchor)},
		{name: "show, all", command: reading("show", "*")},
		{name: "show, one attribute of all", command: reading("show", "*", "note")},
		{name: "diff", command: reading("diff", laterState), mayFind: true},
		{name: "diff, many addresses", command: append(reading("diff", "../original", laterState), slices.Concat(some, tenth(s.outputNames))...), mayFind: true},
		{name: "doctor", command: reading("doctor"), mayFind: true},
		{name: "history, one write", command: reading("history"), prepare: pushLater, lastArgument: oldestTransaction},
	}
	if len(s.outputNames) > 0 {
		cases = append(cases, benchCase{name: "show, all outputs", command: reading("show", "output.*")})
	}
	if s.modules != nil {
		cases = append(cases, benchCase{name: "diff, across versions", command: reading("diff", laterState), prepare: upgradeState, mayFind: true})
	}
	return cases
}

func writingCases(s *sample) []benchCase {
	some := tenth(s.instances)
	moves := writeFile("moves.txt", strings.Join(each(some, renaming), "\n"))
	cases := []benchCase{
		{name: "mv, a small object", command: surgery("mv", anchor, "aws_instance.renamed")},
		{name: "mv, all", command: surgery("mv", ".", "module.all")},
		{name: "mv, many", command: surgery("mv", "--from", "moves.txt"), prepare: moves},
		{name: "mv, all to another state", command: surgery("mv", ".", "module.all", "--to", "other.tfstate"), prepare: writeOtherState(s)},
		{name: "rm, a small object", command: surgery("rm", anchor)},
		{name: "rm, all", command: surgery("rm", "*")},
		{name: "rm, many", command: append(surgery("rm"), slices.Concat(some, tenth(s.outputNames))...)},
		{name: "taint, all", command: surgery("taint", "*")},
		{name: "set, all", command: surgery("set", "*", "note", "changed")},
		{name: "unset, all", command: surgery("unset", "*", "note")},
		{name: "replace-provider", command: surgery("replace-provider", "aws", "aws.west")},
		{name: "replace-provider, many", command: append(surgery("replace-provider", "aws", "aws.west", anchor), slices.Compact(each(some, wholeResource))...)},
		{name: "bump", command: surgery("bump")},
		{name: "edit", command: surgery("edit"), env: []string{"EDITOR=cp " + laterState}},
		{name: "push", command: surgery("push", laterState, "--discard", "*")},
		{name: "merge", command: surgery("merge", laterState, "--two-way", "--theirs", "--discard", "*")},
		{name: "undo", command: surgery("undo"), prepare: pushAndTaint, lastArgument: oldestTransaction},
		{name: "repair", command: surgery("repair"), mayFind: true},
	}
	if len(s.outputNames) > 0 {
		cases = append(cases, benchCase{name: "rm, all outputs", command: surgery("rm", "output.*")})
	}
	if s.modules != nil {
		return append(cases, benchCase{name: "upgrade", command: surgery("upgrade")})
	}
	return append(cases, benchCase{name: "set --sensitive, all", command: surgery("set", "*", "note", "--sensitive")})
}

func scriptCases(s *sample) []benchCase {
	some := tenth(s.instances)
	script := func(name, format string, operands []string) benchCase {
		var actions strings.Builder
		for _, operand := range operands {
			fmt.Fprintf(&actions, "    %q,\n", fmt.Sprintf(format, operand))
		}
		text := fmt.Sprintf("migration \"state\" \"many\" {\n  skip_plan = true\n  actions = [\n%s  ]\n}\n", &actions)
		return benchCase{name: "run, " + name, command: runScript, prepare: writeFile("moves.hcl", text)}
	}
	secrets := script("many set from the environment", "set '%s' note --value-env SECRET", some)
	secrets.env = []string{"SECRET=correct-horse"}
	quotedMoves := each(some, func(address string) string { return "'" + address + "' '" + renamed(address) + "'" })
	return []benchCase{
		script("many mv", "mv %s", quotedMoves),
		script("one xmv", "xmv '%s' 'module.all.$1'", []string{"*"}),
		script("many rm", "rm '%s'", some),
		script("many forget", "forget '%s'", slices.Concat(each(some, pattern), tenth(s.outputNames))),
		script("many taint", "taint '%s'", some),
		script("many set", "set '%s' note changed", some),
		secrets,
	}
}

func tenth(all []string) (some []string) {
	for chunk := range slices.Chunk(all, 10) {
		some = append(some, chunk[0])
	}
	return some
}

func each(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

// pattern starts with a star, so that no order of addresses helps to find it.
func pattern(address string) string { return "*" + address[1:] }

func withoutQuotes(address string) string { return strings.ReplaceAll(address, `"`, "") }

func wholeResource(address string) string {
	if !strings.HasSuffix(address, "]") {
		return address
	}
	return address[:strings.LastIndex(address, "[")]
}

func renaming(address string) string { return address + " " + renamed(address) }

// renamed changes the key of an instance, or else the first name in its address.
func renamed(address string) string {
	if start, keyed := strings.CutSuffix(address, `"]`); keyed {
		return start + `-moved"]`
	}
	return strings.Replace(address, ".", ".moved_", 1)
}

func writeFile(name, text string) func(*workbench, string) error {
	return func(_ *workbench, dir string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
	}
}

// writeOtherState writes an empty state in the sample's format.
func writeOtherState(s *sample) func(*workbench, string) error {
	text := `{"version":4,"terraform_version":"1.15.5","serial":1,"lineage":"other","outputs":{},"resources":[]}`
	if s.modules != nil {
		text = `{"version":3,"terraform_version":"0.11.14","serial":1,"lineage":"other","modules":[{"path":["root"],"outputs":{},"resources":{}}]}`
	}
	return writeFile("other.tfstate", text)
}

func upgradeState(w *workbench, dir string) error { return w.run(dir, surgery("upgrade")) }

func pushLater(w *workbench, dir string) error {
	return w.run(dir, surgery("push", laterState, "--discard", "*"))
}

// pushAndTaint makes a second write, so that undo has to take the first out of the state and cannot restore a backup.
func pushAndTaint(w *workbench, dir string) error {
	if err := pushLater(w, dir); err != nil {
		return err
	}
	return w.run(dir, surgery("taint", anchor))
}

func oldestTransaction(w *workbench, dir string) (string, error) {
	output, err := w.command(dir, "tfsurgeon", "history", "--json", "--state", "terraform.tfstate").Output()
	if err != nil {
		return "", err
	}
	var history struct{ Transactions []struct{ ID string } }
	if err := json.Unmarshal(output, &history); err != nil {
		return "", err
	}
	if len(history.Transactions) == 0 {
		return "", errors.New("the history is empty")
	}
	return history.Transactions[len(history.Transactions)-1].ID, nil
}

// editAll unfolds the tree, looks at an object, searches, stages the removal of everything and opens its review.
func (s *session) editAll() {
	s.press(stroke{"", " objects"}, stroke{"zG/", "an address or a value"}, stroke{"note", " found"},
		stroke{emulator.Esc, "/ search"}, stroke{"*", " marked"}, stroke{"d", " staged"}, stroke{"c", "v verify"})
	s.press(stroke{"v", "Not verified"}, stroke{emulator.Esc, "c review"}, stroke{"u", "Undone"})
}
