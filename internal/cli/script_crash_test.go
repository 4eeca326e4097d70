package cli

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func scriptedTree(t *testing.T) string {
	state := func(lineage string, names ...string) string {
		for i, name := range names {
			names[i] = fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":"provider[\"registry.terraform.io/x/t\"]","instances":[{"schema_version":0,"attributes":{"id":%q}}]}`, name, name)
		}
		return fmt.Sprintf(`{"version":4,"serial":1,"lineage":%q,"resources":[%s]}`, lineage, strings.Join(names, ","))
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		".tfmigrate.hcl": "tfmigrate {\nmigration_dir = \"m\"\nhistory {\nstorage \"local\" { path = \"history.json\" }\n}\n}",
		"old/main.tf":    "", "old/terraform.tfstate": state("old", "a", "b", "c"),
		"new/main.tf": "", "new/terraform.tfstate": state("new", "d"),
		"m/1.json": `{"migration":{"state":{"swap":{"dir":"old","skip_plan":true,"actions":["mv t.a t.x","mv t.b t.a","mv t.x t.b"]}}}}`,
		"m/2.json": `{"migration":{"multi_state":{"out":{"from_dir":"old","to_dir":"new","from_skip_plan":true,"to_skip_plan":true,"actions":["mv t.c t.c"]}}}}`,
		"m/3.json": `{"migration":{"state":{"swap":{"dir":"new","skip_plan":true,"actions":["mv t.c t.x","mv t.d t.c","mv t.x t.d"]}}}}`,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// image is the files below dir, as a crash at this moment would leave them.
func image(t *testing.T, dir string) map[string][]byte {
	files := map[string][]byte{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path], err = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func restoreFiles(t *testing.T, dir string, files map[string][]byte) {
	err := os.RemoveAll(dir)
	for path, data := range files {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
		if err == nil {
			err = os.WriteFile(path, data, 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Swaps with no plan are the hard case: made twice, they look as if they had never been made.
func TestASecondRunCompletesOneThatCrashedAtAnyStep(t *testing.T) {
	dir := scriptedTree(t)
	run := func(ctx context.Context, home string) (int, string) {
		t.Setenv("TFSURGEON_HOME", filepath.Join(dir, home))
		var out bytes.Buffer
		code := Run(ctx, "test", []string{"-C", dir, "run", "--yes"}, Streams{In: strings.NewReader(""), Out: &out, Err: &out})
		return code, out.String()
	}
	var steps []string
	var images []map[string][]byte
	if code, out := run(fault.With(t.Context(), func(step string) error {
		steps, images = append(steps, step), append(images, image(t, dir))
		return nil
	}), "home"); code != 0 || len(steps) < 10 {
		t.Fatalf("exit %d after %d steps:\n%s", code, len(steps), out)
	}
	for i, files := range images {
		torn := func(name string) bool {
			return bytes.HasPrefix(files[filepath.Join(dir, name)], []byte{backend.SpoiledByte})
		}
		for _, home := range []string{"home", "another machine"} {
			if home != "home" && (torn("old/terraform.tfstate") || torn("new/terraform.tfstate")) {
				continue // Only the journal can mend a local file that is half written.
			}
			restoreFiles(t, dir, files)
			code, out := run(t.Context(), home)
			got := ""
			for _, side := range []string{"old", "new"} {
				if state, err := statefile.Parse(image(t, dir)[filepath.Join(dir, side, "terraform.tfstate")]); err == nil {
					got += fmt.Sprintf("%s %d:", side, state.Serial())
					for _, o := range state.Objects() {
						got += fmt.Sprintf(" %s=%s ", o.Addr().Name, o.ID())
					}
				}
			}
			if _, again := run(t.Context(), home); code != 0 || got != "old 2: a=b  b=a new 2: c=d  d=c " || !strings.Contains(again, "No migration is pending") {
				t.Errorf("after step %d (%s), on %s: exit %d, %q\n%s", i, steps[i], home, code, got, out)
			}
		}
	}
}
