package txn_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func pushable(serial uint64, lineage, id string) string {
	return fmt.Sprintf(`{"version":4, "terraform_version":"1.5.7", "serial": %d,"lineage":%q,"x":1.50,"outputs":{"o":{"value":"v","type":"string"}},`+"\r\n"+
		`"resources":[{"mode":"managed","type":"terraform_data","name":"a","provider":"provider[\"terraform.io/builtin/terraform\"]",`+
		`"instances":[{"schema_version":0,"attributes":{"id":%q}}]}]}`, serial, lineage, id)
}

// proposePush returns the bytes that would be stored, or "" for no write.
func proposePush(t *testing.T, stored, file string, push txn.Push) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state")
	if err := os.WriteFile(path, []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	tx, err := txn.Begin(t.Context(), txn.Options{DryRun: true}, locate.Target{Store: local.New(path)})
	if err != nil {
		t.Fatal(err)
	}
	if push.File, err = statefile.Parse([]byte(file)); err != nil {
		t.Fatal(err)
	}
	if _, err := tx.Sides[0].ProposePush(push); err != nil || !tx.Changed() {
		return "", err
	}
	return string(tx.Sides[0].Candidate.Bytes()), nil
}

func TestPushRules(t *testing.T) {
	stored, next := pushable(5, "L", "old"), pushable(6, "L", "new")
	over := func(serial uint64) txn.Push { return txn.Push{ReplaceSerial: &serial} }
	for name, c := range map[string]struct {
		stored, file  string
		push          txn.Push
		want, refusal string
	}{
		"raised by one":         {stored: stored, file: next, want: next},
		"byte order mark":       {stored: stored, file: "\ufeff" + next, want: next},
		"Latin-1":               {stored: stored, file: strings.Replace(next, "new", "caf\xe9", 1), refusal: "not UTF-8"},
		"invalid name":          {stored: stored, file: strings.Replace(next, `"name":"a"`, `"name":"a b"`, 1), refusal: "not a valid name"},
		"same serial":           {stored: stored, file: pushable(5, "L", "new"), refusal: "cannot be told"},
		"older":                 {stored: stored, file: pushable(4, "L", "new"), refusal: "written since"},
		"far ahead":             {stored: stored, file: pushable(7, "L", "new"), refusal: "more than one above"},
		"base named":            {stored: stored, file: pushable(99, "L", "new"), push: over(5), want: next},
		"base outdated":         {stored: stored, file: next, push: over(4), refusal: "stored serial is 5"},
		"other lineage":         {stored: stored, file: pushable(6, "M", "new"), push: over(5), refusal: "another state"},
		"blank lineage":         {stored: stored, file: pushable(6, "", "new"), refusal: "no lineage"},
		"lineage flag alone":    {stored: stored, file: pushable(6, "M", "new"), push: txn.Push{IgnoreLineage: true}, refusal: "says nothing"},
		"both overrides":        {stored: stored, file: pushable(1, "M", "new"), push: txn.Push{IgnoreLineage: true, ReplaceSerial: new(uint64(5))}, want: next},
		"same content":          {stored: stored, file: strings.ReplaceAll(pushable(9, "L", "old"), ",", ",\n")},
		"cures an encoding":     {stored: "\ufeff" + pushable(5, "L", "new"), file: next, want: next},
		"overflow":              {stored: pushable(math.MaxUint64, "L", "old"), file: next, push: over(math.MaxUint64), refusal: "highest"},
		"no state":              {file: next, want: next},
		"state gone":            {file: next, push: over(5), refusal: "no state with that serial"},
		"truncated":             {stored: stored[:150], file: pushable(2, "L", "new"), want: next},
		"truncated, of another": {stored: stored[:150], file: pushable(2, "M", "new"), refusal: "another state"},
		"garbage":               {stored: "\x00\x00", file: next, want: next},
		"encrypted":             {stored: `{"serial":5,"lineage":"L","encryption_version":"v0","encrypted_data":"eA=="}`, file: next, refusal: "encrypted"},
		"future format":         {stored: `{"version":5}`, file: next, refusal: "format version 5"},
	} {
		got, err := proposePush(t, c.stored, c.file, c.push)
		if got != c.want || (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %q, %v; want %q, %q", name, got, err, c.want, c.refusal)
		}
	}
}

// Each slip is one that real Terraform refuses, or loses the resource to.
func TestPushRefusesWhatTerraformCannotLoad(t *testing.T) {
	t.Parallel()
	field := func(text string) [2]string { return [2]string{`"schema_version":0`, text} }
	project := testenv.NewProject(t, "terraform", nil)
	loads := func(state string) bool {
		project.Write("terraform.tfstate", state)
		return strings.Contains(project.Run("state", "list").Stdout, "terraform_data.a")
	}
	good := pushable(6, "L", "new")
	if !loads(good) {
		t.Fatal("Terraform does not load the state without a slip")
	}
	for _, slip := range [][2]string{
		{`"resources"`, `"resource"`}, {`"instances"`, `"instance"`}, {`"provider":`, `"providr":`}, {`provider[\"terraform.io/builtin/terraform\"]`, "terraform"},
		{"builtin/terraform", "a/b/c"}, {`]}]}`, `]}],"resources":[]}`}, {`"instances":[`, `"instances":[{"attributes":{}},`},
		{"1.5.7", "new"}, {`"type":"string"`, `"type":"number"`}, {`,"type":"string"`, ""},
		field(`"schema_version":"0"`), field(`"status":"ready"`), field(`"deposed":"1"`), field(`"private":"?"`),
		field(`"dependencies":["a.b[0]"]`), field(`"dependencies":["module.m"]`), field(`"sensitive_attributes":["id"]`),
		field(`"sensitive_attributes":[[{"type":"attr","value":"id"}]]`),
	} {
		file := strings.Replace(good, slip[0], slip[1], 1)
		if _, err := proposePush(t, pushable(5, "L", "old"), file, txn.Push{}); err == nil || !strings.Contains(err.Error(), "fail to load") {
			t.Errorf("%s: got %v", slip[1], err)
		}
		if loads(file) {
			t.Errorf("%s: Terraform loads it", slip[1])
		}
	}
}

func TestPushAcceptsRealStatesByteForByte(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Fixture(t, "legacy"), "*", "terraform.tfstate"))
	for _, name := range []string{"states/v1", "states/tofu", "damaged/clean", "damaged/deposed", "damaged/crlf", "damaged/key-case", "damaged/future-field"} {
		paths = append(paths, testenv.Fixture(t, name+".tfstate"))
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := proposePush(t, "", string(data), txn.Push{}); got != string(data) {
			t.Errorf("%s: not stored as it is: %v", path, err)
		}
	}
}
