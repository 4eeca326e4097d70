package locate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

func initialisedFor(t *testing.T, backendType, config string) (location string) {
	t.Helper()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.Mkdir(filepath.Join(dir, ".terraform"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, ".terraform", "terraform.tfstate"), []byte(record(backendType, config)), 0o600); err != nil {
		t.Fatal(err)
	}
	target, err := locate.Resolve(locate.Options{Dir: dir, Workspace: "app", Create: true})
	if err != nil {
		t.Fatal(err)
	}
	return target.Store.Location()
}

func TestTwoDirectoriesForOneBridgedState(t *testing.T) {
	t.Setenv("TF_DATA_DIR", "")
	type backend struct{ kind, config string }
	const s3 = `"bucket":"b","key":"k","region":"us-east-1"`
	for name, test := range map[string]struct {
		a, b backend
		same bool
	}{
		"bridged and native":     {backend{"s3", s3}, backend{"s3", s3 + `,"from_the_future":true`}, true},
		"settings are not known": {backend{"nope", `"place":"a"`}, backend{"nope", `"place":"b"`}, false},
	} {
		a := initialisedFor(t, test.a.kind, test.a.config)
		b := initialisedFor(t, test.b.kind, test.b.config)
		if (a == b) != test.same {
			t.Errorf("%s: got %s and %s", name, a, b)
		}
	}
}
