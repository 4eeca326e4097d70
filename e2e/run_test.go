package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const runSettings = `tfmigrate {
  migration_dir = "migrations"
  history {
    storage "local" { path = "history.json" }
  }
}`

func dataBlocks(names ...string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf("resource \"terraform_data\" %q {}\n", name)
	}
	return text
}

// migrationFile reads @ in an action as "terraform_data.".
func migrationFile(kind, attributes string, actions ...string) string {
	list, _ := json.Marshal(actions)
	return fmt.Sprintf("migration %q \"test\" {\n%s\nactions = %s\n}\n", kind, attributes,
		strings.NewReplacer("@", "terraform_data.", `","`, "\",\n\"").Replace(string(list)))
}

// scriptedProject has a history, and objects of these names in its state and no blocks for them.
func scriptedProject(t *testing.T, names ...string) *testenv.Project {
	var resources []string
	for _, name := range names {
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":"terraform_data","name":%q,"provider":"provider[\"terraform.io/builtin/terraform\"]",
"instances":[{"schema_version":0,"attributes":{"id":"id-%s","input":null,"output":null,"triggers_replace":null}}]}`, name, name))
	}
	state := `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"l","outputs":{},"resources":[` + strings.Join(resources, ",") + "]}"
	return testenv.NewProject(t, "terraform", map[string]string{"main.tf": "", "terraform.tfstate": state, ".tfmigrate.hcl": runSettings, "migrations/.keep": ""})
}

func wantScripted(t *testing.T, p *testenv.Project, path, want string) {
	t.Helper()
	state, err := statefile.Parse([]byte(p.Read(path)))
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintf("serial %d:", state.Serial())
	for _, o := range state.Objects() {
		got += " " + o.Addr().Name + "=" + o.ID()
	}
	if got != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

// countCommands makes a TFMIGRATE_EXEC_PATH of several words, and counts what it is asked to run.
func countCommands(t *testing.T, p *testenv.Project) func(command string) int {
	dir := t.TempDir()
	log, wrapper := filepath.Join(dir, "log"), filepath.Join(dir, "a wrapper")
	text := fmt.Sprintf("#!/bin/sh\n[ \"$1 $2\" = 'run --' ] || exit 9\nshift 2\necho \"$1\" >> '%s'\nexec '%s' \"$@\"\n", log, p.Tool)
	if err := os.WriteFile(wrapper, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "TFMIGRATE_EXEC_PATH=sh '"+wrapper+"' run --")
	return func(command string) int { return strings.Count(fileText(t, log), command+"\n") }
}

func TestRunSplitsAModuleOntoS3AndPostgres(t *testing.T) {
	t.Parallel()
	moto, postgres := testenv.StartMoto(t), testenv.StartPostgres(t)
	moto.Python(t, `boto3.client("s3", region_name="us-east-1").create_bucket(Bucket="states")`)
	const network = "resource \"terraform_data\" \"net\" { input = \"10.0.0.0/8\" }\n"
	const apps = "resource \"terraform_data\" \"app_web\" {\n count = 2\n input = %s\n}\nresource \"terraform_data\" \"app_job\" { input = terraform_data.app_web[0].id }\n"
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": network + fmt.Sprintf(apps, "terraform_data.net.output")})
	p.Env = slices.Concat(p.Env, moto.Env(), postgres.Env())
	p.MustRun("apply", "-auto-approve")

	p.Write("main.tf", "")
	p.Write("infra/main.tf", network+fmt.Sprintf(`terraform {
  backend "s3" {
    bucket = "states"
    key = "infra"
    region = "us-east-1"
    endpoints = { s3 = %q }
    use_lockfile = true
    use_path_style = true
    skip_credentials_validation = true
    skip_requesting_account_id = true
    skip_metadata_api_check = true
  }
}`, moto.URL))
	p.Write("apps/main.tf", strings.ReplaceAll(fmt.Sprintf(apps, `"10.0.0.0/8"`), "app_", "")+
		fmt.Sprintf("terraform {\n backend \"pg\" { conn_str = %q }\n}", postgres.URL("postgres")))
	p.Write(".tfmigrate.hcl", runSettings)
	p.Write("migrations/1.hcl", migrationFile("multi_state", "from_dir = \".\"\nto_dir = \"infra\"", "mv @net @net"))
	p.Write("migrations/2.hcl", migrationFile("multi_state", "from_dir = \".\"\nto_dir = \"apps\"", "xmv @app_* @$1"))
	before := p.Read("terraform.tfstate")

	got := p.Surgeon("run", "--yes")
	expect(t, got, 0, "infra: Verified", "apps: Verified", "Recorded 2 migrations")
	for _, dir := range []string{".", "infra", "apps"} {
		expect(t, p.Run("-chdir="+dir, "plan", "-detailed-exitcode"), 0)
	}
	expect(t, p.Run("-chdir=apps", "state", "pull"), 0, `"terraform_data.web"`) // the dependency that moved along
	expect(t, p.Surgeon("run", "--yes"), 0, "No migration is pending")

	expect(t, p.Surgeon("undo", regexp.MustCompile(`undo (\S+)`).FindStringSubmatch(got.Stdout)[1], "--yes", "--verify=off"), 0)
	p.Write("before.tfstate", before)
	expect(t, p.Surgeon("diff", "before.tfstate", "terraform.tfstate"), 0)
	expect(t, p.Surgeon("run", "--yes"), 0, "No migration is pending")
}

func TestRunPlansPendingFilesOnce(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t, "a", "gone")
	count := countCommands(t, p)
	p.Write("main.tf", dataBlocks("c"))
	p.Write("migrations/1.hcl", migrationFile("state", "", "mv @a @b"))
	p.Write("migrations/2.hcl", migrationFile("state", "", "mv @b @c", "rm @gone"))

	expect(t, p.Surgeon("run", "--dry-run", "--markdown"), 0, "**State migrations:** 2 files to apply. Verified.", "```diff")
	if plans := count("plan"); plans != 1 {
		t.Errorf("%d plans, want 1", plans)
	}
	expect(t, p.Surgeon("run"), 1, "pass --yes")
	wantScripted(t, p, "terraform.tfstate", "serial 1: a=id-a gone=id-gone")
	if _, err := os.Stat(filepath.Join(p.Dir, "history.json")); err == nil {
		t.Error("a dry run made a history")
	}
	got := p.Surgeon("run", "--yes", "--json")
	expect(t, got, 0, `"written": true`, `"verified": true`, `"applied": true`)
	if err := oneDocument(got.Stdout); err != nil {
		t.Error(err)
	}
	wantScripted(t, p, "terraform.tfstate", "serial 2: c=id-a")
	if strings.Contains(p.Read("history.json"), "unfinished") {
		t.Error("the intent was left in the history")
	}

	p.Write("migrations/3.hcl", migrationFile("state", "", "rm @c"))
	for args, want := range map[string]string{"--status": "1.hcl\n2.hcl\n3.hcl\n", "--status all": "1.hcl\n2.hcl\n3.hcl\n", "--status unapplied": "3.hcl\n", "--status=unapplied": "3.hcl\n"} {
		if got := p.MustSurgeon(append([]string{"run"}, strings.Fields(args)...)...).Stdout; got != want {
			t.Errorf("%s lists %q, want %q", args, got, want)
		}
	}
	expect(t, p.Surgeon("run", "1.hcl", "--yes"), 1, "already applied")
}

func TestRunGates(t *testing.T) {
	t.Parallel()
	const output = "output \"new\" { value = 1 }\n"
	file := func(attributes string, actions ...string) string {
		return migrationFile("state", attributes, actions...)
	}
	for name, c := range map[string]struct {
		config string
		files  []string
		code   int
		text   string
	}{
		"a change fails":            {dataBlocks("b", "x", "new"), []string{file("", "mv @a @b")}, 2, "not allowed"},
		"an output fails":           {dataBlocks("b", "x") + output, []string{file("", "mv @a @b")}, 2, "output-only"},
		"outputs allowed":           {dataBlocks("b", "x") + output, []string{file("allow_output_changes = true", "mv @a @b")}, 0, "Verified"},
		"force":                     {dataBlocks("b", "x", "new"), []string{file("force = true", "mv @a @b")}, 0, "but 0.hcl sets force"},
		"force needs a plan":        {"output \"o\" { value = var.none }", []string{file("force = true", "mv @a @b")}, 1, "no plan could be made"},
		"skip_plan":                 {"output \"o\" { value = var.none }", []string{file("skip_plan = true", "mv @a @b")}, 0, "no plan was run"},
		"taint is intended":         {dataBlocks("a", "x"), []string{file("", "taint @a")}, 0, "Expected"},
		"no match is still planned": {dataBlocks("a"), []string{file("", "xmv none.* other.$1")}, 2, "destroy"},
		"force excuses its own":     {dataBlocks("b", "x"), []string{file("", "mv @a @b"), file("force = true", "rm @x")}, 0, "1.hcl sets force"},
		"force excuses no other":    {dataBlocks("b", "x"), []string{file("", "mv @a @typo"), file("force = true", "rm @x")}, 2, "terraform_data.typo"},
		"nor does skip_plan":        {dataBlocks("b", "x"), []string{file("skip_plan = true", "rm @x"), file("", "mv @a @b")}, 2, "terraform_data.x"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := scriptedProject(t, "a", "x")
			p.Write("main.tf", c.config)
			for i, text := range c.files {
				p.Write(fmt.Sprintf("migrations/%d.hcl", i), text)
			}
			before := p.Read("terraform.tfstate")
			expect(t, p.Surgeon("run", "--yes"), c.code, c.text)
			pending := p.MustSurgeon("run", "--status", "unapplied").Stdout
			if written := c.code == 0; written != (pending == "") || written == (p.Read("terraform.tfstate") == before) {
				t.Errorf("pending: %q, with the state:\n%s", pending, p.Read("terraform.tfstate"))
			}
		})
	}
}

func TestRunReportsEveryBadActionAndWritesNothing(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t, "a")
	p.Write("migrations/1.hcl", migrationFile("state", "skip_plan = true", "mv @a @b", "rm @typo"))
	p.Write("migrations/2.hcl", migrationFile("state", "skip_plan = true", "mv @none @c"))
	expect(t, p.Surgeon("run", "--yes"), 1, "1.hcl:4: rm terraform_data.typo", "2.hcl:3: mv terraform_data.none", "Nothing was written")
	expect(t, p.Surgeon("run", "--dry-run", "--markdown"), 1, "**State migrations:** failed.")
	wantScripted(t, p, "terraform.tfstate", "serial 1: a=id-a")
	p.Write("migrations/3.hcl", migrationFile("state", `dir = "nowhere"`, "rm @a"))
	expect(t, p.Surgeon("run", "--yes"), 1, "3.hcl: there is no directory nowhere")
}

func TestRunImports(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t, "a")
	count := countCommands(t, p)
	p.Write("main.tf", dataBlocks("b", "one", "two"))
	p.Write("migrations/1.hcl", migrationFile("state", "", "import @b 1", "import @none 2", "import @a 3"))
	expect(t, p.Surgeon("run", "--yes"), 1, "1.hcl:4: import terraform_data.none", "no block", "1.hcl:5: import terraform_data.a")

	earlier := count("plan")
	p.Write("migrations/1.hcl", migrationFile("state", "", "import @one 1", "mv @a @b"))
	p.Write("migrations/2.hcl", migrationFile("state", "", "import @two 2"))
	expect(t, p.Surgeon("run", "--yes"), 0, "Verified")
	wantScripted(t, p, "terraform.tfstate", "serial 2: b=id-a one=1 two=2")
	if plans := count("plan") - earlier; plans != 2 {
		t.Errorf("%d plans, want one to import and one to verify", plans)
	}

	p.Write("more.tf", "resource \"terraform_data\" \"differs\" { input = 1 }")
	p.Write("migrations/3.hcl", migrationFile("state", "force = true", "import @differs 3", "adopt @made 4"))
	expect(t, p.Surgeon("run", "--yes"), 0, "adopted.tf")
	wantScripted(t, p, "terraform.tfstate", "serial 3: b=id-a differs=3 made=4 one=1 two=2")
}

func TestRunReportsEveryBadID(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	p.Write("main.tf", "resource \"random_integer\" \"n\" {\n count = 3\n min = 1\n max = 9\n}")
	p.Write("migrations/1.hcl", migrationFile("state", "", "import random_integer.n[0] bad", "import random_integer.n[1] 5,1,9", "import random_integer.n[2] worse"))
	got := p.Surgeon("run", "--yes")
	if expect(t, got, 1, "1.hcl:3: import", "1.hcl:5: import"); strings.Contains(got.Stderr, "1.hcl:4") {
		t.Errorf("the good ID is blamed:\n%s", got)
	}
	wantScripted(t, p, "terraform.tfstate", "serial 1:")
}

func TestRunInitialisesDespiteALegacyProvider(t *testing.T) {
	t.Parallel()
	p, server := scriptedProject(t), testenv.StartHTTPState(t)
	server.SetState("/app", []byte(`{"version":4,"terraform_version":"0.12.31","serial":1,"lineage":"l","outputs":{},"resources":[
{"mode":"managed","type":"null_resource","name":"a","provider":"provider.null","instances":[{"schema_version":0,"attributes":{"id":"1","triggers":null}}]}]}`))
	p.Write("app/main.tf", fmt.Sprintf("resource \"null_resource\" \"a\" {}\nterraform {\n backend \"http\" { address = %q }\n}", server.URL+"/app"))
	p.Write("migrations/1.hcl", migrationFile("state", `dir = "app"`, "replace-provider registry.terraform.io/-/null hashicorp/null"))
	expect(t, p.Surgeon("run", "--yes"), 0, "Verified")
	p.MustRun("-chdir=app", "init")
	expect(t, p.Run("-chdir=app", "plan", "-detailed-exitcode"), 0)
}

func TestRunFindsSettingsBackendAndWorkspace(t *testing.T) {
	t.Parallel()
	p, server := scriptedProject(t, "a"), testenv.StartHTTPState(t)
	state := p.Read("terraform.tfstate")
	p.Write("plain.hcl", `tfmigrate { migration_dir = "other" }`)
	p.Env = append(p.Env, "TFMIGRATE_CONFIG=plain.hcl", "TF_WORKSPACE=dev")
	expect(t, p.Surgeon("run", "--yes"), 1, "name a migration file")
	expect(t, p.Surgeon("run", "--status"), 1, "no history")
	expect(t, p.Surgeon("run", "--config", ".tfmigrate.hcl"), 0, "No migration is pending")

	p.Write("terraform.tfstate.d/dev/terraform.tfstate", state)
	p.Write("terraform.tfstate.d/prod/terraform.tfstate", state)
	p.Write("other/default.hcl", migrationFile("state", "skip_plan = true", "mv @a @b"))
	p.Write("other/prod.hcl", migrationFile("state", "workspace = \"prod\"", "mv @a @c"))
	p.Write("main.tf", dataBlocks("c"))
	expect(t, p.Surgeon("run", "default.hcl", "prod.hcl", "--yes"), 0, "workspace prod: Verified")
	wantScripted(t, p, "terraform.tfstate", "serial 2: b=id-a")
	wantScripted(t, p, "terraform.tfstate.d/prod/terraform.tfstate", "serial 2: c=id-a")
	wantScripted(t, p, "terraform.tfstate.d/dev/terraform.tfstate", "serial 1: a=id-a")

	server.SetState("/app", []byte(state))
	p.Write("app/main.tf", dataBlocks("d")+"terraform {\n backend \"http\" {}\n}")
	p.Write("other/app.hcl", migrationFile("state", `dir = "app"`, "mv @a @d"))
	expect(t, p.Surgeon("run", "app.hcl", "--yes", "--backend-config", "address="+server.URL+"/app"), 0, "Verified")
	p.Write("stored", string(server.State("/app")))
	wantScripted(t, p, "stored", "serial 2: d=id-a")
}

func TestRunWaitsForTheHistory(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t, "a", "b")
	p.Write("migrations/1.hcl", migrationFile("state", "skip_plan = true", "mv @a @t", "mv @b @a", "mv @t @b"))
	held, err := local.New(filepath.Join(p.Dir, ".history.json.lock")).Lock(t.Context(), backend.NewLockInfo("another job"))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, p.Surgeon("run", "--yes"), 3, "locking the history")
	jobs := make(chan error)
	for range 3 {
		job := p.SurgeonCommand("run", "--yes", "--lock-timeout=1m")
		go func() { jobs <- job.Run() }()
	}
	if err := held.Unlock(t.Context()); err != nil {
		t.Error(err)
	}
	for range 3 {
		if err := <-jobs; err != nil {
			t.Error(err)
		}
	}
	wantScripted(t, p, "terraform.tfstate", "serial 2: a=id-b b=id-a")
}

func TestRunRecordsWorkThatTheStatesShow(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t, "b")
	p.Write("migrations/1.hcl", migrationFile("state", "force = true", "mv @a @b", "rm @gone"))
	expect(t, p.Surgeon("run", "--yes"), 2, "Only a clean plan")
	p.Write("main.tf", dataBlocks("b"))
	expect(t, p.Surgeon("run", "--yes"), 0, "the states show its work", "Recorded 1 migration")
	wantScripted(t, p, "terraform.tfstate", "serial 1: b=id-b")
	p.Write("migrations/2.hcl", migrationFile("state", "", "rm @typo"))
	expect(t, p.Surgeon("run", "--yes"), 1, "nothing in the state matches")
}

func TestRunSplitsAroundABackendMigration(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t, "a")
	p.Write("migrations/1.hcl", migrationFile("state", "skip_plan = true", "mv @a @b"))
	p.Write("migrations/2.hcl", "migration \"backend\" \"out\" {\nsource = \".\"\ndestination = \"new.tfstate\"\nskip_plan = true\n}")
	p.Write("migrations/3.hcl", migrationFile("state", "skip_plan = true", "mv @b @c"))
	expect(t, p.Surgeon("run", "--dry-run"), 0, "terraform_data.c", "Dry run")
	expect(t, p.Surgeon("run", "--yes"), 0, "Copied to")
	wantScripted(t, p, "terraform.tfstate", "serial 2: b=id-a")
	wantScripted(t, p, "new.tfstate", "serial 3: c=id-a")
}

func TestRunUpgradesThenEditsAndKeepsSecrets(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	p.Write("terraform.tfstate", `{"version":3,"terraform_version":"0.11.14","serial":4,"lineage":"l","modules":[{"path":["root"],"outputs":{},"resources":{
"null_resource.a":{"type":"null_resource","provider":"provider.null","primary":{"id":"1","attributes":{"id":"1","one":"x","two":"y"}}}}}]}`)
	p.Env = append(p.Env, "ONE=first-hush", "TWO=second-hush")
	p.Write("migrations/1.hcl", migrationFile("state", "skip_plan = true", "upgrade", "mv null_resource.a null_resource.b",
		"set null_resource.b one --value-env ONE", "set null_resource.b two --value-env TWO"))
	for _, flag := range []string{"--dry-run", "--markdown", "--json"} {
		got := p.Surgeon("run", "--dry-run", flag)
		if expect(t, got, 0, "null_resource.b"); strings.Contains(got.String(), "-hush") {
			t.Errorf("%s shows a secret:\n%s", flag, got)
		}
	}
	expect(t, p.Surgeon("run", "--yes"), 0, "format version 3 -> 4")
	if wantScripted(t, p, "terraform.tfstate", "serial 5: b=1"); strings.Count(p.Read("terraform.tfstate"), "-hush") != 2 {
		t.Error("the values were not set")
	}
}

func TestRunReleasesADeadJobsLockOnAnS3History(t *testing.T) {
	t.Parallel()
	p, moto := scriptedProject(t, "a"), testenv.StartMoto(t)
	moto.Python(t, `s3 = boto3.client("s3", region_name="us-east-1")
s3.create_bucket(Bucket="states")
s3.put_object(Bucket="states", Key="history.tflock", Body=json.dumps({"ID": "dead-job", "Who": "ci@runner"}))`)
	p.Env = append(p.Env, moto.Env()...)
	p.Write(".tfmigrate.hcl", strings.Replace(runSettings, `"local" { path = "history.json" }`, fmt.Sprintf(
		"\"s3\" {\nbucket = \"states\"\nkey = \"history\"\nregion = \"us-east-1\"\nendpoint = %q\nforce_path_style = true\nskip_metadata_api_check = true\n}", moto.URL), 1))
	p.Write("migrations/1.hcl", migrationFile("state", "skip_plan = true", "mv @a @b"))
	expect(t, p.Surgeon("run", "--yes"), 3, "--unlock-history dead-job")
	expect(t, p.Surgeon("run", "--unlock-history", "dead-job", "--yes"), 0, "Unlocked")
	expect(t, p.Surgeon("run", "--yes"), 0, "Recorded 1 migration")
	expect(t, p.Surgeon("run", "--yes"), 0, "No migration is pending")
	wantScripted(t, p, "terraform.tfstate", "serial 2: b=id-a")
}
