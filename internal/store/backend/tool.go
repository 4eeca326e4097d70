package backend

import (
	"errors"
	"fmt"

	"github.com/hashicorp/go-version"
)

// Tool is the Terraform or OpenTofu that a root module is run with. The two, and their versions, read some settings differently.
type Tool struct {
	Name     string // "Terraform" or "OpenTofu"
	Version  string
	OpenTofu bool
}

func (t Tool) String() string { return t.Name + " " + t.Version }

// AtLeast reports whether the version is minimum or later.
func (t Tool) AtLeast(minimum string) bool {
	v, err := version.NewVersion(t.Version)
	return err == nil && v.Core().GreaterThanOrEqual(version.Must(version.NewVersion(minimum)))
}

// Tool starts a process, so a driver calls it only where the answer changes what it does.
func (s *Settings) Tool() (Tool, error) {
	if s.FindTool == nil {
		return Tool{}, errors.New("no root module has these settings")
	}
	return s.FindTool()
}

// OpenTofuVariable returns a variable that only OpenTofu reads, from the version that gave the backend the setting key.
// It is empty under a tool that would ignore it. A URL has no tool, and takes the variable.
func (s *Settings) OpenTofuVariable(variable, key, since string) string {
	value := s.Getenv(variable)
	s.fromEnv[key] = value // It may be a secret.
	if value == "" || s.FindTool == nil || s.Names(key) {
		return value
	}
	tool, err := s.Tool()
	switch {
	case err == nil && tool.OpenTofu && tool.AtLeast(since):
		return value
	case err != nil && len(s.null) == 0: // Else this is init's record, which would have named the key.
		s.problems = append(s.problems, fmt.Errorf("%s is set, which OpenTofu reads and Terraform ignores, and it is not known which one is in use: %w", variable, err))
	}
	return ""
}
