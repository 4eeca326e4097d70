package engine_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
)

// holding adopts a terraform_data whose argument is text.
func holding(address, id, text string) engine.Request {
	literal, _ := json.Marshal(text)
	return request(address, id, "triggers_replace="+string(literal))
}

func TestWritesReferencesThatPlanClean(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	const managed = `
resource "random_uuid" "kept" { for_each = toset(["eu"]) }
resource "random_uuid" "rotating" { keepers = { n = "1" } }
output "ids" { value = "${random_uuid.kept["eu"].id} ${random_uuid.rotating.id}" }
`
	m := newModule(t, "terraform", map[string]string{"main.tf": useRandom + managed})
	m.MustRun("apply", "-auto-approve")
	ids := strings.Fields(m.MustRun("output", "-raw", "ids").Stdout)
	m.Write("main.tf", useRandom+strings.Replace(managed, `"1"`, `"2"`, 1))
	const spaced = `{ "net": "net-0a1b2c3d" }`
	proposal := m.prepare(engine.Options{},
		engine.Request{Type: "terraform_data", ID: "net-0a1b2c3d"},
		holding("terraform_data.document", "doc", `{"home":"${user}","net":"net-0a1b2c3d/*"}`),
		holding("terraform_data.spaced", "spaced", spaced),
		holding("terraform_data.to_kept", "a", ids[0]),
		holding("terraform_data.to_rotating", "b", ids[1]),
		holding("terraform_data.ping", "ping-0a1b2c3d", "pong-0a1b2c3d"),
		holding("terraform_data.pong", "pong-0a1b2c3d", "ping-0a1b2c3d"),
	)
	for _, o := range proposal.Objects {
		m.must(o.Err)
	}
	m.store(proposal)
	generated := m.Read("adopted.tf")
	contains(t, generated,
		`jsonencode({ home = "$${user}" net = "${terraform_data.net_0a1b2c3d.id}/*" })`,
		`"{ \"net\": \"${terraform_data.net_0a1b2c3d.id}\" }"`,
		`= random_uuid.kept["eu"].id`, `= "`+ids[1]+`"`, "= terraform_data.pong.id", `= "ping-0a1b2c3d"`)
	lacks(t, generated, "ignore_changes")
	m.Write("main.tf", useRandom+managed)
	m.MustRun("plan", "-detailed-exitcode")
	m.MustRun("fmt", "-check", "adopted.tf")
}

func TestLeavesVariablesUnset(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	const url = "postgres://app:hunter2-real@db.test/app"
	m := newModule(t, "terraform", map[string]string{"main.tf": ""})
	proposal := m.prepare(engine.Options{UnsetVariables: true}, holding("terraform_data.db", "db", url))
	m.must(proposal.Objects[0].Err)
	for _, file := range proposal.Files {
		lacks(t, string(file.Content), "hunter2")
	}
	contains(t, shown(proposal.Objects[0]), "TF_VAR_db_triggers_replace")
	m.store(proposal)
	if _, err := os.Stat(filepath.Join(m.Dir, ".gitignore")); err == nil {
		t.Error("there is nothing for git to ignore")
	}
	m.MustRun("plan", "-detailed-exitcode", "-var", "db_triggers_replace="+url)
}
