package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Command is a tfsurgeon command to paste. It finds target's state, and plans with the same variables and Terraform.
func (s *Session) Command(target locate.Target, words ...string) string {
	return shell.Command(slices.Concat([]string{"tfsurgeon"}, words, s.Flags(target))...)
}

// Flags are those that end a Command. They are only for shell.Command, which spells the secrets among them.
func (s *Session) Flags(target locate.Target) []string {
	state := s.State
	if state == "-" {
		state = "FILE" // standard input cannot be written
	} else if strings.Contains(state, "://") && target.Store != nil {
		state = cmp.Or(target.URL, target.Store.Location()) // with its locking, and without any password
	}
	dir := s.Dir
	if dir == "." {
		dir = ""
	}
	choices := []hint.Choice{hint.RootDir.To(dir), hint.State.To(s.WithoutSecret(state)), hint.Workspace.To(s.Workspace), hint.Terraform.To(s.Terraform)}
	for _, file := range s.VarFiles {
		choices = append(choices, hint.VarFile.To(file))
	}
	for _, assignment := range s.Vars {
		choices = append(choices, hint.Var.To(s.WithoutSecret(assignment)))
	}
	return hint.Words(slices.DeleteFunc(choices, func(c hint.Choice) bool { return c.Value == "" })...)
}

// assignedName finds the NAME of NAME=VALUE, as --var and --backend-config take it, with or without the flag.
var assignedName = lazy.Regexp(`^(?:-[\w-]+=)?(\w[\w-]*)=`)

// WithoutSecret puts shell.Withheld in place of any secret in a word of a command line.
func (s *Session) WithoutSecret(word string) string {
	assignment := assignedName().FindStringSubmatch(word)
	if assignment != nil && !s.ShowSensitive && s.isSecretVariable(assignment[1]) {
		return assignment[0] + shell.Withheld
	}
	if word == "" {
		return "" // Scrubbing would read every secret of the state.
	}
	return strings.ReplaceAll(s.Scrub(word), secret.Mask, shell.Withheld)
}

func (s *Session) isSecretVariable(name string) bool {
	if secret.Name(name) {
		return true
	}
	isVariable := slices.ContainsFunc(s.Vars, func(assignment string) bool { return strings.HasPrefix(assignment, name+"=") })
	if !isVariable {
		return false
	}
	// A variable that is declared elsewhere, as in a unit's source, may be sensitive there.
	dir := cmp.Or(s.Dir, ".")
	config, err := tfconfig.Load(dir, true)
	if err != nil || !config.Root.Variables[name] {
		return true
	}
	return slices.Contains(config.Root.SensitiveVariables, name) || slices.Contains(tfrun.KeyVariables(dir), name)
}
