package explain

import (
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// NewInvocation leads the printed commands to the same state.
func NewInvocation(s *session.Session, target locate.Target, openTofu bool) Invocation {
	terraform := []string{"terraform"}
	if openTofu {
		terraform = []string{"tofu"}
	}
	elsewhere := s.Dir != "" || (s.State != "" && target.RootDir != "")
	switch {
	case target.Unit != nil && elsewhere:
		terraform = []string{"terragrunt", "run", "--working-dir", target.RootDir, "--"}
	case target.Unit != nil:
		terraform = []string{"terragrunt", "run", "--"}
	case elsewhere:
		terraform = append(terraform, "-chdir="+s.Root(target).Dir)
	}
	if s.Workspace != "" {
		terraform = append([]string{"env", "TF_WORKSPACE=" + s.Workspace}, terraform...)
	}
	return Invocation{
		Terraform: terraform, VarFiles: s.VarFiles, Flags: s.PlanningFlags(),
		HasVars: len(s.Vars) > 0, ForeignState: s.State != "" && target.RootDir == "",
	}
}
