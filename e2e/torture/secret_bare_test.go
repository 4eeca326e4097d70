//go:build unix

package torture

import (
	"strings"
	"testing"
)

const bareState = `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"torture",
"outputs":{"o":{"value":"PLANTED-output","type":"string","sensitive":true}},
"resources":[{"mode":"managed","type":"db_user","name":"a","provider":"provider[\"example.com/x/db\"]",
"instances":[{"schema_version":0,"attributes":{"id":"1","note":"PLANTED-marked","password":"PLANTED-named"},
"sensitive_attributes":[[{"type":"get_attr","value":"note"}]]},
{"deposed":"0000000a","schema_version":0,"attributes":{"id":"0","password":"PLANTED-deposed"}}]}]}
`

var laterBareState = strings.NewReplacer(planted, planted+"2", `"serial":1`, `"serial":2`).Replace(bareState)

// bareCodes are the exit codes of each command, on the whole state and on one that is cut short inside a secret.
var bareCodes = []struct {
	line       string
	whole, cut int
}{
	{"list", 0, 1},
	{"show db_user.a", 0, 1},
	{"diff other.tfstate", 2, 1},
	{"doctor", 2, 2},
	{"mv db_user.a db_user.b --yes", 0, 1},
	{"rm db_user.a --yes", 0, 1},
	{"set db_user.a password PLANTED-typed --yes", 0, 1},
	{"unset db_user.a note --yes", 0, 1},
	{"edit --yes", 0, 1},
	{"taint db_user.a --yes", 0, 1},
	{"promote db_user.a --deposed 0000000a --yes", 0, 1},
	{"replace-provider example.com/x/db example.com/y/db --yes", 0, 1},
	{"bump --yes", 0, 1},
	{"push other.tfstate --yes", 2, 0},
	{"push other.tfstate --yes --discard db_user.a", 0, 0},
	{"upgrade --yes", 0, 1},
	{"repair --yes", 0, 2},
	{"merge other.tfstate --yes", 2, 1},
	{"merge other.tfstate --theirs --yes --discard db_user.a", 0, 1},
	{"migrate a.tfstate copy.tfstate --yes", 0, 1},
}

// With no configuration and no schema, only the state says what is secret.
func TestSecretsOfABareState(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	cutShort, _, _ := strings.Cut(bareState, "-named")
	s.files = map[string]string{"a.tfstate": bareState, "other.tfstate": laterBareState}
	s.variations = map[string]map[string]string{"cut": {"a.tfstate": cutShort}}
	var probes []probe
	for _, c := range bareCodes {
		if !strings.Contains(c.line, " a.tfstate") {
			c.line += " --state a.tfstate"
		}
		cut := probe{line: c.line, code: c.cut, with: "cut"}
		if c.cut == 1 {
			cut.says = "cut short"
		}
		probes = append(probes, probe{line: c.line, code: c.whole}, cut)
	}
	for _, p := range inBothFormats(probes) {
		s.search(p)
	}
}
