package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
)

const migratedModule = "# Kept   as it is.\nresource \"terraform_data\" \"x\" {\n    input = \"in-${terraform.workspace}\"\n}\n"

// cutter stands between clients and the test's own servers, and cuts one connection.
type cutter struct {
	mu sync.Mutex
	// rule is asked about each piece that a client sends, until it has said yes once.
	rule func(sent []byte) bool
	// late lets that piece through, and loses the answer.
	late bool
}

func (c *cutter) arm(late bool, rule func([]byte) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rule, c.late = rule, late
}

// disarm reports whether the cut was made.
func (c *cutter) disarm() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	made := c.rule == nil
	c.rule = nil
	return made
}

func (c *cutter) decide(sent []byte) (cut, late bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cut = c.rule != nil && c.rule(sent); cut {
		c.rule = nil
	}
	return cut, c.late
}

// before returns a loopback address that leads to server.
func (c *cutter) before(t *testing.T, server string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go c.join(client, server)
		}
	}()
	return listener.Addr().String()
}

func (c *cutter) join(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	pump := func(to, from net.Conn, pass func([]byte) bool) {
		defer to.Close()
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil || !pass(buffer[:n]) {
				return
			}
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	loseAnswer := make(chan struct{}, 1)
	go pump(client, server, func([]byte) bool { return len(loseAnswer) == 0 })
	pump(server, client, func(sent []byte) bool {
		cut, late := c.decide(sent)
		if cut && late {
			loseAnswer <- struct{}{}
		}
		return !cut || late
	})
}

type migrationServers struct {
	moto     *testenv.Moto
	postgres *testenv.Postgres
	consul   *testenv.Consul
}

// urls name a state in s3, pg and consul, behind c.
func (s migrationServers) urls(t *testing.T, c *cutter) func(name string) []string {
	s3, pg, consul := c.before(t, strings.TrimPrefix(s.moto.URL, "http://")), c.before(t, fmt.Sprintf("127.0.0.1:%d", s.postgres.Port)), c.before(t, s.consul.Address)
	// Creating a workspace locks its whole database, and Terraform does not wait for that.
	database := "db_" + strings.ToLower(rand.Text())
	s.postgres.SQL(t, "postgres", "CREATE DATABASE "+database)
	return func(name string) []string {
		return []string{
			"s3://states/" + name + "?region=us-east-1&use_lockfile=true&use_path_style=true&skip_credentials_validation=true" +
				"&skip_requesting_account_id=true&skip_metadata_api_check=true&endpoints.s3=http://" + s3,
			"pg://postgres:hunter2secret@" + pg + "/" + database + "?sslmode=disable&schema_name=" + name,
			"consul://" + consul + "/" + name + "?scheme=http",
		}
	}
}

func TestMigrateBetweenBackends(t *testing.T) {
	t.Parallel()
	servers := migrationServers{testenv.StartMoto(t), testenv.StartPostgres(t), testenv.StartConsul(t)}
	servers.moto.Python(t, `boto3.client("s3", region_name="us-east-1").create_bucket(Bucket="states")`)
	t.Run("tour", func(t *testing.T) { t.Parallel(); migrationTour(t, servers) })
	for leg, name := range []string{"to s3", "to pg", "to consul"} {
		for _, late := range []bool{false, true} {
			t.Run(fmt.Sprintf("every cut %s, late %t", name, late), func(t *testing.T) { t.Parallel(); cutEveryRequest(t, servers, leg, late) })
		}
	}
}

// migrationTour takes three workspaces from local through s3, pg and consul to local, and loses an answer on each leg.
func migrationTour(t *testing.T, servers migrationServers) {
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": migratedModule})
	p.Init()
	workspaces, original := []string{"default", "prod", "staging"}, map[string]string{}
	for _, name := range workspaces {
		p.MustRun("workspace", "select", "-or-create", name)
		p.MustRun("apply", "-auto-approve")
		original[name] = p.MustSurgeon("pull").Stdout
	}
	c := &cutter{}
	for i, destination := range append(servers.urls(t, c)("tour"), "local:.") {
		// Consul's transactions carry the state in base64.
		c.arm(true, func(sent []byte) bool {
			return bytes.Contains(sent, []byte("in-prod")) || i >= 2 && bytes.Contains(sent, []byte("tour-env:prod"))
		})
		command := []string{"migrate", ".", destination, "--all-workspaces", "--yes", "--verify=clean", "--write-config"}
		got := p.Surgeon(command...)
		if !c.disarm() {
			t.Fatalf("no connection was cut:\n%s", got)
		}
		if got.Code != 0 {
			got = p.Surgeon(command...)
		}
		expect(t, got, 0, "After: Verified", "must not be used any more", "init -reconfigure")
		if all := got.Stdout + got.Stderr + p.Read("backend.tf"); strings.Contains(all, "hunter2secret") {
			t.Errorf("the password is shown:\n%s", all)
		}
		if i == 0 {
			expect(t, got, 0, "Move terraform.tfstate and terraform.tfstate.d out")
			for _, name := range []string{"terraform.tfstate", "terraform.tfstate.d"} {
				if err := os.Rename(filepath.Join(p.Dir, name), filepath.Join(t.TempDir(), name)); err != nil {
					t.Fatal(err)
				}
			}
		}
		if destination == "local:." {
			expect(t, got, 0, "loses its backend block", "delete .terraform/terraform.tfstate")
			if err := os.Remove(filepath.Join(p.Dir, ".terraform", "terraform.tfstate")); err != nil {
				t.Fatal(err)
			}
		}
		p.MustRun("init", "-reconfigure", "-input=false")
		for _, name := range workspaces {
			plan := p.Command("plan", "-detailed-exitcode", "-input=false")
			plan.Env = append(plan.Env, "TF_WORKSPACE="+name)
			expect(t, testenv.Capture(t, plan), 0, "No changes")
			if now := p.MustSurgeon("pull", "--workspace", name).Stdout; now != original[name] {
				t.Fatalf("at stop %d, %s holds:\n%s\nwant:\n%s", i, name, now, original[name])
			}
		}
		expect(t, p.Surgeon(command...), 0, "Nothing to do")
	}
	if p.Read("main.tf") != migratedModule {
		t.Error("main.tf was changed")
	}
	if err := filepath.WalkDir(testenv.Getenv(p.Env, "TFSURGEON_HOME"), func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(fileText(t, path), "hunter2secret") {
			t.Errorf("%s holds the password", path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func stateOfLineage(lineage string, serial int) string {
	return fmt.Sprintf(`{"version":4,"terraform_version":"1.5.7","serial":%d,"lineage":%q,"outputs":{"o":{"value":1.50,"type":"number"}},"resources":[],"extra":true}`+"\n", serial, lineage)
}

// cutEveryRequest cuts the first request, then the second, and so on. A lock that was left would stop the repeat.
func cutEveryRequest(t *testing.T, servers migrationServers, leg int, late bool) {
	c, state := &cutter{}, stateOfLineage("cut", 7)
	urls, source := servers.urls(t, c), filepath.Join(t.TempDir(), "source.tfstate")
	if err := os.WriteFile(source, []byte(state), 0o600); err != nil {
		t.Fatal(err)
	}
	env := testenv.Env(t)
	run := func(args ...string) testenv.Result {
		cmd := surgeonCommand(t, args...)
		cmd.Env = env
		return testenv.Capture(t, cmd)
	}
	for n := 1; ; n++ {
		destination, left := urls(fmt.Sprintf("cut_%t_%d", late, n))[leg], n
		c.arm(late, func([]byte) bool { left--; return left == 0 })
		first := run("migrate", source, destination, "--yes")
		if !c.disarm() {
			expect(t, first, 0, "Copied to")
			t.Logf("%d cuts", n-1)
			return
		}
		again := run("migrate", source, destination, "--yes")
		if again.Code != 0 || first.Code == 0 && !strings.Contains(again.Stdout, "Nothing to do") || strings.Contains(again.Stderr, "is unfinished") {
			t.Fatalf("cut %d:\n%s\nand then:\n%s", n, first, again)
		}
		if got := run("pull", "--state", destination); got.Stdout != state {
			t.Fatalf("cut %d left:\n%s", n, got)
		}
	}
}

func TestMigrateWritesConfigurationThatCanBeUndone(t *testing.T) {
	t.Parallel()
	config := "terraform {\r\n\trequired_version=\">= 1\" # odd\r\n\tbackend \"local\" { path = \"old.tfstate\" }\r\n}\r\n"
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": migratedModule, "settings.tf": config})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	state := p.Read("old.tfstate")

	p.Write("more.tf", `resource "terraform_data" "pending" {}`)
	expect(t, p.Surgeon("migrate", ".", "new.tfstate", "--yes", "--verify=clean"), 2, "Nothing was written")
	p.Write("more.tf", "")
	p.Write("terraform.tfstate.d/prod/terraform.tfstate", stateOfLineage("prod", 1))
	expect(t, p.Surgeon("migrate", ".", "new.tfstate", "--yes", "--write-config"), 1, "other workspaces", "(prod)")
	if err := os.RemoveAll(filepath.Join(p.Dir, "terraform.tfstate.d")); err != nil {
		t.Fatal(err)
	}

	held, err := local.New(filepath.Join(p.Dir, "old.tfstate")).Lock(t.Context(), backend.NewLockInfo("apply"))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, p.Surgeon("migrate", ".", "new.tfstate", "--yes"), 3, "is locked")
	if err := held.Unlock(t.Context()); err != nil {
		t.Fatal(err)
	}

	got := p.MustSurgeon("migrate", ".", "new.tfstate", "--yes", "--write-config")
	if want := strings.Replace(config, `{ path = "old.tfstate" }`, "{\r\n\t\tpath = \"new.tfstate\"\r\n\t}", 1); p.Read("settings.tf") != want {
		t.Errorf("got %q, want %q", p.Read("settings.tf"), want)
	}
	p.MustSurgeon("undo", regexp.MustCompile(`undo (\S+)`).FindStringSubmatch(got.Stdout)[1], "--yes")
	if p.Read("settings.tf") != config || p.Read("old.tfstate") != state || p.Read("new.tfstate") != state {
		t.Error("undo must restore the configuration, and leave both states")
	}
}

const stateEncryption = `terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = "a passphrase for a test"
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}
`

func TestMigrateKeepsEncryptedStateEncrypted(t *testing.T) {
	t.Parallel()
	files := map[string]string{"main.tf": migratedModule + stateEncryption}
	p, other := testenv.NewProject(t, "tofu", files), testenv.NewProject(t, "tofu", files)
	p.Init()
	other.Init()
	p.MustRun("apply", "-auto-approve")
	expect(t, p.Surgeon("migrate", ".", "copy.tfstate", "--yes"), 0, "After: Verified")
	if copied := p.Read("copy.tfstate"); copied != p.Read("terraform.tfstate") || strings.Contains(copied, "in-default") {
		t.Errorf("the copy is not the source's ciphertext:\n%s", copied)
	}
	expect(t, p.Surgeon("migrate", ".", other.Dir, "--yes", "--verify=off"), 0)
	if other.Read("terraform.tfstate") != p.Read("terraform.tfstate") {
		t.Error("a root module with the same keys did not get the same bytes")
	}
	expect(t, other.Run("plan", "-detailed-exitcode"), 0)
	expect(t, p.Surgeon("migrate", ".", other.Dir, "--yes", "--verify=off"), 0, "Nothing to do")
	if strings.Contains(other.Read("terraform.tfstate"), "in-default") {
		t.Error("the state was stored in the clear")
	}
}

func TestMigrateFromList(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"taken.tfstate": stateOfLineage("stranger", 3),
		"twice.csv":     "./0.tfstate,new/same.tfstate\n./1.tfstate,new/../new/same.tfstate\n",
	}
	list := "\ufeffStates to move\r\nOwner;Destination;Source\r\nops;taken.tfstate;0.tfstate\r\nops;new/gone.tfstate;missing.tfstate\r\n"
	for i := range 9 {
		files[fmt.Sprintf("%d.tfstate", i)] = stateOfLineage(fmt.Sprint(i), i)
		if i > 0 {
			list += fmt.Sprintf("ops;new/%d.tfstate;%[1]d.tfstate\r\n", i)
		}
	}
	files["moves.csv"] = list
	p := testenv.NewProject(t, "terraform", files)
	expect(t, p.Surgeon("migrate", "--from", "twice.csv", "--yes"), 1, "twice.csv:2", "also the destination of twice.csv:1")
	expect(t, p.Surgeon("migrate", "--from", "moves.csv", "--dry-run"), 1, "Dry run", "2 of 10 rows failed")
	expect(t, p.Surgeon("migrate", "1.tfstate", "new/1.tfstate"), 1, "pass --yes")
	if _, err := os.Stat(filepath.Join(p.Dir, "new")); err == nil {
		t.Fatal("something was written")
	}
	expect(t, p.Surgeon("migrate", "--from", "moves.csv", "--yes"), 1, "8 migrated, 0 already there, 2 failed", "moves.csv:3: the destination is occupied", "Migrating 8/8")
	for i := 1; i < 9; i++ {
		if got := p.Read(fmt.Sprintf("new/%d.tfstate", i)); got != files[fmt.Sprintf("%d.tfstate", i)] {
			t.Errorf("copy %d is %s", i, got)
		}
	}
	var report struct {
		Failed int
		Rows   []struct {
			Written bool
			States  []struct{ Action, Backup string }
		}
	}
	got := p.Surgeon("migrate", "--from", "moves.csv", "--yes", "--overwrite", "--json")
	if err := json.Unmarshal([]byte(got.Stdout), &report); err != nil || report.Failed != 1 || report.Rows[2].Written || report.Rows[2].States[0].Action != "present" {
		t.Fatalf("%v:\n%s", err, got)
	}
	if fileText(t, report.Rows[0].States[0].Backup) != files["taken.tfstate"] {
		t.Error("the backup is not what was replaced")
	}
}
