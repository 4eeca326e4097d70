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
	// argumentOrder names the extra_arguments blocks in the order in which they apply, wherever that matters.
	argumentOrder []string
	// preparing keeps two of our runs from refreshing the working copy at once.
	preparing sync.Mutex
	// candidates are those of the run that holds preparing.
	candidates Outputs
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

type hook struct{ Commands, Execute []string }

// Load asks Terragrunt about the unit in dir. named is the binary that the user named, or "": Terragrunt itself, or the tool for it to run.
func Load(ctx context.Context, dir, named string) (*Unit, error) {
	p, err := findProgram(dir, named)
	if err != nil {
		return nil, err
	}
	return p.load(ctx, dir)
}

func (p program) render(ctx context.Context, dir string, flags ...string) outcome {
	return p.renderHCL(ctx, dir, append([]string{"--json"}, flags...)...)
}

func (p program) renderHCL(ctx context.Context, dir string, flags ...string) outcome {
	if p.tool != "" {
		flags = append(flags, "--tf-path="+p.tool)
	}
	return p.run(ctx, dir, append(environ(), p.env...), "render", flags...)
}

func (p program) load(ctx context.Context, dir string) (*Unit, error) {
	result := p.render(ctx, dir)
	// For an expression that fails, render logs an error, puts an empty string in its place, and succeeds.
	if result.err != nil || len(result.errors) > 0 {
		return nil, result.failure(dir)
	}
	u := &Unit{Dir: dir, program: p, unapplied: result.withoutOutputs()}
	if err := json.Unmarshal([]byte(documentIn(result.lastLine())), &u.config); err != nil {
		return nil, fmt.Errorf("cannot read what `terragrunt render --json` printed for %s: %w", dir, err)
	}
	u.source = parseSource(dir, cmp.Or(setting("SOURCE"), mappedSource(u.config.Terraform.Source)))
	return u, u.orderArguments(ctx)
}

// documentIn skips what a run_cmd printed without ending its line. A configuration that was read into a local starts as the document does.
func documentIn(line string) string {
	const opening = `{"dependencies":`
	for rest := line; ; rest = rest[len(opening):] {
		start := strings.Index(rest, opening)
		if start < 0 {
			return line
		}
		rest = rest[start:]
		if json.Valid([]byte(rest)) {
			return rest
		}
	}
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

// InitHook names a hook that runs for init and not for plan, or is "". We never run it, so the working copy may lack what it makes.
func (u *Unit) InitHook() string {
	for _, hooks := range []map[string]hook{u.config.Terraform.BeforeHook, u.config.Terraform.AfterHook} {
		for _, name := range slices.Sorted(maps.Keys(hooks)) {
			commands := hooks[name].Commands
			if slices.Contains(commands, "init") && !slices.Contains(commands, "plan") {
				return name
			}
		}
	}
	return ""
}
