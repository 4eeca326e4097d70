//go:build unix

package torture

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/cli"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// planted starts every secret.
const planted = "PLANTED"

// probe is one command that must keep the secrets.
type probe struct {
	line string
	code int
	// says shows that the command did its work. A usage error exits 1 too, and prints no secret either.
	says string
	// with names the scene's variations to apply first.
	with string
	// after is a command that must succeed first.
	after string
}

// scene is a project that each probe finds as new.
type scene struct {
	*site
	temp       string
	files      map[string]string
	variations map[string]map[string]string
}

func newScene(t *testing.T) *scene {
	s := &scene{site: newSite(t, server{kind: "local"}), temp: t.TempDir()}
	editor := filepath.Join(t.TempDir(), "editor")
	check(t, os.WriteFile(editor, []byte(`text=$(sed s/PLANTED-/PLANTED-edited-/ "$1") && printf '%s\n' "$text" >"$1"`), 0o600))
	s.project.Env = append(s.project.Env, "TMPDIR="+s.temp, "VISUAL=sh "+editor)
	return s
}

func (s *scene) reset(with string) {
	entries, err := os.ReadDir(s.project.Dir)
	check(s, err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".terraform") {
			check(s, os.RemoveAll(filepath.Join(s.project.Dir, entry.Name())))
		}
	}
	s.clearJournal()
	check(s, os.RemoveAll(filepath.Join(s.home, "edits")))
	files := maps.Clone(s.files)
	for name := range strings.FieldsSeq(with) {
		if s.variations[name] == nil {
			s.Fatalf("there is no variation %q", name)
		}
		maps.Copy(files, s.variations[name])
	}
	for name, text := range files {
		s.put(name, text)
	}
}

// search runs a probe, and looks for secrets in all that it prints and leaves.
func (s *scene) search(p probe) {
	s.Run(strings.TrimSpace(p.line+" "+p.with), func(t *testing.T) {
		defer func(outer *testing.T) { s.T = outer }(s.T)
		s.T = t
		s.examine(p)
	})
}

// inBothFormats repeats each probe with --json.
func inBothFormats(probes []probe) (both []probe) {
	for _, p := range probes {
		asJSON := p
		asJSON.line += " --json"
		both = append(both, p, asJSON)
	}
	return both
}

func (s *scene) examine(p probe) {
	s.reset(p.with)
	if p.after != "" {
		s.must(s.command(strings.Fields(p.after)...))
	}
	args := strings.Fields(p.line)
	result := testenv.Capture(s, s.command(args...))
	output := result.Stdout + result.Stderr
	switch {
	case holdsPlanted(output):
		s.Errorf("%v with %q prints a secret: %s", args, p.with, result)
	case result.Code != p.code || p.code == 1 && p.says == "" || !strings.Contains(output, p.says):
		s.Errorf("%v with %q: want exit %d and %q, got %s", args, p.with, p.code, p.says, result)
	}
	s.searchFiles(args, s.temp, nil)
	s.searchFiles(args, s.project.Dir, projectKeepers)
	s.searchFiles(args, s.home, journalKeepers)
}

// The files whose purpose is to hold secrets.
var (
	projectKeepers = regexp.MustCompile(`\.tfstate$|\.secrets\.auto\.tfvars$|/typed\.txt$`)
	journalKeepers = regexp.MustCompile(`/journal/\w+/(state-\d+\.(before|after)\.tfstate|file-\d+\.(before|after))$|/edits/[\d-]+/state\.json$`)
)

func (s *scene) searchFiles(args []string, root string, keepers *regexp.Regexp) {
	s.Helper()
	err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.IsDir() && root == s.home && info.Mode().Perm() != 0o700 {
			s.Errorf("%v made %s with mode %s", args, path, info.Mode())
		}
		if !info.Mode().IsRegular() || keepers != nil && keepers.MatchString(path) && info.Mode().Perm() == 0o600 {
			return nil
		}
		data, err := os.ReadFile(path)
		if holdsPlanted(path + " " + string(data)) {
			s.Errorf("%v left a secret in %s (%s)", args, path, info.Mode())
		}
		return err
	})
	if !os.IsNotExist(err) {
		check(s, err)
	}
}

var notSearched = map[string]string{
	"pull": "prints the stored bytes on purpose", "tui": "has e2e/tui_secret_test.go",
	"help": "reads no state", "completion": "reads no state", "version": "reads no state",
}

func TestEveryCommandIsSearchedForSecrets(t *testing.T) {
	t.Parallel()
	root, covered := cli.Tree(), map[*cobra.Command]bool{}
	for _, p := range slices.Concat(moduleProbes, cloudProbes) {
		command, _, err := root.Find(strings.Fields(p.line))
		check(t, err)
		covered[command] = covered[command] || p.code != 1 // failing is not enough
	}
	for commands := root.Commands(); len(commands) > 0; commands = commands[1:] {
		if command := commands[0]; notSearched[command.Name()] == "" {
			if commands = slices.Concat(commands, command.Commands()); !covered[command] {
				t.Errorf("add `%s` to moduleProbes", command.CommandPath())
			}
		}
	}
}
