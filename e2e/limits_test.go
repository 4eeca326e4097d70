package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func version3State(serial uint64) string {
	return fmt.Sprintf(`{"version":3,"serial":%d,"lineage":"a","modules":[{"path":["root"],"resources":{`+
		`"a_b.c":{"type":"a_b","primary":{"id":"x"},"provider":"provider.a"},`+
		`"a_b.d":{"type":"a_b","primary":{"id":"y"},"provider":"provider.a"}}}]}`, serial)
}

func TestNoWriteGivesASerialThatTheFormatCannotHold(t *testing.T) {
	t.Parallel()
	highest := version3State(math.MaxInt64)
	p := testenv.NewProject(t, "terraform", map[string]string{
		"s.tfstate":           version3State(math.MaxInt64 - 1),
		"beyond.tfstate":      version3State(math.MaxInt64 + 1),
		"m/main.tf":           "",
		"m/terraform.tfstate": highest,
		"remove.hcl":          `migration "state" "a" {` + "\n" + `dir = "m"` + "\n" + `actions = ["rm a_b.c"]` + "\n}",
	})
	const refusal = "the highest serial that a version 3 state can hold"
	p.MustSurgeon("taint", "a_b.c", "--state", "s.tfstate", "--yes")
	written := p.Read("s.tfstate")
	for _, args := range [][]string{{"untaint", "a_b.c"}, {"mv", "a_b.d", "a_b.e"}, {"bump"}, {"undo"}} {
		expect(t, p.Surgeon(append(args, "--state", "s.tfstate", "--yes")...), 1, refusal)
	}
	expect(t, p.Surgeon("run", "remove.hcl", "--verify=off", "--yes"), 1, refusal)
	expect(t, p.Surgeon("migrate", "beyond.tfstate", "copy.tfstate", "--yes"), 1, refusal)
	if p.Read("s.tfstate") != written || p.Read("m/terraform.tfstate") != highest {
		t.Error("a state was written")
	}
}

func TestObjectsOfAVersion3StateMoveToANewOne(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform-0.11.14", map[string]string{
		"s.tfstate":              version3State(1),
		"from/main.tf":           "",
		"from/terraform.tfstate": version3State(1),
		"to/main.tf":             "",
		"split.hcl":              "migration \"multi_state\" \"a\" {\nfrom_dir = \"from\"\nto_dir = \"to\"\nactions = [\"mv a_b.c a_b.e\"]\n}",
	})
	wantListed := func(file, want string) {
		t.Helper()
		if got := strings.TrimSpace(p.MustRun("state", "list", "-state="+file).Stdout); got != want {
			t.Errorf("Terraform 0.11 lists %q in %s, want %q", got, file, want)
		}
	}
	p.MustSurgeon("mv", "a_b.c", "a_b.e", "--state", "s.tfstate", "--to", "new.tfstate", "--yes")
	wantListed("s.tfstate", "a_b.d")
	wantListed("new.tfstate", "a_b.e")
	p.MustSurgeon("undo", "--state", "s.tfstate", "--yes")
	wantListed("s.tfstate", "a_b.c\na_b.d")
	wantListed("new.tfstate", "")

	p.MustSurgeon("run", "split.hcl", "--verify=off", "--yes")
	wantListed("to/terraform.tfstate", "a_b.e")
}

func TestDeepHCLIsRefusedWhereverItIsRead(t *testing.T) {
	t.Parallel()
	const refusal = "deeper than the limit of 1000 levels"
	deep := strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000)
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf":     `variable "v" { type = list(any) }` + "\n" + `resource "terraform_data" "a" {}`,
		"deep.hcl":    "migration \"state\" \"a\" {\nactions = " + deep + "\n}",
		"deep.json":   `{"migration":{"state":{"a":{"actions":` + deep + `}}}}`,
		"imports.txt": "import {\nid = " + deep + "\n}",
	})
	p.MustRun("apply", "-auto-approve", "-var", "v=[[[1]]]")
	p.MustSurgeon("verify", "--var", "v=[[[1]]]")
	expect(t, p.Surgeon("verify", "--var", "v="+strings.Repeat("[", 5000)), 1, refusal)
	expect(t, p.Surgeon("run", "deep.hcl", "--dry-run"), 1, refusal)
	expect(t, p.Surgeon("run", "deep.json", "--dry-run"), 1, refusal)
	expect(t, p.Surgeon("adopt", "--from", "imports.txt", "--dry-run"), 1, refusal)

	p.Write("deep.tf", "locals {\na = "+deep+"\n}")
	expect(t, p.Surgeon("verify", "--var", "v=[]"), 1, refusal)
	expect(t, p.Surgeon("list"), 0, "terraform_data.a")
}

func TestAFileThatIsTooLargeIsRefusedUnread(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": "", "terraform.tfstate": version3State(1), "big.hcl": ""})
	// The file is sparse, so it takes no room.
	if err := os.Truncate(filepath.Join(p.Dir, "big.hcl"), 3<<30); err != nil {
		t.Fatal(err)
	}
	for command, limit := range map[string]string{
		"list --state":                "2 GiB",
		"push":                        "2 GiB",
		"explain --plan":              "2 GiB",
		"rescue --log":                "2 GiB",
		"mv --from":                   "64 MiB",
		"adopt --from":                "64 MiB",
		"migrate --from":              "64 MiB",
		"verify --var-file":           "64 MiB",
		"set a_b.c name --value-file": "64 MiB",
		"run":                         "16 MiB",
		"rm a_b.c --record":           "16 MiB",
	} {
		expect(t, p.Surgeon(append(strings.Fields(command), "big.hcl")...), 1, "too large: the limit is "+limit)
	}
}

func TestAStoredStateThatIsTooLargeIsRefused(t *testing.T) {
	t.Parallel()
	compress := func(text []byte) []byte {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(text)
		_ = writer.Close()
		return packed.Bytes()
	}
	small := compress([]byte(version3State(1)))
	swelling := compress(make([]byte, 65<<20))
	// A download is one GET for each of these backends, so one server stands in for them all.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "huge") {
			w.Header().Set("Content-Length", fmt.Sprint(int64(3)<<30))
			return
		}
		w.Header().Set("X-Goog-Generation", "1")
		w.Header().Set("Content-Encoding", "gzip")
		if strings.Contains(r.URL.Path, "swelling") {
			_, _ = w.Write(swelling)
		} else {
			_, _ = w.Write(small)
		}
	}))
	t.Cleanup(server.Close)
	p := testenv.NewProject(t, "terraform", nil)
	p.Env = append(p.Env, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_ENDPOINT_URL="+server.URL,
		"STORAGE_EMULATOR_HOST="+server.URL, "GOOGLE_OAUTH_ACCESS_TOKEN=test")
	for _, location := range []string{server.URL + "/NAME", "s3://bucket/NAME?region=us-east-1&use_path_style=true", "gs://bucket/NAME"} {
		list := func(name string) testenv.Result {
			return p.Surgeon("list", "--state", strings.Replace(location, "NAME", name, 1))
		}
		expect(t, list("small"), 0, "a_b.c")
		expect(t, list("huge"), 1, "too large: the limit is 2 GiB")
		expect(t, list("swelling"), 1, "too large: the gzip stream expands past the limit")
	}
}
