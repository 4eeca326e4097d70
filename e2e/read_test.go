package e2e

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

// Beside each public state is what Terraform lists for it.
func TestListMatchesTerraformOnPublicStates(t *testing.T) {
	t.Parallel()
	compared := 0
	err := filepath.WalkDir(testenv.Shared(t, "data/public"), func(path string, _ fs.DirEntry, err error) error {
		state, isList := strings.CutSuffix(path, ".list")
		if err != nil || !isList {
			return err
		}
		compared++
		result := surgeon(t, "list", "--state", state)
		got, want := slices.Collect(strings.Lines(result.Stdout)), slices.Collect(strings.Lines(fileText(t, path)))
		if len(want) == 0 && result.Code == 1 && strings.Contains(result.Stderr, "backend record") {
			return nil // Terraform takes it for an empty state; we say what it is
		}
		if _, err := os.Stat(state + ".short"); err == nil {
			if len(got) <= len(want) {
				t.Errorf("%s: want the resources that Terraform leaves out, too", state)
			}
			got = slices.DeleteFunc(got, func(line string) bool { return !slices.Contains(want, line) })
		}
		if diff := cmp.Diff(strings.Join(want, ""), strings.Join(got, "")); diff != "" || result.Code != 0 {
			t.Errorf("%s: %s\n%s", state, result.Stderr, diff)
		}
		if result.Stdout != "" {
			expect(t, surgeon(t, "show", "--json", "--state", state, "*"), 0, `"attributes"`)
		}
		return nil
	})
	if err != nil || compared == 0 {
		t.Fatalf("compared %d lists: %v", compared, err)
	}
}

func TestPullPrintsDamagedStatesExactly(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"clean", "gzip", "utf16le-bom-crlf", "trunc-half", "all-nuls", "version-5"} {
		path := testenv.Fixture(t, "damaged/"+name+".tfstate")
		got := surgeon(t, "pull", "--state", path)
		if got.Code != 0 || got.Stdout != fileText(t, path) || (got.Stderr == "") != (name == "clean") {
			t.Errorf("%s: exit code %d, %d bytes, %q", name, got.Code, len(got.Stdout), got.Stderr)
		}
	}
}

func TestClosedPipeIsQuiet(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	if err = errors.Join(err, reader.Close()); err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	var stderr strings.Builder
	cmd := surgeonCommand(t, "list", "--state", testenv.Fixture(t, "damaged/clean.tfstate"))
	cmd.Stdout, cmd.Stderr = writer, &stderr
	if err := cmd.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("got %v, %q", err, stderr.String())
	}
}

func TestFullDiskFailsPull(t *testing.T) {
	t.Parallel()
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	for _, format := range []string{"--json=true", "--json=false"} {
		var stderr strings.Builder
		cmd := surgeonCommand(t, "pull", format, "--state", testenv.Fixture(t, "damaged/clean.tfstate"))
		cmd.Stdout, cmd.Stderr = full, &stderr
		if err := cmd.Run(); err == nil || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s: got %v, %q", format, err, stderr.String())
		}
	}
}

func TestEveryCommandNamesAnUnfinishedTransaction(t *testing.T) {
	t.Parallel()
	home, state := t.TempDir(), testenv.Fixture(t, "damaged/clean.tfstate")
	run := func(args ...string) testenv.Result {
		cmd := surgeonCommand(t, args...)
		cmd.Env = append(cmd.Env, "TFSURGEON_HOME="+home)
		return testenv.Capture(t, cmd)
	}
	record := &journal.Record{Command: "rm a.b", States: []journal.State{{Location: state, Before: journal.NewCopy([]byte("{}"))}}}
	if err := journal.Open(home).Start(t.Context(), record); err != nil {
		t.Fatal(err)
	}
	if got := run("list", "--state", state); got.Stderr != "" {
		t.Errorf("a transaction that is still running was reported:\n%s", got)
	}
	record.Release()
	expect(t, run("list", "--state", state), 0, record.ID, "unfinished", "backup: "+home)
	expect(t, run("pull"), 1, record.ID)
}
