package e2e_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func stateWithID(id string) string {
	return fmt.Sprintf(`{"version":4,"serial":1,"lineage":%[1]q,"outputs":{"key":{"value":"hunter2-%[2]x","type":"string","sensitive":true}},
"resources":[{"mode":"managed","type":"a_b","name":"c","provider":"provider[\"registry.terraform.io/hashicorp/a\"]",
"instances":[{"attributes":{"id":%[1]q,"copy":"hunter2-%[2]x"}}]}]}`, id, id)
}

func (p adoptee) wantLines(got testenv.Result, code int, want ...string) {
	p.t.Helper()
	p.wantExit(got, code)
	if diff := cmp.Diff(want, slices.Collect(strings.FieldsFuncSeq(got.Stdout, func(r rune) bool { return r == '\n' }))); diff != "" {
		p.t.Errorf("%s\n%s", diff, got.Stderr)
	}
}

func TestATreeHoldsEachStateOnceAndNoCacheOrBackup(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{
		"main.tf":                            `resource "terraform_data" "a" { input = terraform.workspace }`,
		"modules/child/main.tf":              `variable "unused" {}`,
		"elsewhere/main.tf":                  "terraform {\n backend \"local\" { path = \"../kept/far\" }\n}",
		"kept/far":                           stateWithID("far"),
		"kept/pulled.json":                   stateWithID("pulled"),
		"kept/package.json":                  `{"version": 1, "name": "no state"}`,
		"kept/old.tfstate.1700000000.backup": stateWithID("backup"),
		"kept/errored.tfstate":               stateWithID("errored"),
		"kept/.terragrunt-cache/x/a.tfstate": stateWithID("cached"),
		"unapplied/main.tf":                  "terraform {\n backend \"local\" {}\n}",
	})
	p.apply()
	p.MustRun("workspace", "new", "blue")
	p.apply()
	for link, target := range map[string]string{"circle": ".", "current": "kept", "kept/again.tfstate": "far"} {
		if err := os.Symlink(target, filepath.Join(p.Dir, link)); err != nil {
			t.Fatal(err)
		}
	}

	all := p.Surgeon("list", "--states", "**", "--states", "kept/*.json")
	p.wantLines(all, 0, ".\tterraform_data.a", ". (blue)\tterraform_data.a", "elsewhere\ta_b.c", "kept/pulled.json\ta_b.c")
	p.says(all, "Searched 4 states; 1 workspace with no state: unapplied.")
	p.wantLines(p.Surgeon("list", "--states", "**", "--where", "input=blue"), 0, ". (blue)\tterraform_data.a")
	p.wantLines(p.Surgeon("list", "--states", "**", "--workspace", "blue"), 0, ". (blue)\tterraform_data.a")
	p.wantLines(p.Surgeon("list", "--states", "**/*.backup", "--id", "backup"), 0, "kept/old.tfstate.1700000000.backup\ta_b.c")
	p.wantLines(p.Surgeon("list", "--states", "**/k*/*.json"), 0, "kept/pulled.json\ta_b.c")
	p.wantLines(p.Surgeon("list", "--states", "**", "--id", "absent"), 0)

	p.wantExit(p.Surgeon("list", "--states", "**", "a_b.typo"), 1, "no state of the set has a_b.typo")
	p.wantExit(p.Surgeon("list", "--states", "**", "--states", "kpet/*"), 1, "no state matches kpet/*")
	p.wantExit(p.Surgeon("list", "--states", "unapplied"), 1, "never been applied")
	p.wantExit(p.Surgeon("list", "--states", "kept/**.json"), 1, "must stand alone")
	p.wantExit(p.Surgeon("list", "--states", "kept/[a"), 1, "not closed")
	p.wantExit(p.Surgeon("list", "--states", "**", "--state", "kept/far"), 1, "exclude each other")
	p.wantExit(p.Surgeon("list", "--states", "http://127.0.0.1:9/*"), 1, "cannot be listed")
}

func TestAnIncompleteSearchNeverPassesForNotFound(t *testing.T) {
	t.Parallel()
	p := adoptee{testenv.NewProject(t, "terraform", map[string]string{
		"a.tfstate":                        stateWithID("a"),
		"cut.json":                         stateWithID("cut")[:120],
		"empty.tfstate":                    "",
		"sealed":                           `{"serial":1,"lineage":"l","meta":{},"encrypted_data":"AAAA","encryption_version":"v0"}`,
		"crashed/main.tf":                  "terraform {\n backend \"local\" {}\n}",
		"crashed/terraform.tfstate":        "",
		"crashed/terraform.tfstate.backup": stateWithID("crashed"),
		"partial/main.tf":                  "terraform {\n backend \"s3\" {}\n}",
		"deleted/main.tf":                  "",
		"deleted/terraform.tfstate.backup": stateWithID("deleted"),
		"z.tfstate":                        stateWithID("z"),
	}), t}
	if err := os.Symlink("absent", filepath.Join(p.Dir, "unmounted")); err != nil {
		t.Fatal(err)
	}
	got := p.Surgeon("list", "--states", "**")
	p.wantLines(got, 1, "a.tfstate\ta_b.c", "z.tfstate\ta_b.c")
	p.wantExit(got, 1, "Searched 2 of 9 states", "unmounted: ", "deleted: its state is empty or missing", "crashed: its state is empty", "cut.json: ", "empty.tfstate: the file is empty", "sealed: the state is encrypted", "partial: cannot tell")

	missing := p.Surgeon("show", "a_b.absent", "--states", "**", "--json")
	document := gjson.Parse(missing.Stdout)
	if missing.Code != 1 || document.Get("coverage.problems.#").Int() != 7 || strings.Contains(missing.Stderr, "no state of the set has") {
		t.Error(missing)
	}
}

func TestResultsOfASetAreMaskedInertAndSharded(t *testing.T) {
	t.Parallel()
	files := map[string]string{"=cmd.tfstate": stateWithID("@SUM(A1)")}
	for i := range 30 {
		files[fmt.Sprintf("team%d/app.tfstate", i)] = stateWithID(fmt.Sprint("id-", i))
	}
	p := adoptee{testenv.NewProject(t, "terraform", files), t}
	for _, args := range [][]string{{"a_b.c"}, {"a_b.c", "--jsonl"}, {"a_b.c", "copy", "--csv"}, {"output.*"}, {"output.key", "--json"}} {
		got := p.MustSurgeon(append([]string{"show", "--states", "**"}, args...)...)
		if strings.Contains(got.Stdout, "hunter2") {
			t.Errorf("a secret is printed: %s", got)
		}
		p.wantExit(got, 0, "team29/app.tfstate", "(sensitive)")
	}
	rows, err := csv.NewReader(strings.NewReader(p.MustSurgeon("list", "--states", "**", "--csv").Stdout)).ReadAll()
	if err != nil || len(rows) != 32 || rows[1][0] != "'=cmd.tfstate" || rows[1][9] != "'@SUM(A1)" {
		t.Errorf("%v: %q", err, rows)
	}

	shards := func() map[string]int {
		shardOf := map[string]int{}
		for i := 1; i <= 3; i++ {
			for line := range strings.Lines(p.MustSurgeon("list", "--states", "**", "--jsonl", "--shard", fmt.Sprintf("%d/3", i)).Stdout) {
				var row struct{ State string }
				if err := json.Unmarshal([]byte(line), &row); err != nil || shardOf[row.State] != 0 {
					t.Fatalf("%v, or in two shards: %s", err, line)
				}
				shardOf[row.State] = i
			}
		}
		return shardOf
	}
	before := shards()
	p.Write("added.tfstate", stateWithID("added"))
	after := shards()
	delete(after, "added.tfstate")
	if diff := cmp.Diff(before, after); diff != "" || len(before) != 31 {
		t.Errorf("%d states: %s", len(before), diff)
	}
	p.wantExit(p.Surgeon("list", "--states", "**", "--shard", "0/3"), 1, "I from 1 to N")
}

func TestSearchesABucketOfSeveralPagesWithOneReadForEachState(t *testing.T) {
	t.Parallel()
	const states = 1010
	moto := testenv.StartMoto(t)
	moto.Python(t, fmt.Sprintf(`s3 = boto3.client("s3")
s3.create_bucket(Bucket="states")
for n in range(%d): s3.put_object(Bucket="states", Key=f"team {n}/app", Body=%q.replace("NAME", f"id-{n}"))
for key in "README", "logo.png", "team 1/app.backup", "folder/": s3.put_object(Bucket="states", Key=key, Body="no state")`, states, stateWithID("NAME")))
	p := adoptee{testenv.NewProject(t, "terraform", map[string]string{
		"fresh/main.tf": "terraform {\n backend \"s3\" {\n bucket = \"states\"\n key = \"team 7/app\"\n }\n}",
		"wrong/main.tf": "terraform {\n backend \"s3\" {\n bucket = \"states\"\n key = \"placeholder\"\n }\n}",
	}), t}
	p.Env = append(p.Env, moto.Env()...)
	before := len(moto.Requests())
	got := p.Surgeon("list", "--states", "s3://states/**?use_path_style=true", "--id", "id-999")
	p.wantLines(got, 0, "s3://states/team%20999/app\ta_b.c")
	p.wantExit(got, 0, "Searched 1010 states; 3 other files passed over.")
	const pages, unknownFiles = 2, 1
	if requests := len(moto.Requests()) - before; requests != states+pages+unknownFiles {
		t.Errorf("%d requests", requests)
	}

	p.wantExit(p.Surgeon("list", "--states", "s3://absent/**?use_path_style=true"), 1, "s3://absent/**", "does not exist")
	p.wantExit(p.Surgeon("list", "--states", "s3://states/tema*/*?use_path_style=true"), 1, "no state matches s3://states/tema*/*")
	uninitialised := p.Surgeon("list", "--states", "*", "--id", "id-7")
	p.wantLines(uninitialised, 1, "fresh\ta_b.c")
	p.wantExit(uninitialised, 1, "1 found from the backend settings alone", "wrong: it is not initialised")
}

func TestASetMissesNoEnvironmentLockOrLostState(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, fmt.Sprintf(`s3 = boto3.client("s3")
s3.create_bucket(Bucket="states")
s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})
s3.put_object(Bucket="states", Key="env:/blue/team/app", Body=%[1]q.replace("NAME", "prod"))
for name in "dev", "prod", "gone": s3.put_object(Bucket="states", Key=f"env/{name}", Body=%[1]q.replace("NAME", name))
s3.delete_object(Bucket="states", Key="env/gone")
s3.put_object(Bucket="states", Key="new/app.tflock", Body='{"ID": "first-apply"}')
s3.put_object(Bucket="states", Key="cut/app.tfstate", Body="")`, stateWithID("NAME")))
	block := func(key string) string {
		return "terraform {\n backend \"s3\" {\n bucket = \"states\"\n use_path_style = true\n" + key + "\n }\n}"
	}
	p := adoptee{testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": block(""), "dev.s3.tfbackend": `key = "env/dev"`, "prod.s3.tfbackend": `key = "env/prod"`,
	}), t}
	p.Env = append(p.Env, moto.Env()...)
	search := func(pattern string) testenv.Result { return p.Surgeon("list", "--id", "prod", "--states", pattern) }
	p.wantExit(search("**"), 0, "s3://states/env/prod", "Searched 2 states")
	p.Run("init", "-backend-config=dev.s3.tfbackend") // The state's provider does not exist.
	p.wantExit(search("**"), 0, "s3://states/env/prod", "Searched 2 states")
	p.wantExit(search("."), 0, "prod.s3.tfbackend are left out", "1 as last initialised")

	p.Write("other/main.tf", block(`key = "env/gone"`))
	p.at("other").Init()
	p.wantExit(search("other"), 1, "other: its state was deleted")
	p.Write("other/main.tf", block(`key = "env/prod"`))
	p.wantExit(search("other"), 1, "differs from the last init")

	p.wantExit(search("s3://states/**?use_path_style=true"), 1, "Searched 3 of 4 states", "cut/app.tfstate: it is empty")
	p.wantExit(search("s3://states/team/**?use_path_style=true"), 0, "s3://states/env:/blue/team/app")
	p.wantExit(search("s3://states/team/**?use_path_style=true&workspace_key_prefix="), 1, "no state matches")
	p.wantExit(p.Surgeon("lock", "--states", "s3://states/**?use_path_style=true&use_lockfile=true"), 3, "first-apply")
	p.wantExit(p.Surgeon("lock", "--states", "s3://states/**?use_path_style=true"), 3, "first-apply", "4 states may be locked too")

	deleted := []string{"--state", "s3://states/env/gone?use_path_style=true&use_lockfile=true"}
	timeline := p.MustSurgeon(append([]string{"history", "--object", "a_b.c", "--json"}, deleted...)...)
	words := strings.Fields(strings.ReplaceAll(gjson.Get(timeline.Stdout, "events.0.restore").Str, "'", ""))
	p.at("..").MustSurgeon(append(words[1:], "--yes")...)
	p.says(p.MustSurgeon(append([]string{"list"}, deleted...)...), "a_b.c")
}

func TestAStateThatTwoRootModulesShareIsPlannedInBothAndNotWritten(t *testing.T) {
	t.Parallel()
	const block = "terraform {\n backend \"local\" { path = \"../shared.tfstate\" }\n}\n"
	p := newAdoptee(t, "terraform", map[string]string{
		"live/one/main.tf": block + `resource "terraform_data" "x" {}`, "live/two/main.tf": block + `resource "terraform_data" "y" {}`,
		"live/one/prod.tfbackend": `path = "../../prod.tfstate"`, "prod.tfstate": stateWithID("prod"),
	})
	p.at("live/two").Init()
	p.at("live/one").Init()
	p.at("live/one").apply()
	both := []string{"--states", "live/one", "--states", "live/two"}
	p.wantExit(p.Surgeon(append([]string{"verify"}, both...)...), 2, "live/one: clean", "Drift in 1 state: live/two")
	p.wantExit(p.Surgeon(append([]string{"doctor"}, both...)...), 2, "shared-state")
	p.wantExit(p.Surgeon("migrate", "--states", "live/*", "moved", "--retire-source", "--yes"), 1, "also that of live/two, which one verdict cannot speak for")
	p.at("live/one").wantClean()

	p.wantLines(p.Surgeon("list", "--states", "live/*", "--id", "prod"), 0, "prod.tfstate\ta_b.c")
	p.wantExit(p.Surgeon("verify", "--states", "live/one/**"), 1, "-backend-config=prod.tfbackend")

	p.MustSurgeon("migrate", "live/two", "elsewhere.tfstate", "--retire-source", "--yes")
	p.wantExit(p.Surgeon("list", "--states", "live/two"), 1, "live/two: this state has moved to")
	p.wantExit(p.Surgeon("doctor", "--states", "live/two"), 2, "elsewhere.tfstate")
}

func TestASetHoldsTerragruntUnitsAndNotTheirSource(t *testing.T) {
	t.Parallel()
	const unit = `include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "../module" }
inputs = { name = basename(get_terragrunt_dir()) }`
	p := newAppliedUnit(t, map[string]string{
		"terragrunt.hcl": unit, "../second/terragrunt.hcl": unit, "../unapplied/terragrunt.hcl": unit,
		"../module/main.tf":    "variable \"name\" {}\nresource \"terraform_data\" \"a\" { input = var.name }",
		"../module/backend.tf": "terraform {\n backend \"s3\" {}\n}",
	})
	p.at("../second").apply()
	got := p.at("..").Surgeon("list", "--states", "**", "--where", "input=second")
	p.wantLines(got, 0, "second\tterraform_data.a")
	p.wantExit(got, 0, "Searched 2 states; 1 workspace with no state: unapplied.")
}
