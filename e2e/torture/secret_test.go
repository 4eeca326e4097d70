//go:build unix

package torture

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
)

const planted = "PLANTED"

const secretState = `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"torture",
"outputs":{"o":{"value":"PLANTED-output","type":"string","sensitive":true}},
"resources":[{"mode":"managed","type":"db_user","name":"a","provider":"provider[\"example.com/x/db\"]",
"instances":[{"schema_version":0,"attributes":{"id":"1","note":"PLANTED-marked","password":"PLANTED-named"},
"sensitive_attributes":[[{"type":"get_attr","value":"note"}]]}]}]}
`

// secretArguments holds what each command is run with, before --state.
var secretArguments = map[string]string{
	"adopt": "db_user.b 2 --yes", "bump": "--yes", "doctor": "", "edit": "db_user.a --yes", "explain": "db_user.a",
	"history": "", "list": "", "lock": "", "merge": "other.tfstate --yes", "mv": "db_user.a db_user.b --yes",
	"promote": "db_user.a --yes", "push": "other.tfstate --yes", "repair": "--yes", "rescue": "--yes",
	"replace-provider": "example.com/x/db example.com/y/db --yes", "rm": "db_user.a --yes", "run": "--yes",
	"set": "db_user.a password new --yes", "show": "db_user.a", "taint": "db_user.a --yes", "undo": "--yes",
	"unlock": "1 --yes", "unset": "db_user.a note --yes", "untaint": "db_user.a --yes", "upgrade": "--yes", "verify": "",
	"diff": "seed.tfstate other.tfstate", "migrate": "seed.tfstate copy.tfstate --yes",
}

var notSearched = map[string]string{
	"pull": "prints the stored bytes on purpose", "tui": "needs a terminal", "discover": "needs a cloud account",
	"help": "reads no state", "completion": "reads no state", "version": "reads no state",
}

func TestNoCommandLeaksASecret(t *testing.T) {
	t.Parallel()
	s := newSite(t, "local")
	for line := range strings.Lines(s.must(s.command("__complete", "")).Stdout) {
		name, _, isCommand := strings.Cut(line, "\t")
		if !isCommand || notSearched[name] != "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			arguments, covered := secretArguments[name]
			if !covered {
				t.Fatal("add this command to secretArguments")
			}
			cutShort, _, _ := strings.Cut(secretState, "-named")
			for _, stored := range []string{secretState, cutShort} {
				searchForSecrets(t, stored, strings.Fields(name+" "+arguments))
				searchForSecrets(t, stored, strings.Fields(name+" "+arguments+" --json"))
			}
		})
	}
}

func searchForSecrets(t *testing.T, stored string, args []string) {
	s, temp := newSite(t, "local"), t.TempDir()
	s.env = append(s.env, "TMPDIR="+temp, "VISUAL=true", "EDITOR=true")
	other := strings.NewReplacer(planted, planted+"2", `"serial":1`, `"serial":2`).Replace(secretState)
	for name, text := range map[string]string{"seed.tfstate": stored, "other.tfstate": other} {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := s.onState(args...)
	if args[0] == "diff" || args[0] == "migrate" {
		cmd = s.command(args...)
	}
	result := testenv.Capture(t, cmd)
	if output := result.Stdout + result.Stderr; strings.Contains(output, planted) || strings.Contains(output, "unknown flag") {
		t.Errorf("%v: %s", args, result)
	}
	for _, root := range []string{s.dir, s.home, temp} {
		err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err != nil || info.IsDir() {
				return err
			}
			if root != temp && filepath.Ext(path) == ".tfstate" && info.Mode().Perm() == 0o600 {
				return nil // a state or its backup
			}
			data, err := os.ReadFile(path)
			if strings.Contains(string(data), planted) {
				t.Errorf("%v left a secret in %s (%s)", args, path, info.Mode())
			}
			return err
		})
		if err != nil && !os.IsNotExist(err) {
			t.Fatal(err)
		}
	}
}
