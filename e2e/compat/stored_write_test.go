package compat

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/cli"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

var newSet = flag.String("store", "", "write what this version stores to a new folder `NAME` in fixtures/compat")

// What a fixture has in place of the folder and the user that it was written by.
const (
	folderMark = "/FIXTURE"
	userMark   = "USER@HOST"
)

const settings = `tfmigrate {
  migration_dir = "migrations"
  history {
    storage "local" {
      path = "history.json"
    }
  }
}
`

const encryption = `terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase    = "only for this fixture"
      iterations    = 200000
      hash_function = "sha256"
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    method "unencrypted" "none" {}
    state {
      method = method.aes_gcm.m
      fallback { method = method.unencrypted.none }
    }
  }
}
`

// workshop is a folder in which commands leave what becomes a fixture.
type workshop struct {
	*testenv.Project
	t *testing.T
}

// recipes start from two root modules, app and data.
var recipes = map[string]func(w workshop){
	"start": func(workshop) {},
	"edits": func(w workshop) {
		w.run("-C app mv terraform_data.a terraform_data.renamed --yes --verify=off")
		w.run("-C app taint terraform_data.b --yes")
		w.run("-C app rm terraform_data.c --yes --verify=off")
		w.run("-C app undo --yes")
	},
	"two-states": func(w workshop) {
		w.run("-C app mv terraform_data.c terraform_data.c --to ../data --yes --verify=off")
	},
	"encrypted": func(w workshop) {
		w.Write("app/encryption.tf", encryption)
		w.Env = append(w.Env, "TFSURGEON_TERRAFORM="+testenv.Tool(w.t, "tofu"))
		w.run("-C app mv terraform_data.a terraform_data.renamed --yes --verify=off")
		w.run("-C app rm terraform_data.c --yes --verify=off")
	},
	"generated": func(w workshop) {
		w.run("-C app adopt terraform_data.first 7 --yes")
		w.run("-C app adopt terraform_data.second 8 --yes")
	},
	"half-written": func(w workshop) {
		w.crash("local.truncate", 1, "-C app rm terraform_data.a --yes --verify=off")
	},
	"half-moved": func(w workshop) {
		w.crash("txn.write", 2, "-C app mv terraform_data.c terraform_data.c --to ../data --yes --verify=off")
	},
	"scripts": func(w workshop) {
		w.Write(".tfmigrate.hcl", settings)
		w.recordSwap("app", "a", "b", "migrations/1_swap.hcl")
		w.run("--state app mv terraform_data.c terraform_data.c --to data --record migrations/2_split.json")
		w.run("migrate data copy.tfstate --record migrations/3_copy.hcl")
		w.run("run --yes --verify=off")
		for _, command := range []string{
			`mv 'terraform_data.*' 'module.m["a b"].terraform_data.$1'`,
			`taint 'module.m["a b"].terraform_data.a'`,
			`set 'module.m["a b"].terraform_data.a' id 'it is ${literal}'`,
			`rm 'module.m["a b"].terraform_data.b'`,
		} {
			w.run("--state app " + command + " --record migrations/4_pending.hcl")
		}
	},
	"interrupted-run": func(w workshop) {
		w.Write(".tfmigrate.hcl", settings)
		w.recordSwap("app", "a", "b", "migrations/1_swap.hcl")
		w.run("--state app mv terraform_data.c terraform_data.c --to data --record migrations/2_split.hcl")
		w.recordSwap("data", "c", "d", "migrations/3_swap.hcl")
		w.crash("txn.write", 2, "run --yes --verify=off")
	},
}

func TestStoreFixtures(t *testing.T) {
	if *newSet == "" {
		t.Skip("-store NAME writes a new set of fixtures")
	}
	set := filepath.Join(testenv.Fixture(t, "compat"), *newSet)
	must(t, os.Mkdir(set, 0o755)) // A set is never written again.
	for name, recipe := range recipes {
		t.Run(name, func(t *testing.T) {
			w := workshop{testenv.NewProject(t, "terraform", map[string]string{
				"app/main.tf": configuration("a", "b", "c"), "app/terraform.tfstate": state("app", 1, "a=1", "b=2", "c=3"),
				"data/main.tf": configuration("d"), "data/terraform.tfstate": state("data", 1, "d=4"),
			}), t}
			w.Dir = realPath(t, w.Dir)
			w.Env = append(w.Env, "TFSURGEON_HOME="+filepath.Join(w.Dir, "home"))
			recipe(w)
			// The provider schemas beside the journal are only a cache.
			keep := func(path string) bool { return !strings.HasPrefix(path, "home/") || inJournal(path) }
			copyTree(t, w.Dir, filepath.Join(set, name), keep, w.Dir, folderMark, backend.Who(), userMark)
		})
	}
}

func inJournal(path string) bool {
	return strings.HasPrefix(path, "home/journal/") || strings.HasPrefix(path, "home/pending/")
}

func words(t *testing.T, command string) []string {
	t.Helper()
	args, err := shellwords.Parse(command)
	must(t, err)
	return args
}

func (w workshop) run(command string) {
	w.t.Helper()
	w.MustSurgeon(words(w.t, command)...)
}

// recordSwap records what would be undone if it ran twice.
func (w workshop) recordSwap(dir, a, b, file string) {
	for _, pair := range [][2]string{{a, "aside"}, {b, a}, {"aside", b}} {
		w.MustSurgeon("--state", dir, "mv", "terraform_data."+pair[0], "terraform_data."+pair[1], "--record", file, "--verify=off")
	}
}

// crash leaves the folder as it is when a command comes to a step for the nth time.
func (w workshop) crash(step string, nth int, command string) {
	testenv.Setenv(w.t, w.Env)
	w.t.Chdir(w.Dir)
	image := filepath.Join(w.t.TempDir(), "image")
	ctx := fault.With(w.t.Context(), func(reached string) error {
		if reached != step {
			return nil
		}
		if nth--; nth == 0 {
			return os.CopyFS(image, os.DirFS(w.Dir))
		}
		return nil
	})
	var output bytes.Buffer
	if code := cli.Run(ctx, "", words(w.t, command), cli.Streams{Out: &output, Err: &output}); code != 0 || nth > 0 {
		w.t.Fatalf("%s did not pass %s:\n%s", command, step, &output)
	}
	must(w.t, os.RemoveAll(w.Dir))
	must(w.t, os.Rename(image, w.Dir))
}

// copyTree copies the files that keep accepts, and replaces pairs of old and new text in them.
func copyTree(t *testing.T, from, to string, keep func(path string) bool, pairs ...string) {
	t.Helper()
	replacer := strings.NewReplacer(pairs...)
	must(t, fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !keep(path) {
			return err
		}
		must(t, os.MkdirAll(filepath.Join(to, filepath.Dir(path)), 0o700))
		return os.WriteFile(filepath.Join(to, path), []byte(replacer.Replace(string(read(t, filepath.Join(from, path))))), 0o644)
	}))
}

func realPath(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.EvalSymlinks(path)
	must(t, err)
	return path
}
