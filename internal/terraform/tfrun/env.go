package tfrun

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
	"github.com/mattn/go-shellwords"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

const (
	defaultWorkspace = "default"
	lockFile         = ".terraform.lock.hcl"
	stateFile        = "terraform.tfstate"
	workspacesDir    = "terraform.tfstate.d"
)

func (root Root) realDir() (string, error) {
	if root.SplitFrom != "" {
		return resolve(root.Dir), nil
	}
	dir, err := tffile.WorkingDir(root.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", fmt.Errorf("cannot open the root module: %w", err)
	}
	return dir, nil
}

// workspace returns the one that is named, or else the one that is selected.
func (at *site) workspace(named string) (string, error) {
	selected, _ := os.ReadFile(filepath.Join(at.dataDir(), "environment"))
	name := cmp.Or(named, at.env["TF_WORKSPACE"], strings.TrimSpace(string(selected)), defaultWorkspace)
	if url.PathEscape(name) != name || !filepath.IsLocal(name) || name == "." {
		return "", fmt.Errorf("%q is not a valid workspace name", name)
	}
	return name, nil
}

// dataDir is the user's data directory, which is only ever read.
func (at *site) dataDir() string { return tffile.DataDir(at.dir, at.env["TF_DATA_DIR"]) }

func dataDir(dir string) string { return tffile.DataDir(dir, os.Getenv("TF_DATA_DIR")) }

// childEnv is the environment without what would steer Terraform. Variables
// and the harmless extra arguments reach it by other means.
func (at *site) childEnv() map[string]string {
	env := maps.Clone(at.env)
	delete(env, "TF_DATA_DIR")
	env["CHECKPOINT_DISABLE"] = "1"
	return tfexec.CleanEnv(env)
}

// childEnviron is childEnv for a command that runs without terraform-exec.
func (at *site) childEnviron() []string {
	return append(environOf(at.childEnv()), "TF_IN_AUTOMATION=1", "TF_INPUT=0")
}

// extraArgs is the part of TF_CLI_ARGS*, and of Terragrunt's extra_arguments, that cannot falsify a plan.
type extraArgs struct {
	vars        []varSource
	parallelism int
	pluginDirs  []string
}

func (at *site) extraArgs() (extraArgs, error) {
	extra := extraArgs{parallelism: 10}
	// Terraform puts a command's own arguments before the general ones.
	for _, name := range []string{"TF_CLI_ARGS_plan", "TF_CLI_ARGS_init", "TF_CLI_ARGS"} {
		words, err := SplitArguments(name, at.env[name])
		if err != nil {
			return extra, err
		}
		if err := extra.add(name, words, name == "TF_CLI_ARGS_init"); err != nil {
			return extra, err
		}
	}
	if at.unit == nil {
		return extra, nil
	}
	const origin = "Terragrunt's extra_arguments"
	return extra, errors.Join(extra.add(origin, at.unit.InitArguments(), true), extra.add(origin, at.args, false))
}

func (x *extraArgs) add(origin string, words []string, forInit bool) error {
	for i, word := range words {
		if !strings.HasPrefix(word, "-") {
			continue
		}
		flag, value, inline := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !inline && i+1 < len(words) {
			value = words[i+1]
		}
		switch {
		case flag == "plugin-dir":
			x.pluginDirs = append(x.pluginDirs, value)
		case forInit: // its variables would not reach the user's plan either
		case flag == "var":
			x.vars = append(x.vars, varSource{origin: origin, assignment: value})
		case flag == "var-file":
			x.vars = append(x.vars, varSource{origin: origin, file: value})
		case flag == "parallelism":
			n, err := strconv.Atoi(value)
			if err != nil || n < 1 {
				return fmt.Errorf("-parallelism in %s must be a positive number, not %q", origin, value)
			}
			x.parallelism = n
		}
	}
	return nil
}

// InitArguments are those that an environment gives to init.
func InitArguments(getenv func(name string) string) ([]string, error) {
	return SplitArguments("TF_CLI_ARGS_init", getenv("TF_CLI_ARGS_init"))
}

// SplitArguments splits the value of a TF_CLI_ARGS variable as Terraform does.
func SplitArguments(variable, value string) ([]string, error) {
	words, err := shellwords.Parse(value)
	if err != nil {
		return nil, fmt.Errorf("cannot split %s into arguments: %w", variable, err)
	}
	return words, nil
}
