package tfrun

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
	"github.com/mattn/go-shellwords"

	"github.com/tfsurgeon/tfsurgeon/internal/tffile"
)

const (
	defaultDataDir   = ".terraform"
	defaultWorkspace = "default"
	lockFile         = ".terraform.lock.hcl"
	stateFile        = "terraform.tfstate"
	workspacesDir    = "terraform.tfstate.d"
)

func (root Root) realDir() (string, error) {
	dir, err := tffile.WorkingDir(root.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", fmt.Errorf("cannot open the root module: %w", err)
	}
	return dir, nil
}

func (root Root) workspace() (string, error) {
	data := dataDir(root.Dir)
	if root.StandIn != nil {
		data = root.StandIn.DataDir()
	}
	selected, _ := os.ReadFile(filepath.Join(data, "environment"))
	name := cmp.Or(root.Workspace, os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), defaultWorkspace)
	if url.PathEscape(name) != name || !filepath.IsLocal(name) || name == "." {
		return "", fmt.Errorf("%q is not a valid workspace name", name)
	}
	return name, nil
}

// dataDir is the user's data directory, which is only ever read.
func dataDir(dir string) string {
	return tffile.Within(dir, filepath.Clean(cmp.Or(os.Getenv("TF_DATA_DIR"), defaultDataDir)))
}

// childEnv is our environment without what would steer Terraform. Variables
// and the harmless extra arguments reach it by other means.
func childEnv() map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	delete(env, "TF_DATA_DIR")
	env["CHECKPOINT_DISABLE"] = "1"
	return tfexec.CleanEnv(env)
}

// childEnviron is childEnv for a command that runs without terraform-exec.
func childEnviron() []string {
	var env []string
	for name, value := range childEnv() {
		env = append(env, name+"="+value)
	}
	return append(env, "TF_IN_AUTOMATION=1", "TF_INPUT=0")
}

// extraArgs is the part of TF_CLI_ARGS* that cannot falsify a plan.
type extraArgs struct {
	vars        []varSource
	parallelism int
	pluginDirs  []string
}

func readExtraArgs() (extraArgs, error) {
	extra := extraArgs{parallelism: 10}
	// Terraform puts a command's own arguments before the general ones.
	for _, name := range []string{"TF_CLI_ARGS_plan", "TF_CLI_ARGS_init", "TF_CLI_ARGS"} {
		words, err := shellwords.Parse(os.Getenv(name))
		if err != nil {
			return extra, fmt.Errorf("cannot split %s into arguments: %w", name, err)
		}
		if err := extra.add(name, words); err != nil {
			return extra, err
		}
	}
	return extra, nil
}

func (x *extraArgs) add(origin string, words []string) error {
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
		case origin == "TF_CLI_ARGS_init": // its variables would not reach the user's plan either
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
