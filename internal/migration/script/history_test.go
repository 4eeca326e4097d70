package script

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func project(t *testing.T, files map[string]string, env ...string) Reader {
	r := Reader{Dir: t.TempDir(), Env: env}
	for name, content := range files {
		must(t, Save(filepath.Join(r.Dir, name), []byte(content)))
	}
	return r
}

func withStorage(kind, body string) string {
	return fmt.Sprintf("tfmigrate {\nmigration_dir = \"m\"\nhistory {\nstorage %q {\n%s\n}\n}\n}", kind, strings.ReplaceAll(body, ";", "\n"))
}

var localStorage = withStorage("local", `path = "m/applied.json"`)

func TestFindingSettings(t *testing.T) {
	files := map[string]string{
		".tfmigrate.hcl": "tfmigrate {\nis_backend_terraform_cloud = true\n}",
		"env.hcl":        "tfmigrate {\nmigration_dir = env.D\n}",
		"flag.json":      `{"tfmigrate":{"migration_dir":"f","history":{"storage":{"local":{"path":"h"}}}}}`,
	}
	for _, c := range []struct {
		r         Reader
		flag, dir string
		history   bool
	}{
		{r: project(t, nil)},
		{r: project(t, files)},
		{r: project(t, files, "TFMIGRATE_CONFIG=env.hcl", "D=e"), dir: "e"},
		{r: project(t, files, "TFMIGRATE_CONFIG=env.hcl"), flag: "flag.json", dir: "f", history: true},
	} {
		s, err := c.r.Settings(c.flag)
		must(t, err)
		if s.MigrationDir != filepath.Join(c.r.Dir, c.dir) || (s.History != nil) != c.history {
			t.Errorf("%+v: got %+v", c, s)
		}
	}
	if _, err := project(t, nil, "TFMIGRATE_CONFIG=gone.hcl").Settings(""); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestBadSettings(t *testing.T) {
	for content, want := range map[string]string{
		"":                                 "no tfmigrate block",
		"tfmigrate {}\ntfmigrate {}":       "only one",
		"state_store_provider {}":          "Terraform's own",
		"tfmigrate {\nhistory {}\n}":       "Missing storage block",
		withStorage("azure", ""):           `hcl:4: "azure" is no type`,
		withStorage("local", ""):           `"path" is required`,
		withStorage("s3", `bucket = "b"`):  `"key" is required`,
		withStorage("gcs", `bucket = "b"`): `"name" is required`,
		withStorage("local", "path = \"a\";};storage \"local\" {"):         "Duplicate storage block",
		withStorage("s3", `bucket = "b";key = "k";secret_key = "hunter2"`): "given together",
	} {
		_, err := project(t, map[string]string{".tfmigrate.hcl": content}).Settings("")
		wantError(t, content, err, want)
	}
}

// history is laid out as tfmigrate writes it, with the place of a later record marked.
const history = `{
    "version": 1,
    "records": {
        "./a.hcl": {
            "type": "state",
            "name": "\u003ca\u003e",
            "applied_at": "2025-03-01T09:30:00.123456789+09:00",
            "by": 1.0
        }@
    },
    "team": "x"
}`

const added = `,
        "b.hcl": {
            "type": "multi_state",
            "name": "b \u0026 c",
            "applied_at": "2025-03-02T00:00:00.000000005Z"
        }`

var (
	when    = time.Date(2025, 3, 2, 0, 0, 0, 5, time.UTC)
	applied = &Script{Key: "b.hcl", Type: MultiState, Name: "b & c"}
)

func TestLocalHistory(t *testing.T) {
	one := block("state", `actions = ["rm t.a"]`)
	r := project(t, map[string]string{
		".tfmigrate.hcl": localStorage, "m/applied.json": strings.Replace(history, "@", "", 1),
		"m/a.hcl": one, "m/b.hcl": one, "m/Z.json": "{}", "m/10.hcl": "x", "m/.hidden.hcl": "", "m/notes.md": "", "m/old.hcl/c.hcl": one,
	})
	s, err := r.Settings("")
	must(t, err)
	locked, err := s.History.Lock(t.Context(), backend.NewLockInfo("run"), 0, nil)
	must(t, err)
	if pending, err := s.Pending(locked.Records); err != nil || !slices.Equal(pending, []string{"10.hcl", "Z.json", "b.hcl"}) {
		t.Errorf("got %v, %v", pending, err)
	}
	must(t, errors.Join(locked.Record(t.Context(), when, applied), locked.Unlock(t.Context())))
	if got, _ := os.ReadFile(s.History.Location()); string(got) != strings.Replace(history, "@", added, 1) {
		t.Errorf("got %s", got)
	}

	scripts, err := r.Scripts(s, "./a.hcl", filepath.Join(s.MigrationDir, "b.hcl"), "old.hcl/c.hcl")
	must(t, err)
	if keys := []string{scripts[0].Key, scripts[1].Key, scripts[2].Key}; !slices.Equal(keys, []string{"a.hcl", "b.hcl", "old.hcl/c.hcl"}) {
		t.Errorf("got %v", keys)
	}
	_, err = r.Scripts(s, "10.hcl", "Z.json", "gone.hcl", "a.hcl", "./a.hcl")
	wantError(t, "several files", err, "10.hcl:1: ", "Z.json: ", "gone.hcl: ", "named twice")
}

func TestHistoryContent(t *testing.T) {
	for content, want := range map[string]string{
		``: "", `{"version":1}`: "", "\uFEFF{\"version\":1,\"records\":null}": "",
		`{"version":2}`: "version is 2", `{}`: "version is 0", `{"version":1,`: "end of JSON",
		`{"version":1,"serial":3}`: "a state", `{"version":1,"records":{"a":{"applied_at":"x"}}}`: `record of "a"`,
	} {
		if _, err := parseRecords([]byte(content), "."); want != "" {
			wantError(t, content, err, want)
		} else {
			must(t, err)
		}
	}
}

// exercise takes an empty history through two jobs, a writer that takes no lock and, if its lock can be, a stuck one.
func exercise(t *testing.T, r Reader, outlivesHolder bool) {
	ctx := t.Context()
	open := func() *History {
		s, err := r.Settings("")
		must(t, err)
		return s.History
	}
	first, err := open().Lock(ctx, backend.NewLockInfo("run"), 0, nil)
	must(t, err)
	_, refusal := open().Lock(ctx, backend.NewLockInfo("run"), 0, nil)
	if _, ok := errors.AsType[*backend.LockedError](refusal); !ok || strings.Contains(refusal.Error(), "--unlock-history") != outlivesHolder {
		t.Fatalf("a second job got %v", refusal)
	}
	must(t, first.Record(ctx, when, applied))
	if outlivesHolder {
		words := strings.Fields(refusal.Error())
		must(t, open().Release(ctx, words[len(words)-1]))
		if err := first.Record(ctx, when, &Script{Key: "late.hcl"}); err == nil {
			t.Error("a job recorded after losing its lock")
		}
	} else {
		must(t, first.Unlock(ctx))
	}
	second, err := open().Lock(ctx, backend.NewLockInfo("run"), 0, nil)
	must(t, err)
	if record, ok := second.Records.Applied("b.hcl"); !ok || record.Name != applied.Name || !record.AppliedAt.Equal(when) {
		t.Errorf("got %+v", record)
	}
	must(t, second.session.Write(ctx, []byte(strings.Replace(history, "@", "", 1))))
	must(t, errors.Join(second.Record(ctx, when, applied), second.Unlock(ctx)))
	if got, err := open().store.Read(ctx); string(got) != strings.Replace(history, "@", added, 1) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestStorageLocal(t *testing.T) {
	exercise(t, project(t, map[string]string{".tfmigrate.hcl": localStorage}), false)
}

func TestStorageS3(t *testing.T) {
	moto := testenv.StartMoto(t)
	testenv.Setenv(t, append(testenv.Env(t), moto.Env()...))
	moto.Python(t, `boto3.client("s3").create_bucket(Bucket="ops")`)
	exercise(t, project(t, map[string]string{".tfmigrate.hcl": withStorage("s3", `bucket = "ops";key = "a/history.json";region = "us-east-1"
endpoint = env.URL;access_key = "dummy";secret_key = "dummy";profile = "";role_arn = "arn:aws:iam::123456789012:role/ci";kms_key_id = "alias/ops"
skip_credentials_validation = true;skip_metadata_api_check = true;force_path_style = true`)}, "URL="+moto.URL), true)
	if got := moto.Python(t, `print(boto3.client("s3").head_object(Bucket="ops", Key="a/history.json")["SSEKMSKeyId"])`); !strings.Contains(got, "alias/ops") {
		t.Errorf("the object's key is %s", got)
	}
}

func TestStorageGCS(t *testing.T) {
	server := testenv.StartGCS(t)
	t.Setenv("GOOGLE_ENCRYPTION_KEY", "for states only")
	settings := withStorage("gcs", fmt.Sprintf(`bucket = %q;name = "a/history.json"`, server.NewBucket(t, false)))
	exercise(t, project(t, map[string]string{".tfmigrate.hcl": settings}, "STORAGE_EMULATOR_HOST="+server.Host), true)
}
