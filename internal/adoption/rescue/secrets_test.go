package rescue

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestASecretThatTheApplyMayHaveInstalledIsInDoubt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`
resource "random_password" "db" {}
locals { login = "admin:${random_password.db.result}" }
resource "vm" "a" { login = local.login }
resource "vm" "b" { login = "guest" }
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := config.Graph()
	if err != nil {
		t.Fatal(err)
	}
	const generated = "random_password.db: Creating...\nrandom_password.db: Creation complete after 0s [id=none]\n"
	made, _ := quietInquiry(t)
	made.blocks = graph.Resources
	made.plan.Changes = []tfplan.Change{changeOf(tfplan.KindCreate, "random_password.db"), changeOf(tfplan.KindCreate, "vm.a")}
	if doubts := made.lostSecrets(); len(doubts) != 1 || !strings.Contains(doubts[0].Reason, "given it to vm.a") {
		t.Errorf("an object that may have been made: got %+v", doubts)
	}
	for name, c := range map[string]struct{ updated, log, want string }{
		"no log":                         {"vm.a", "", "may have generated it and given it to vm.a"},
		"a log of the update":            {"vm.a", generated + "vm.a: Modifying...\nvm.a: Modifications complete after 0s\n", "the log shows that the apply generated it"},
		"a plan that lacks both":         {"vm.a", "Plan: 0 to add, 0 to change, 1 to destroy.\nvm.c: Destroying...\n", ""},
		"an update that needs no secret": {"vm.b", "", ""},
	} {
		q, _ := quietInquiry(t)
		q.blocks = graph.Resources
		q.plan.Changes = []tfplan.Change{changeOf(tfplan.KindCreate, "random_password.db"), changeOf(tfplan.KindUpdate, c.updated)}
		if c.log != "" {
			q.Log = logOf(t, c.log)
		}
		doubts, _ := q.judge()
		if c.want == "" && len(doubts) > 0 {
			t.Errorf("%s: got %+v, want no doubt", name, doubts)
		}
		if c.want != "" && (len(doubts) != 1 || !strings.Contains(doubts[0].Reason, c.want)) {
			t.Errorf("%s: got %+v, want %q", name, doubts, c.want)
		}
	}
}
