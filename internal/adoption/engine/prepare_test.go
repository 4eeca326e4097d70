package engine_test

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var defaults engine.Options

func TestImportsABatchInTwoPlans(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	eachTool(t, func(t *testing.T, tool string) {
		m := newModule(t, tool, map[string]string{
			"main.tf": `provider "random" { alias = "other" }
resource "terraform_data" "first" {}
module "m" {
  source    = "./m"
  for_each  = toset(["a.b"])
  providers = { random = random.other }
}
resource "random_id" "counted" {
  count       = 1
  byte_length = 3
  depends_on  = [terraform_data.first]
}`,
			"m/main.tf.json": `{"terraform":{"required_providers":{"random":{"source":"hashicorp/random"}}},
"resource":{"random_id":{"keyed":{"for_each":{"k":3},"byte_length":"${each.value}"}}}}`,
		})
		m.MustRun("apply", "-auto-approve", "-target=terraform_data.first")
		proposal := m.adopt(defaults, request("random_id.counted[0]", "AAAA"), request(`module.m["a.b"].random_id.keyed["k"]`, "BBBB"))
		if m.plans != 2 || len(proposal.Files) != 0 {
			t.Errorf("%d plans, files %v", m.plans, proposal.Files)
		}
		contains(t, strings.Join(strings.Fields(string(proposal.State)), ""), `"dependencies":["terraform_data.first"]`, `hashicorp/random\"].other"`)
	})
}

func TestGeneratesBlocksAndKeepsSecretsOut(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	const password = `hunter2-${not}-%{code}`
	eachTool(t, func(t *testing.T, tool string) {
		m := newModule(t, tool, map[string]string{
			"main.tf": useRandom + `provider "random" { alias = "other" }`, "adopted.tf": "# mine\n", ".gitignore": "*.log",
		})
		keyed := request(`random_id.keyed["a b"]`, "${x}-,AAAA")
		keyed.Provider = "random.other"
		proposal := m.adopt(defaults, keyed, request("random_id.held", "BBBB", "keepers.db_password="+password), request("random_password.p", password+"2"))
		contains(t, m.Read("adopted.tf"), "# mine resource", `provider = random.other for_each = toset(["a b"])`, `prefix = "$${x}-"`,
			"db_password = var.held_keepers_db_password", "sensitive = true")
		lacks(t, m.Read("adopted.tf"), "hunter2", "null", "b64")
		contains(t, m.Read(".gitignore"), "*.log /adopted.secrets.auto.tfvars")
		for _, file := range proposal.Files {
			if strings.Contains(string(file.Content), "hunter2") && (file.Mode != 0o600 || !file.Secret) {
				t.Errorf("%s holds the secret with mode %v", file.Path, file.Mode)
			}
		}
		lacks(t, shown(proposal.Objects[1])+shown(proposal.Objects[2]), "hunter2")
		m.MustRun("fmt", "-check", "adopted.tf", "adopted.secrets.auto.tfvars")
	})
}

func TestCorrectsDefaultsAndMarksInTheState(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	eachTool(t, func(t *testing.T, tool string) {
		m := newModule(t, tool, map[string]string{"main.tf": `resource "random_password" "p" {
  length  = 8
  special = false
  keepers = { owner = sensitive("someone") }
  lifecycle { prevent_destroy = true }
}`})
		proposal := m.adopt(defaults, request("random_password.p", "Abcdef12"))
		contains(t, shown(proposal.Objects[0]), `"kind":"state","path":"special"`, `"kind":"sensitivity"`)
		lacks(t, shown(proposal.Objects[0]), "Abcdef12", "someone")
		contains(t, string(proposal.State), "Abcdef12")
	})
}

func TestNeverHidesARealDifference(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{
		"main.tf":   `resource "random_password" "p" { length = 20 }`,
		"j.tf.json": `{"resource":{"random_id":{"j":{"byte_length":3,"prefix":"new"}}}}`,
		"slow.tf":   "resource \"random_password\" \"slow\" {\n length = 8\n special = false\n}",
	})
	o := m.refuse(defaults, request("random_password.p", "Abcdef12"), engine.ErrDiffers, "main.tf line 1")
	if want := (report.Difference{Path: "length", Actual: "8", Configured: "20", Replaces: true}); len(o.Differences) != 1 || o.Differences[0] != want || o.Suggested != "length = 8\n" {
		t.Errorf("got %+v", o)
	}
	contains(t, m.refuse(defaults, request("random_id.j", "${old},AAAA"), engine.ErrDiffers, "j.tf.json").Suggested, `"prefix": "$${old}"`)
	m.refuse(defaults, request("random_id.j", "AAAA"), engine.ErrDiffers, "PREFIX,ID")
	m.refuse(engine.Options{MaxRounds: 1}, request("random_password.slow", "Abcdef12"), engine.ErrDiffers, "--max-rounds")
}

func TestDifferencesMaskSecretsUnlessAsked(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"main.tf": `resource "random_id" "a" {
  byte_length = 3
  prefix      = sensitive("configured-")
}`})
	r := request("random_id.a", "actual-,AAAA")
	lacks(t, shown(m.refuse(defaults, r, engine.ErrDiffers, "")), "configured-", "actual-")
	contains(t, shown(m.refuse(engine.Options{ShowSensitive: true}, r, engine.ErrDiffers, "")), "configured-", "actual-")
}

func TestEncryptedPlans(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "tofu", map[string]string{"real.txt": "hello", "main.tf": `terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = "only-for-this-test-only"
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    plan { method = method.aes_gcm.m }
  }
}
resource "random_id" "a" { byte_length = 3 }
resource "local_file" "f" {
  filename   = "real.txt"
  content    = "hello"
  depends_on = [random_id.a]
}`})
	proposal := m.adopt(defaults, request("random_id.a", "AAAA"), request("local_file.f", sum("hello")))
	contains(t, string(proposal.State), `"dependencies":["random_id.a"]`)
}

func sum(text string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(text))) }

func TestSkeletons(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	eachTool(t, func(t *testing.T, tool string) {
		m := newModule(t, tool, map[string]string{"real.txt": "hello", "main.tf": `variable "dir" {}
resource "local_file" "f" {
  filename = "${var.dir}/real.txt"
  content  = "hello"
}
resource "null_resource" "n" { triggers = { file = local_file.f.id } }`})
		m.Write("terraform.tfvars", fmt.Sprintf("dir = %q\n", m.Dir))
		m.refuse(defaults, request("local_file.f", sum("other")), engine.ErrNotFound, "")
		if tool == "terraform" {
			m.Write("wrong_override.tf", `resource "local_file" "f" { content = "goodbye" }`)
			m.refuse(defaults, request("local_file.f", sum("hello")), engine.ErrDiffers, "not what the object holds")
			m.Write("wrong_override.tf", "")
		}
		proposal := m.prepare(defaults, request("local_file.f", sum("hello")))
		if o := proposal.Objects[0]; o.Err != nil || o.Method != "skeleton" || !o.Verified || m.plans > 5 {
			t.Fatalf("%d plans gave %+v", m.plans, o)
		}
		contains(t, shown(proposal.Objects[0]), "not that every argument matches", `"kind":"unchecked","path":"file_permission"`, "it matches the checksum")
		lacks(t, shown(proposal.Objects[0]), `"path":"filename"`)
		m.store(proposal)
		skeleton := engine.Options{Mode: engine.ModeSkeleton}
		m.refuse(skeleton, request("null_resource.n", "123"), engine.ErrUnverified, "--allow-unverified")
		skeleton.AllowUnverified = true
		if o := m.adopt(skeleton, request("null_resource.n", "123")).Objects[0]; o.Verified {
			t.Errorf("called verified: %+v", o)
		}
		contains(t, m.Read("terraform.tfstate"), `"local_file.f"`)
		lacks(t, m.Read("terraform.tfstate"), "twin")
	})
}

func TestSkeletonLikeASibling(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"b.txt": "same", "main.tf": `resource "local_file" "a" {
  filename        = "a.txt"
  content         = "same"
  file_permission = "0640"
}`})
	m.MustRun("apply", "-auto-approve")
	like := request("local_file.b", sum("same"))
	like.Like = "local_file.a"
	m.refuse(defaults, like, engine.ErrManaged, "local_file.a")
	like.Set = []string{"filename=" + filepath.Join(m.Dir, "b.txt")}
	m.adopt(defaults, like)
	contains(t, m.Read("adopted.tf"), `file_permission = "0640"`, `b.txt"`)
}

func TestBlocksForChildModules(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{
		"main.tf":   useRandom + "module \"once\" { source = \"./once\" }\nmodule \"many\" {\n source = \"./many\"\n count = 2\n}",
		"once/m.tf": "", "many/m.tf": "",
	})
	contains(t, m.refuse(defaults, request("module.many[1].random_id.r", "AAAA"), engine.ErrNeedsBlock, "count or for_each").Block,
		`resource "random_id" "r" { byte_length = 3 }`)
	o := m.refuse(defaults, request("module.once.random_id.s", "AAAA", "keepers.password=hunter22"), engine.ErrNeedsBlock, "secret")
	lacks(t, shown(o), "hunter22")
	m.adopt(defaults, request("module.once.random_id.r", "AAAA"))
	contains(t, m.Read("once/adopted.tf"), "byte_length = 3")
}

func TestBadRequests(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"main.tf": `provider "random" { alias = "other" }
resource "random_id" "a" { byte_length = 3 }
resource "random_id" "b" { byte_length = 3 }
resource "random_id" "elsewhere" {
  provider    = random.other
  byte_length = 3
}
resource "random_id" "n" {
  count       = 1
  byte_length = 3
}
resource "null_resource" "none" {}`})
	proposal := m.prepare(defaults, request("random_id.a", "AAAA"), request("random_id.b", "!"), request("random_id.n[0]", "AAAA"), request("random_id.elsewhere", "AAAA"))
	if o := proposal.Objects; o[0].Err != nil || o[1].Err == nil || !errors.Is(o[2].Err, engine.ErrManaged) || o[3].Err != nil {
		t.Fatalf("one object's failure should cost only that object: %+v", o)
	}
	m.store(proposal)
	m.refuse(defaults, request("random_id.a", "BBBB"), engine.ErrManaged, "this address")
	m.refuse(defaults, request("random_id.b", "AAAA"), engine.ErrManaged, "random_id.a")
	m.refuse(engine.Options{Mode: engine.ModeImport}, request("null_resource.none", "1"), nil, "cannot be imported")
	for says, r := range map[string]engine.Request{
		"no such instance":       request("random_id.n[4]", "BBBB"),
		"has count":              request("random_id.n", "BBBB"),
		"neither count":          request("random_id.b[0]", "BBBB"),
		"data source":            request("data.random_id.b", "BBBB"),
		"ID is empty":            request("random_id.b", " "),
		"does not call module.x": request("module.x.random_id.b", "BBBB"),
		"no resource type":       request("random_typo.b", "BBBB"),
		"instances before":       request("random_id.new[2]", "BBBB"),
		"no attribute typo":      request("random_id.b", "BBBB", "typo=1"),
		"must be a number":       request("random_id.b", "BBBB", "byte_length=x"),
		"no provider random.x":   {Address: "random_id.new", ID: "BBBB", Provider: "random.x"},
		"leave out --provider":   {Address: "random_id.b", ID: "BBBB", Provider: "random.other"},
	} {
		m.refuse(defaults, r, nil, says)
	}
}

func TestEmitThenAdopt(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"main.tf": `resource "random_id" "a" {
  byte_length = 3
  prefix      = "$${x}"
}`})
	emit := engine.Options{Emit: true}
	proposal := m.prepare(emit, request("random_id.a", "${x},AAAA"))
	if proposal.State != nil || m.plans != 2 || len(proposal.Files) != 1 {
		t.Fatalf("%d plans gave %+v", m.plans, proposal)
	}
	m.Write(proposal.Files[0].Path, string(proposal.Files[0].Content))
	if again := m.prepare(emit, request("random_id.a", "${x},AAAA")); len(again.Files) > 0 {
		t.Error("the block was emitted twice")
	}
	m.refuse(emit, request("random_password.p", "hunter22"), nil, "must not enter")
	lacks(t, shown(m.refuse(emit, request("random_bytes.c", "c2VjcmV0c2VjcmV0OTk5"), nil, "must not enter")), "c2VjcmV0")
	lacks(t, shown(m.refuse(emit, engine.Request{Type: "random_password", ID: "hunter22"}, nil, "must not enter")), "hunter22")
	m.refuse(defaults, request("random_id.a", "BBBB"), nil, "another ID")
	m.adopt(defaults, request("random_id.a", "${x},AAAA"))
}

func TestLegacyStatesKeepTheirVersion(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	for _, version := range []int{1, 3} {
		t.Run(fmt.Sprint("version ", version), func(t *testing.T) {
			m := newModule(t, "terraform-0.11.14", map[string]string{
				"terraform.tfstate": fmt.Sprintf(`{"version":%d,"serial":4,"modules":[{"path":["root"],"outputs":{},"resources":{}}]}`, version),
				"real.txt":          "hello",
				"main.tf": `variable "dir" {}
module "m" { source = "./m" }
resource "random_id" "i" { byte_length = 3 }
resource "local_file" "f" {
  filename = "${var.dir}/real.txt"
  content  = "hello"
}`,
				"m/main.tf": `resource "null_resource" "n" {
  count = 2
  triggers { "a.b" = "n${count.index}" }
}`})
			m.Write("terraform.tfvars", fmt.Sprintf("dir = %q\n", m.Dir))
			m.refuse(defaults, request("local_file.f", sum("other")), engine.ErrNotFound, "")
			m.refuse(defaults, request("module.m.null_resource.n[0]", "1"), engine.ErrUnverified, "")
			m.refuse(defaults, request("random_id.i", "AAAAAAAA"), engine.ErrDiffers, "")
			proposal := m.adopt(engine.Options{AllowUnverified: true}, request("local_file.f", sum("hello")), request("random_id.i", "AAAA"),
				request("module.m.null_resource.n[0]", "1"), request("module.m.null_resource.n[1]", "2"))
			if o := proposal.Objects; !o[0].Verified || o[0].Method != "skeleton" || o[1].Method != "import" || o[2].Verified {
				t.Errorf("got %+v", o)
			}
			contains(t, strings.Join(strings.Fields(string(proposal.State)), ""), fmt.Sprintf(`{"version":%d,"serial":5,`, version), `"triggers.a.b":"n1"`)
		})
	}
}

func TestLegacySetLikeAndDifferences(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform-0.11.14", map[string]string{
		"terraform.tfstate": `{"version":3,"serial":1,"modules":[{"path":["root"],"outputs":{},"resources":{}}]}`,
		"main.tf": `resource "random_id" "a" { byte_length = 3 }
resource "random_id" "b" {
  byte_length = "${random_id.a.byte_length}"
  keepers     = { owner = "me" }
}`})
	o := m.refuse(defaults, request("random_id.a", "AAAAAAAA"), engine.ErrDiffers, "main.tf")
	if len(o.Differences) != 1 || o.Differences[0].Path != "byte_length" || o.Differences[0].Actual != `"6"` {
		t.Errorf("got %+v", o)
	}
	m.refuse(defaults, request("random_id.absent", "AAAA"), engine.ErrNeedsBlock, "no schemas")
	m.store(m.prepare(defaults, request("random_id.a", "AAAA")))
	like := engine.Request{Address: "random_id.b", ID: "BBBB", Like: "random_id.a"}
	if o := m.prepare(engine.Options{AllowUnverified: true}, like).Objects[0]; o.Err != nil || o.Method != "skeleton" {
		t.Errorf("got %+v", o)
	}
	m.adopt(defaults, request("random_id.b", "BBBB", "keepers.owner=me"))
	contains(t, m.Read("terraform.tfstate"), `"keepers.%":"1"`)
}

func TestOnlyTheNewObjectAndTheSerialChange(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"main.tf": `resource "random_id" "a" { byte_length = 3 }`})
	m.MustRun("apply", "-auto-approve")
	m.Write("terraform.tfstate", strings.Replace(m.Read("terraform.tfstate"), `"outputs"`, `"unknown": 1.50, "outputs"`, 1))
	before, err := statefile.Parse([]byte(m.Read("terraform.tfstate")))
	m.must(err)
	after, err := statefile.Parse(m.adopt(defaults, request("random_id.b[0]", "BBBB")).State)
	m.must(err)
	contains(t, m.Read("adopted.tf"), "count = 1")
	contains(t, string(after.Text()), `{ "mode": "managed", "type": "random_id", "name": "b", "provider": `, `"instances": [ { "index_key": 0, "schema_version": 0, "attributes": {`)
	editor, err := after.Edit()
	m.must(err)
	m.must(editor.Remove(after.Objects()[1].Ref()))
	editor.SetSerial(after.Serial() - 1)
	if text, err := editor.Bytes(); err != nil || string(text) != string(before.Text()) {
		t.Errorf("without the new object the state is %s (%v), not %s", text, err, before.Text())
	}
}

func TestSkeletonInAKeyedModuleBesidePendingChanges(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"a b.txt": "hello", "main.tf": `provider "local" { alias = "other" }
resource "terraform_data" "pending" {}
module "m" {
  source    = "./m"
  for_each  = toset(["a b", "c"])
  name      = each.key
  providers = { local = local.other }
}`, "m/main.tf": `terraform {
  required_providers {
    local = { source = "hashicorp/local" }
  }
}
variable "name" {}
resource "local_file" "f" {
  count    = 2
  filename = "${var.name}.txt"
  content  = "hello"
}`})
	address := `module.m["a b"].local_file.f[1]`
	proposal := m.prepare(defaults, request(address, sum("hello")))
	if o := proposal.Objects[0]; o.Err != nil || !o.Verified {
		t.Fatalf("got %+v", o)
	}
	m.store(proposal)
	if listed := m.MustRun("state", "list").Stdout; listed != address+"\n" {
		t.Errorf("the state lists %q", listed)
	}
	contains(t, m.MustRun("plan", "-no-color").Stdout, "4 to add, 0 to change, 0 to destroy")
	contains(t, string(proposal.State), `hashicorp/local\"].other"`)
}

func TestANullOfOursNeverReplacesADependent(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "d" { input = "v1" }
resource "terraform_data" "u" { input = terraform_data.d.output }
locals { v = terraform_data.d.output }`,
		"n.tf": `resource "null_resource" "direct" { triggers = { v = jsonencode(terraform_data.d.output) } }
resource "null_resource" "local" { triggers = { v = local.v } }
resource "null_resource" "relayed" { triggers = { v = terraform_data.u.output } }`})
	m.MustRun("apply", "-auto-approve")
	m.MustRun("state", "rm", "terraform_data.d")
	contains(t, shown(m.refuse(defaults, request("terraform_data.d", "1"), engine.ErrDependents, "--set output=")),
		"replace null_resource.direct (triggers", "replace null_resource.local", "replace null_resource.relayed")
	if o := m.prepare(defaults, request("terraform_data.d", "1", "output=v1")).Objects[0]; o.Err != nil || len(o.Warnings) > 0 {
		t.Errorf("with --set: %+v", o)
	}
	m.Write("n.tf", "")
	contains(t, strings.Join(m.prepare(defaults, request("terraform_data.d", "1")).Objects[0].Warnings, " "),
		"did not fill in output", "update terraform_data.u (input", "--set can fill")
}

func TestEmitGivesNoObjectASecondAddress(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	stored := `[{"mode":"managed","type":"terraform_data","name":"old","provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"attributes":{"id":"kept"}}]}]`
	m := newModule(t, "terraform", map[string]string{
		"terraform.tfstate": strings.Replace(emptyState, "[]", stored, 1),
		"main.tf":           "moved {\n from = terraform_data.old\n to = terraform_data.new\n}\nimport {\n to = terraform_data.due\n id = \"pending\"\n}",
		"blocks.tf":         "resource \"terraform_data\" \"c\" {}\nresource \"terraform_data\" \"due\" {}",
		"later.tf":          "moved {\n from = terraform_data.new\n to = terraform_data.newest\n}\nremoved {\n from = terraform_data.dropped\n}",
	})
	emit := engine.Options{Emit: true}
	proposal := m.prepare(emit,
		request("terraform_data.a", "kept"), request("terraform_data.b", "pending"), request("terraform_data.new", "other"),
		request("terraform_data.c", "fresh"), request("terraform_data.d", "fresh"),
		engine.Request{Type: "terraform_data", ID: "kept"}, engine.Request{Type: "terraform_data", ID: "pending"},
		request("terraform_data.newest[0]", "chained"), request("terraform_data.dropped", "back"))
	for i, want := range []string{
		"same object is at terraform_data.newest", "same object to terraform_data.due", "takes this address to terraform_data.newest",
		"terraform_data.c <nil>", "same object is at terraform_data.c",
		"terraform_data.old already managed", "terraform_data.due already managed",
		"a moved block brings terraform_data.old", "a removed block names",
	} {
		if o := proposal.Objects[i]; !strings.Contains(fmt.Sprint(o.Address, " ", o.Err), want) {
			t.Errorf("got %s: %v, want %q", o.Address, o.Err, want)
		}
	}
	if len(proposal.Files) != 1 || strings.Count(string(proposal.Files[0].Content), "import {") != 1 {
		t.Errorf("want one block, got %+v", proposal.Files)
	}
	// A plan would skip the import, and show the moved object as the adopted one.
	m.refuse(engine.Options{AllowDuplicate: true}, request("terraform_data.newest", "other"), engine.ErrManaged, "a moved block brings")
}

func TestRefusesWhatAnImportBlockIsAboutToClaim(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"main.tf": `
resource "terraform_data" "a" {}
resource "terraform_data" "due" {}
import {
  to = terraform_data.due
  id = "one"
}`})
	m.refuse(defaults, request("terraform_data.a", "one"), engine.ErrManaged, "same object to terraform_data.due")
}
