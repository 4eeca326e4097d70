package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const versionedBucket = `s3 = boto3.client("s3")
s3.create_bucket(Bucket="states")
s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})
`

type objectEvent struct {
	Name, Action, Address, Restore string
	Attributes                     []string
}

// objectEvents decodes history --object, oldest first, and requires these actions and addresses.
func objectEvents(t *testing.T, got testenv.Result, want ...string) []objectEvent {
	t.Helper()
	var document struct{ Events []objectEvent }
	if err := json.Unmarshal([]byte(got.Stdout), &document); err != nil {
		t.Fatalf("%v: %s", err, got)
	}
	slices.Reverse(document.Events)
	var story []string
	for _, e := range document.Events {
		story = append(story, strings.Join(append([]string{e.Action, e.Address}, e.Attributes...), " "))
	}
	if !slices.Equal(story, want) {
		t.Fatalf("want %q, got %q in:\n%s", want, story, got)
	}
	return document.Events
}

func TestOneObjectComesBackAfterTerraformDroppedIt(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, versionedBucket)
	const config = `terraform {
  backend "s3" {
    bucket         = "states"
    key            = "k"
    use_path_style = true
    use_lockfile   = true
  }
}
resource "terraform_data" "db" {}
`
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": config})
	p.Env = append(p.Env, moto.Env()...)
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.MustRun("state", "rm", "terraform_data.db")
	p.Write("main.tf", config+`resource "terraform_data" "later" {}`)
	p.MustRun("apply", "-auto-approve", "-target", "terraform_data.later")

	fetches := func() (n int) {
		for _, request := range moto.Requests() {
			if strings.HasPrefix(request, "GET /states/k") && !strings.Contains(request, ".tflock") {
				n++
			}
		}
		return n
	}
	var events []objectEvent
	for _, want := range []int{3, 0} {
		before := fetches()
		events = objectEvents(t, p.MustSurgeon("history", "--object", "terraform_data.db", "--json"), "added terraform_data.db", "removed terraform_data.db")
		if got := fetches() - before; got != want {
			t.Errorf("%d versions were fetched, want %d", got, want)
		}
	}
	good := events[0].Name[:len("version:")+8]
	dropped := events[1].Name
	expect(t, p.Surgeon("verify", "--state", good), 2, "terraform_data.later")
	expect(t, p.Surgeon("doctor", "--state", good), 0)
	expect(t, p.Surgeon("explain", "--state", good), 2, "terraform_data.later")
	p.TUI("--state", good).See("terraform_data.db", "read-only")
	expect(t, p.Surgeon("rm", "terraform_data.db", "--state", good, "--dry-run"), 1, "read-only")

	expect(t, p.Surgeon("history", "restore", good, "terraform_data.db", "--yes"), 0, "Verified")
	p.MustRun("plan", "-detailed-exitcode")
	expect(t, p.Surgeon("undo", "--yes", "--verify=off"), 0, "- terraform_data.db")
	expect(t, p.Surgeon("undo", dropped, "--yes"), 0, "+ terraform_data.db", "Verified")
	p.MustRun("plan", "-detailed-exitcode")

	// All within a second or so, which is as exact as the bucket's times are.
	moto.Python(t, `s3 = boto3.client("s3")
body = s3.get_object(Bucket="states", Key="k")["Body"].read()
s3.put_object(Bucket="states", Key="k", Body=body[:40])
s3.delete_object(Bucket="states", Key="k")
s3.put_object(Bucket="states", Key="k", Body=body)
s3.put_object(Bucket="states", Key="k", Body=body)
s3.delete_object(Bucket="states", Key="k")`)
	damaged := p.Surgeon("history", "--object", "terraform_data.later", "--json")
	expect(t, damaged, 2, `"complete": false`, "truncated")
	events = objectEvents(t, damaged, "added terraform_data.later", "removed terraform_data.later", "added terraform_data.later", "removed terraform_data.later")
	expect(t, p.Surgeon("history", events[2].Name), 0, "marks the deletion")
	expect(t, p.Surgeon("list", "--state", events[3].Name), 1, "marks the deletion")
	expect(t, p.Surgeon("undo", events[3].Name, "--yes", "--verify=off"), 0, "Written")
	expect(t, p.Surgeon("list"), 0, "terraform_data.db", "terraform_data.later")
}

func TestAnObjectsHistoryInEachStore(t *testing.T) {
	t.Parallel()
	t.Run("s3", func(t *testing.T) {
		t.Parallel()
		moto := testenv.StartMoto(t)
		moto.Python(t, versionedBucket)
		followAndRestore(t, "s3://states/app?use_path_style=true&use_lockfile=true", moto.Env())
	})
	t.Run("gcs", func(t *testing.T) {
		t.Parallel()
		server := testenv.StartGCS(t)
		followAndRestore(t, "gs://"+server.NewBucket(t, true)+"/app?storage_custom_endpoint="+server.Endpoint(), server.Env())
	})
	t.Run("azurerm snapshots", func(t *testing.T) {
		t.Parallel()
		server := testenv.StartAzurite(t)
		credential, err := container.NewSharedKeyCredential(testenv.AzuriteAccount, server.Key)
		if err != nil {
			t.Fatal(err)
		}
		options := &container.ClientOptions{ClientOptions: azcore.ClientOptions{Transport: &http.Client{Transport: server.Transport}}}
		client, err := container.NewClientWithSharedKeyCredential("https://"+testenv.AzuriteHost+"/states", credential, options)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := client.Create(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		url := fmt.Sprintf("azurerm://%s/states/app?snapshot=true&metadata_host=%s", testenv.AzuriteAccount, server.MetadataHost)
		followAndRestore(t, url, append(server.Env(), "ARM_ACCESS_KEY="+server.Key))
	})
}

// followAndRestore writes a state from one machine, and goes back in it from another.
func followAndRestore(t *testing.T, url string, storeEnv []string) {
	machine := func() func(stdin string, args ...string) testenv.Result {
		env := append(testenv.Env(t), storeEnv...)
		return func(stdin string, args ...string) testenv.Result {
			cmd := surgeonCommand(t, args...)
			if !slices.Contains(args, "--state") {
				cmd.Args = append(cmd.Args, "--state", url)
			}
			cmd.Env = env
			cmd.Stdin = strings.NewReader(stdin)
			return testenv.Capture(t, cmd)
		}
	}
	theirs := machine()
	ours := machine()
	resource := func(name string) string {
		return fmt.Sprintf(`{"mode":"managed","type":"a_b","name":%q,"provider":"provider[\"registry.terraform.io/hashicorp/a\"]",`+
			`"instances":[{"schema_version":0,"attributes":{"id":"id-%[1]s","size":1,"password":"hunter2hunter2"}}]}`, name)
	}
	state := `{"version":4,"serial":1,"lineage":"l","resources":[` + resource("db") + "," + resource("web") + "]}"
	expect(t, theirs(state, "push", "-", "--create", "--yes"), 0)
	for _, line := range []string{"set a_b.db size 2", "mv a_b.db a_b.main", "rm a_b.main", "set a_b.web size 5", "set a_b.web size 6"} {
		expect(t, theirs("", append(strings.Fields(line), "--yes")...), 0)
	}

	story := []string{"added a_b.db", "changed a_b.db size", "moved a_b.main", "removed a_b.main"}
	objectEvents(t, theirs("", "history", "--object", "a_b.main", "--json"), story...)
	events := objectEvents(t, ours("", "history", "--object", "a_b.db", "--json"), story...)
	if listed := theirs("", "history"); strings.Count(listed.Stdout, "\n") != 7 || !strings.Contains(listed.Stdout, "- a_b.main") {
		t.Errorf("want a heading and each of six writes once:\n%s", listed)
	}
	first := strings.TrimPrefix(events[0].Name, "version:")
	expect(t, ours("", "list", "--state", url+"&version="+first), 0, "a_b.db")
	expect(t, ours("", "list", "--state", url+"&version="), 1, "needs its ID")
	expect(t, ours("", "rm", "a_b.db", "--yes", "--state", url+"&version="+first), 1, "read-only")
	expect(t, ours("", "undo", events[1].Name, "--yes"), 1, "a_b.db is no longer in the state")

	pasted := strings.Fields(strings.ReplaceAll(events[3].Restore, "'", ""))[1:]
	expect(t, ours("", append(pasted, "--yes")...), 0, "+ a_b.main")
	expect(t, ours("", "history", "restore", events[0].Name, "a_b.d*", "--yes"), 0, "a_b.db is now a_b.main", "2 -> 1")
	expect(t, ours("", "undo", events[2].Name, "--yes"), 0, "a_b.main -> a_b.db")
	want := strings.Replace(state, `"id-web","size":1`, `"id-web","size":6`, 1)
	expect(t, ours(want, "diff", "-"), 0)
}
