package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const stateToRecordOn = `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"l","outputs":{"o":{"value":"x","type":"string"}},"resources":[
{"mode":"managed","type":"t","name":"a","provider":"provider[\"registry.terraform.io/hashicorp/t\"]","instances":[{"schema_version":0,
"attributes":{"id":"1","size":1,"note":"n","data":"marked-value"},"sensitive_attributes":[[{"type":"get_attr","value":"data"}]]},
{"deposed":"0000aaaa","schema_version":0,"attributes":{"id":"0"}}]},
{"mode":"managed","type":"t","name":"b","provider":"provider[\"registry.terraform.io/hashicorp/t\"]","instances":[{"schema_version":0,"attributes":{"id":"2"}}]}]}`

// recordSite returns a function that runs a command line in a root module, and checks that its state stays.
func recordSite(t *testing.T) (dir string, run func(line string) (code int, output, script string)) {
	dir = t.TempDir()
	t.Setenv("TFSURGEON_HOME", t.TempDir())
	t.Setenv("TF_WORKSPACE", "")
	for name, content := range map[string]string{"main.tf": "", "apps/main.tf": "", "terraform.tfstate": stateToRecordOn, "swap.txt": "t.a t.b\nt.b t.a\n", "value.txt": "hunter2-hunter2\n"} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir, func(line string) (int, string, string) {
		var out bytes.Buffer
		code := Run(t.Context(), "test", append([]string{"-C", dir}, strings.Fields(line)...), Streams{In: strings.NewReader(""), Out: &out, Err: &out})
		if state, _ := os.ReadFile(filepath.Join(dir, "terraform.tfstate")); string(state) != stateToRecordOn {
			t.Fatalf("%s changed the state", line)
		}
		script, _ := os.ReadFile(filepath.Join(dir, "m.hcl"))
		return code, out.String(), string(script)
	}
}

func TestRecordSpellsEachCommand(t *testing.T) {
	for line, want := range map[string]string{
		`mv t.a t.c["k"]`:                        `"mv t.a 't.c[\"k\"]'"`,
		`mv t.* t.x_${1}`:                        `"move t.* 't.x_$${1}'"`,
		`mv t.b module.m`:                        `"move t.b module.m"`,
		`mv t.b t.b --key-from id`:               `"move t.b t.b --key-from=id"`,
		`mv --from swap.txt`:                     `"move t.a t.b t.b t.a"`,
		`mv t.b t.b --to apps`:                   `"apps"`,
		`rm t.a t.b`:                             `"rm t.a t.b"`,
		`rm output.o`:                            `"forget output.o"`,
		`rm t.a --all-deposed`:                   `"forget t.a --all-deposed"`,
		`set t.a --as-json -- size -1`:           `"set --as-json -- t.a size -1"`,
		`set t.a data --value-file value.txt`:    `"set t.a data --value-file=value.txt"`,
		`set t.a note --sensitive`:               `"set t.a note --sensitive"`,
		`unset t.a note --remove`:                `"unset t.a note --remove"`,
		`taint t.*`:                              `"taint t.*"`,
		`untaint t.b`:                            `"untaint t.b"`,
		`promote t.a --deposed 0000aaaa`:         `"promote t.a --deposed=0000aaaa"`,
		`replace-provider hashicorp/t acme/t`:    `"replace-provider hashicorp/t acme/t"`,
		`replace-provider t t.west t.b`:          `"rebind t t.west t.b"`,
		`adopt t.c x|y --set a=1 --set b=2`:      `"adopt t.c 'x|y' --set=a=1 --set=b=2"`,
		`upgrade --provider t=acme/t`:            `"upgrade --provider=t=acme/t"`,
		`migrate . local:moved --all-workspaces`: `all_workspaces = true`,
		`mv t.later t.c --verify=off`:            `"mv t.later t.c"`,
	} {
		dir, run := recordSite(t)
		command, rest, _ := strings.Cut(line, " ")
		if code, output, script := run(command + " --record m.hcl --yes " + rest); code != 0 || !strings.Contains(script, want) {
			t.Errorf("%s: exit %d\n%s\n%s", line, code, output, script)
		}
		for _, path := range []string{"moved", "apps/terraform.tfstate"} {
			if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
				t.Errorf("%s made %s", line, path)
			}
		}
	}
}

func TestRecordRefuses(t *testing.T) {
	_, run := recordSite(t)
	for line, want := range map[string]string{
		`bump`:                                  "bump cannot be recorded",
		`undo`:                                  "undo cannot be recorded",
		`mv t.a t.c --emit`:                     "mv --emit cannot be recorded",
		`adopt --discover`:                      "adopt --discover cannot be recorded",
		`upgrade --out x.tfstate`:               "upgrade --out cannot be recorded",
		`mv t.a t.c --record=`:                  "empty value",
		`mv t.a t.c --record m.txt`:             "must end in .hcl or .json",
		`mv t.nope t.c`:                         "nothing in the state matches",
		`mv t.a t.c --state terraform.tfstate`:  "root module",
		`set t.a data --value-file -`:           "standard input",
		`set t.a data hunter2 --show-sensitive`: "a secret",
		`set t.a data hunter2 --verify=off`:     "a secret",
		`set t.a password hunter2 --add`:        "a secret",
		`set t.a note hunter2 --sensitive`:      "a secret",
		`set t.b id marked-value`:               "a secret",
		`adopt random_password.p hunter2`:       "a secret",
		`migrate . pg://u:hunter2@127.0.0.1/db`: "credential",
		`migrate . s3://b/k?secret_key=hunter2`: "credential",
	} {
		command, rest, _ := strings.Cut(line, " ")
		if !strings.Contains(rest, "--record") {
			command += " --record m.hcl"
		}
		if code, output, script := run(command + " --yes " + rest); code != 1 || script != "" || !strings.Contains(output, want) || strings.Contains(output, "hunter2") {
			t.Errorf("%s: exit %d\n%s\n%s", line, code, output, script)
		}
	}
}

func TestRecordingsBuildOnEachOther(t *testing.T) {
	_, run := recordSite(t)
	run("mv t.a t.c --record m.hcl")
	run("taint t.c --record m.hcl --dry-run")
	if code, output, _ := run("taint t.a --record m.hcl"); code != 1 || !strings.Contains(output, "m.hcl:6: taint t.a: ") {
		t.Errorf("exit %d: %s", code, output)
	}
	if code, output, _ := run("mv t.b t.b --to apps --record m.hcl"); code != 1 || !strings.Contains(output, "another file") {
		t.Errorf("exit %d: %s", code, output)
	}
	const want = `migration "state" "m" {
  dir       = "."
  workspace = "default"
  actions = [
    "mv t.a t.c",
    "rm t.c",
  ]
}
`
	if _, output, script := run("rm t.c --record m.hcl --json"); script != want || !strings.Contains(output, `"recorded": true`) {
		t.Errorf("%s\n%s", output, script)
	}
}

func TestRecordNamesWhatRemovePassesOver(t *testing.T) {
	_, run := recordSite(t)
	if _, output, _ := run("rm t.a t.typo --record m.hcl"); !strings.Contains(output, "t.typo is not in the state") {
		t.Error(output)
	}
}
