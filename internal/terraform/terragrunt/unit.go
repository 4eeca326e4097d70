package terragrunt

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Unit is a directory with a terragrunt.hcl, as `terragrunt render` shows it. It is safe for concurrent use.
type Unit struct {
	// Dir is absolute, without links.
	Dir string

	program program
	config  rendered
	source  source
	// unapplied are the Terragrunt files of the dependencies for which render took mock outputs.
	unapplied []string
	// preparing keeps two of our runs from refreshing the working copy at once.
	preparing sync.Mutex
}

// rendered is the part of `terragrunt render --json` that we read.
type rendered struct {
	Dependency  map[string]dependency
	DownloadDir string `json:"download_dir"`
	Generate    map[string]generatedFile
	IAMRole     string `json:"iam_role"`
	Inputs      map[string]json.RawMessage
	RemoteState *RemoteState `json:"remote_state"`
	Terraform   struct {
		Source          string
		ExcludeFromCopy []string                  `json:"exclude_from_copy"`
		ExtraArguments  map[string]extraArguments `json:"extra_arguments"`
		BeforeHook      map[string]hook           `json:"before_hook"`
		AfterHook       map[string]hook           `json:"after_hook"`
	}
	TerraformBinary string `json:"terraform_binary"`
}

type generatedFile struct {
	Path, Contents string
	IfExists       string `json:"if_exists"`
	Disable        bool
}

type extraArguments struct {
	Arguments, Commands []string
	EnvVars             map[string]string `json:"env_vars"`
}

type hook struct{ Execute []string }

// Load asks Terragrunt about the unit in dir. named is the binary that the user named, or "": Terragrunt itself, or the tool for it to run.
func Load(ctx context.Context, dir, named string) (*Unit, error) {
	p, err := findProgram(dir, named)
	if err != nil {
		return nil, err
	}
	return p.load(ctx, dir)
}

func (p program) render(ctx context.Context, dir string, flags ...string) outcome {
	args := append([]string{"--json"}, flags...)
	if p.tool != "" {
		args = append(args, "--tf-path="+p.tool)
	}
	return p.run(ctx, dir, environ(), "render", args...)
}

func (p program) load(ctx context.Context, dir string) (*Unit, error) {
	result := p.render(ctx, dir)
	// For an expression that fails, render logs an error, puts an empty string in its place, and succeeds.
	if result.err != nil || len(result.errors) > 0 {
		return nil, result.failure(dir)
	}
	u := &Unit{Dir: dir, program: p, unapplied: result.withoutOutputs()}
	document := result.lastLine()
	if start := strings.LastIndex(document, `{"dependencies":`); start > 0 {
		document = document[start:]
	}
	if err := json.Unmarshal([]byte(document), &u.config); err != nil {
		return nil, fmt.Errorf("cannot read what `terragrunt render --json` printed for %s: %w", dir, err)
	}
	u.source = parseSource(dir, cmp.Or(setting("SOURCE"), mappedSource(u.config.Terraform.Source)))
	return u, nil
}

// Tool is the Terraform or OpenTofu that Terragrunt runs for the unit, as a name or a path.
func (u *Unit) Tool() string {
	if named := cmp.Or(u.program.tool, setting("TF_PATH"), u.config.TerraformBinary); named != "" {
		if filepath.Base(named) == named {
			return named
		}
		return resolve(u.Dir, named)
	}
	if _, err := exec.LookPath("tofu"); err == nil {
		return "tofu"
	}
	return "terraform"
}

// Env holds the variables that extra_arguments set for the commands that reach the state. Those of apply win.
func (u *Unit) Env() map[string]string {
	env := map[string]string{}
	for _, command := range []string{"state", "init", "plan", "apply"} {
		for _, block := range u.extraArgumentsOf(command) {
			maps.Copy(env, block.EnvVars)
		}
	}
	return env
}

// InitArguments are those that extra_arguments give to init.
func (u *Unit) InitArguments() []string { return u.ArgumentsOf("init") }

// ArgumentsOf are those that extra_arguments give to a command. The order of the blocks is not known.
func (u *Unit) ArgumentsOf(command string) (args []string) {
	for _, block := range u.extraArgumentsOf(command) {
		args = append(args, block.Arguments...)
	}
	return args
}

// GivesBackendConfig reports whether init is given settings that override the backend block's.
func (u *Unit) GivesBackendConfig() bool {
	return slices.ContainsFunc(u.InitArguments(), func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "backend-config") })
}

func (u *Unit) extraArgumentsOf(command string) (blocks []extraArguments) {
	all := u.config.Terraform.ExtraArguments
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if slices.Contains(all[name].Commands, command) {
			blocks = append(blocks, all[name])
		}
	}
	return blocks
}

// HasOwnCredentials reports whether Terragrunt assumes a role, or runs a program, to get the unit's credentials.
func (u *Unit) HasOwnCredentials() bool {
	return cmp.Or(u.config.IAMRole, setting("IAM_ASSUME_ROLE"), setting("IAM_ROLE"), setting("AUTH_PROVIDER_CMD")) != ""
}

// HasHooks reports whether Terragrunt runs programs of the user's, any of which may select a workspace.
func (u *Unit) HasHooks() bool {
	return len(u.config.Terraform.BeforeHook)+len(u.config.Terraform.AfterHook) > 0
}

// WorkspaceHook names a hook that seems to select a workspace, or is "".
func (u *Unit) WorkspaceHook() string {
	for _, hooks := range []map[string]hook{u.config.Terraform.BeforeHook, u.config.Terraform.AfterHook} {
		for _, name := range slices.Sorted(maps.Keys(hooks)) {
			command := strings.Join(hooks[name].Execute, " ")
			if strings.Contains(command, "workspace select") || strings.Contains(command, "workspace new") {
				return name
			}
		}
	}
	return ""
}
