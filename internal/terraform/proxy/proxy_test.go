package proxy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

func TestARequestThatNamesAFileIsAskedAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	long := strings.Repeat("x", 40) + ".zip"
	for _, name := range []string{"build.zip", long, "policy/a.json"} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	files := localFiles{dir: dir, changing: "scratch-1"}
	for value, want := range map[string]bool{
		"./build.zip": true, long: true, "./policy": true, filepath.Join(dir, "build.zip"): true, "/tmp/scratch-1/new": true,
		"/": false, "policy": false, "other.zip": false, "arn:aws:iam::1:user/a": false,
	} {
		encoded, err := msgpack.Marshal(map[string]string{"source": value})
		if err != nil {
			t.Fatal(err)
		}
		if files.mayBeReadFor(plugin.Message{}.With(2, encoded)) != want {
			t.Errorf("%s: want %t", value, want)
		}
	}
}

func TestADamagedSchemaFileCountsAsMissing(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "schema")
	storeSchema(file, &schema{Protocol: 6, Provider: plugin.Message{}.WithText(1, "filename")})
	if stored := readSchema(file); stored == nil || stored.Protocol != 6 {
		t.Fatalf("read %+v", stored)
	}
	data, _ := os.ReadFile(file)
	for _, damaged := range []string{strings.Replace(string(data), "filename", "filenamd", 1), string(data[:len(data)/2]), ""} {
		if err := os.WriteFile(file, []byte(damaged), 0o600); err != nil || readSchema(file) != nil {
			t.Errorf("%q was taken for a schema (%v)", damaged, err)
		}
	}
}
