//go:build unix

package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

func TestAnErrorBesideFindingsIsTold(t *testing.T) {
	var out bytes.Buffer
	f := newFactory("", Streams{Out: io.Discard, Err: &out})
	code := f.finish(t.Context(), newRootCommand(f), errors.Join(errFindings, errors.New("the lock is still held")), true)
	if code != exitError || out.String() != "Error: the lock is still held\n" {
		t.Errorf("exit code %d, and %q", code, &out)
	}
}

func TestHistoryGivesTheSerialsOfTheStateThatWasAskedFor(t *testing.T) {
	s := newSplitSite(t, "resident")
	s.mustRun("bump --state to.tfstate --to 40 --yes")
	s.mustRun(splitCommand)
	for state, want := range map[string]string{"from.tfstate": " 1 -> 2 ", "to.tfstate": " 40 -> 41 "} {
		if _, output := s.run(t.Context(), "history --state "+state); !strings.Contains(output, want) {
			t.Errorf("%s: want %q in\n%s", state, want, output)
		}
	}
}

func TestAWrappedStatePointsToDoctor(t *testing.T) {
	s := newScriptSite(t)
	for _, text := range []string{`"{\"version\":4}"`, `[{"ModifyIndex":1,"Value":"e30="}]`, `{"apiVersion":"v1","kind":"Secret"}`, "log\n{\"version\":4}", "e30="} {
		s.write("wrapped", text)
		s.expect("list --state wrapped", exitError, "`tfsurgeon doctor`")
	}
}

func TestMarkdownHoldsNoAbsolutePath(t *testing.T) {
	s := newScriptSite(t)
	s.change("1.json", "mv t.a t.z")
	s.migration("2.json", "backend", `"source":"new","destination":"copy.tfstate","skip_plan":true`)
	t.Chdir(filepath.Join(s.dir, "old"))
	for line, want := range map[string]string{
		"run --dry-run":                 "../new/terraform.tfstate -> ../copy.tfstate",
		"diff old new":                  "--- terraform.tfstate\n+++ ../new/terraform.tfstate",
		"run --dry-run --config absent": "../absent",
	} {
		var out bytes.Buffer
		Run(t.Context(), "", append(strings.Fields(line), "-C", s.dir, "--markdown"), Streams{In: strings.NewReader(""), Out: &out, Err: io.Discard})
		if got := out.String(); strings.Contains(got, os.TempDir()+"/") || !strings.Contains(filepath.ToSlash(got), want) {
			t.Errorf("%s: want %q and no absolute path in\n%s", line, want, got)
		}
	}
}

func TestARunThatOnlyFinishesAnUnplannedOneIsNotVerified(t *testing.T) {
	c := &scriptCommand{f: newFactory("", Streams{Out: io.Discard, Err: io.Discard})}
	c.report.Migrations = []*scriptedFile{{Applied: true}}
	c.committed(&journal.Record{ID: "x"})
	if got := c.report.headline(false); got != "1 file applied. Not verified." {
		t.Errorf("got %q", got)
	}
}

func TestMigrateNamesTheUsersOwnTool(t *testing.T) {
	s := newScriptSite(t)
	t.Setenv("PATH", "")
	t.Setenv("TFSURGEON_TERRAFORM", "")
	s.write("new/main.tofu", "")
	s.expect("migrate old a.tfstate --verify=off --yes", exitOK, "`terraform init -reconfigure`")
	s.expect("migrate new b.tfstate --verify=off --yes", exitOK, "`tofu init -reconfigure`")
	s.write("list.csv", "source,destination\nnew,b.tfstate\n")
	s.expect("migrate --from list.csv --verify=off --yes", exitOK, "`tofu init -reconfigure`")
}

func TestRepairCountsASettledTransactionAsWritten(t *testing.T) {
	s := newSplitSite(t, "resident")
	var crashed map[string][]byte
	s.run(fault.With(t.Context(), func(string) error {
		if crashed == nil && s.ids("to.tfstate") == tornState {
			crashed = image(t, s.dir)
		}
		return nil
	}), splitCommand)
	if crashed == nil {
		t.Fatal("the destination was never half written")
	}
	restoreFiles(t, s.dir, crashed)
	for _, step := range [][2]string{{"--dry-run", "false"}, {"--yes", "true"}, {"--yes", "false"}} {
		if code, output := s.run(t.Context(), "repair --json --state to.tfstate "+step[0]); code != exitOK || !strings.Contains(output, `"written": `+step[1]) {
			t.Errorf("%s: exit code %d, want written to be %s in\n%s", step[0], code, step[1], output)
		}
	}
}
