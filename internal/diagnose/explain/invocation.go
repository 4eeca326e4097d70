package explain

import (
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// newInvocation leads the printed commands to the same state.
func newInvocation(sess *session.Session, target locate.Target, openTofu bool) Invocation {
	terraform := []string{"terraform"}
	if openTofu {
		terraform = []string{"tofu"}
	}
	elsewhere := sess.Dir != "" || (sess.State != "" && target.RootDir != "")
	switch {
	case target.Unit != nil && elsewhere:
		terraform = []string{"terragrunt", "run", "--working-dir", target.RootDir, "--"}
	case target.Unit != nil:
		terraform = []string{"terragrunt", "run", "--"}
	case elsewhere:
		terraform = append(terraform, "-chdir="+sess.Root(target).Dir)
	}
	if sess.Workspace != "" {
		terraform = append([]string{"env", "TF_WORKSPACE=" + sess.Workspace}, terraform...)
	}
	var variables []string
	for _, file := range sess.VarFiles {
		variables = append(variables, "-var-file="+file)
	}
	for _, assignment := range sess.Vars {
		variables = append(variables, "-var="+sess.WithoutSecret(assignment))
	}
	return Invocation{Terraform: terraform, Variables: variables, Flags: sess.Flags(target), ForeignState: sess.State != "" && target.RootDir == ""}
}
