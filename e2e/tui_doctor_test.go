package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

// openDoctor starts the TUI, and waits until its doctor shows texts.
func openDoctor(p *testenv.Project, args []string, texts ...string) *testenv.Terminal {
	term := p.TUI(args...)
	term.Press("D")
	term.See(append(texts, "─ Doctor")...)
	return term
}

// commitReviewed commits the review that is on the screen, whose question must hold standing.
func commitReviewed(term *testenv.Terminal, standing string) {
	term.See("c commit")
	term.Press("c")
	term.See("Write this?")
	term.Until(standing, func(screen string) bool { return strings.Contains(strings.Join(strings.Fields(screen), " "), standing) })
	term.Press("y")
	term.See("Written as transaction")
}

var bareState = []string{"--state", "s.tfstate"}

func TestTUIDoctorAsksAChoice(t *testing.T) {
	t.Parallel()
	// With a byte order mark, whose cure is safe.
	p := testenv.NewProject(t, "terraform", map[string]string{"s.tfstate": "\ufeff" + damagedText(t, "dup-resource.tfstate")})
	if p.Run("state", "list", "-state=s.tfstate").Code == 0 {
		t.Fatal("Terraform loads the damaged state")
	}
	term := openDoctor(p, bareState, "[x] error", "[?] error", "1 open choice")
	term.Press("j", "\r")
	term.See("Leave it open", "keep-both", "Drops")
	term.Press("\r")
	term.SeeNo("Leave it open")
	term.See("1 open choice")
	term.Press("\r", "G", "\r")
	term.SeeNo("1 open choice")
	term.Press("c")
	commitReviewed(term, "Not verified")
	term.SeeNo("DAMAGED")
	expect(t, p.Run("state", "list", "-state=s.tfstate"), 0, "random_pet.name")
}

func TestTUIDoctorAsksALaterChoiceOnTheWay(t *testing.T) {
	t.Parallel()
	whole := damagedText(t, "dup-index-key.tfstate")
	cut, _, _ := strings.Cut(whole, `"name": "spare"`)
	p := testenv.NewProject(t, "terraform", map[string]string{"s.tfstate": cut})
	term := openDoctor(p, bareState, "[?] error", "truncated")
	term.Press("c")
	term.See("No cure is ticked or chosen")
	term.Press("\r", "j", "\r", "c")
	term.See("Choose: duplicate-instance")
	term.Press("j", "\r")
	commitReviewed(term, "Not verified")
	expect(t, p.Run("state", "list", "-state=s.tfstate"), 0, "random_id.n[0]")
}

func TestTUIDoctorLeavesAnUntickedCure(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"s.tfstate": `{"version":4,"terraform_version":"1.5.7","serial":"1","lineage":"l","outputs":{},"resources":[
		{"mode":"managed","type":"terraform_data","name":"a","provider":"provider[\"terraform.io/builtin/terraform\"]",
		"instances":[{"schema_version":0,"attributes":{"id":"a"},"dependencies":["terraform_data.lost"]}]}]}`})
	term := openDoctor(p, bareState, "2 cures ticked", "bad-serial")
	term.Press("j", " ")
	term.See("1 cure ticked", "[ ] note     dangling-dependency")
	term.Press("c")
	commitReviewed(term, "Not verified")
	if got := p.Read("s.tfstate"); serialIn(t, got) != 2 || !strings.Contains(got, "terraform_data.lost") {
		t.Errorf("want only the serial cured in:\n%s", got)
	}
}

func TestTUIDoctorRestoresAnEmptyFile(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "kept" {}`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("terraform.tfstate.backup", p.Read("terraform.tfstate"))
	p.Write("terraform.tfstate", "")
	term := openDoctor(p, nil, "[?] error", "terraform.tfstate.backup")
	term.Press("\r", "j", "\r", "c")
	commitReviewed(term, "Verified")
	term.See("kept")
	p.MustRun("plan", "-detailed-exitcode")
}

func TestTUIDoctorCuresConflictMarkersUnlessTheFileChanges(t *testing.T) {
	t.Parallel()
	conflict := damagedText(t, "git-conflict.tfstate")
	p := testenv.NewProject(t, "terraform", map[string]string{"s.tfstate": damagedText(t, "trailing-comma.tfstate")})
	term := openDoctor(p, bareState, "trailing-comma")
	p.Write("s.tfstate", conflict)
	term.Press("c")
	term.See("changed meanwhile", "git-conflict", "[x] error")
	term.Press("c")
	commitReviewed(term, "Not verified")
	expect(t, p.Run("state", "list", "-state=s.tfstate"), 0, spare)
}

func TestTUIDoctorSettlesATornWrite(t *testing.T) {
	t.Parallel()
	before := damagedText(t, "clean.tfstate")
	after := strings.ReplaceAll(before, "spare", "moved_elsewhere")
	torn := string([]byte{backend.SpoiledByte}) + after[1:strings.Index(after, "moved_elsewhere")+5]
	p := testenv.NewProject(t, "terraform", map[string]string{"s.tfstate": torn})
	location, err := filepath.EvalSymlinks(filepath.Join(p.Dir, "s.tfstate"))
	if err != nil {
		t.Fatal(err)
	}
	record := &journal.Record{Command: "tfsurgeon mv", States: []journal.State{{Location: location, Before: journal.NewCopy([]byte(before)), After: journal.NewCopy([]byte(after))}}}
	if err := journal.Open(testenv.Getenv(p.Env, "TFSURGEON_HOME")).Start(t.Context(), record); err != nil {
		t.Fatal(err)
	}
	record.Release()
	term := openDoctor(p, bareState, "unfinished-transaction", "DAMAGED")
	term.Press("c")
	term.See("Settle this?")
	term.Press("n")
	if term.SeeNo("Settle this?"); p.Read("s.tfstate") != torn {
		t.Fatal("written without a yes")
	}
	term.Press("c")
	term.See("Settle this?")
	term.Press("y")
	term.See("is now aborted", "No problems found")
	if term.SeeNo("DAMAGED"); p.Read("s.tfstate") != before {
		t.Error("the state before the transaction is not back")
	}
}

func TestTUIDoctorRepairsAStaleDigest(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `import boto3
boto3.client("s3").create_bucket(Bucket="states")
boto3.client("s3").put_object(Bucket="states", Key="k", Body='{"version":4,"serial":1,"lineage":"l","outputs":{},"resources":[]}')
db = boto3.client("dynamodb")
db.create_table(TableName="locks", BillingMode="PAY_PER_REQUEST", KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
    AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}])
db.put_item(TableName="locks", Item={"LockID": {"S": "states/k-md5"}, "Digest": {"S": "0" * 32}})`)
	p := testenv.NewProject(t, "terraform", nil)
	p.Env = append(p.Env, moto.Env()...)
	state := []string{"--state", "s3://states/k?dynamodb_table=locks&use_path_style=true"}
	term := openDoctor(p, state, "stale-digest", "DAMAGED", "1 open choice")
	term.Press("\r")
	term.See("Leave it open", "accept-object")
	term.Press("G", "\r")
	term.SeeNo("1 open choice")
	term.Press("c")
	term.See("Repair the digest?")
	term.Press("y")
	term.See("The digest is repaired", "No problems found")
	expect(t, p.Surgeon(append([]string{"doctor"}, state...)...), 0)
}
