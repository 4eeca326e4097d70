package terragrunt

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// This file reads a unit's extra_arguments blocks.

type extraArguments struct {
	Arguments, Commands []string
	EnvVars             map[string]string `json:"env_vars"`
}

// stateCommands are those whose arguments and variables can choose the state.
var stateCommands = []string{"state", "init", "plan", "apply"}

// Env holds the variables that extra_arguments set for the commands that reach the state. Those of apply win.
func (u *Unit) Env() map[string]string {
	env := map[string]string{}
	for _, command := range stateCommands {
		for _, block := range u.extraArgumentsOf(command) {
			maps.Copy(env, block.EnvVars)
		}
	}
	return env
}

// InitArguments are those that extra_arguments give to init.
func (u *Unit) InitArguments() []string { return u.ArgumentsOf("init") }

// ArgumentsOf are those that extra_arguments give to a command.
func (u *Unit) ArgumentsOf(command string) (args []string) {
	for _, block := range u.extraArgumentsOf(command) {
		args = append(args, block.Arguments...)
	}
	return args
}

// HasExtraArguments reports whether any extra_arguments block applies to a command.
func (u *Unit) HasExtraArguments(command string) bool { return len(u.extraArgumentsOf(command)) > 0 }

// GivesBackendConfig reports whether init is given settings that override the backend block's.
func (u *Unit) GivesBackendConfig() bool {
	return slices.ContainsFunc(u.InitArguments(), func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "backend-config") })
}

func (u *Unit) extraArgumentsOf(command string) (blocks []extraArguments) {
	all := u.config.Terraform.ExtraArguments
	for _, name := range u.argumentOrder {
		if slices.Contains(all[name].Commands, command) {
			blocks = append(blocks, all[name])
		}
	}
	return blocks
}

var argumentsHeader = lazy.Regexp(`(?m)^  extra_arguments "(.*)" \{$`)

// orderArguments learns which block has the last word. JSON sorts them by name, so a second run is needed where two disagree.
func (u *Unit) orderArguments(ctx context.Context) error {
	all := u.config.Terraform.ExtraArguments
	u.argumentOrder = slices.Sorted(maps.Keys(all))
	if !slices.ContainsFunc(stateCommands, u.argumentsCompete) {
		return nil
	}
	result := u.program.renderHCL(ctx, u.Dir)
	if result.err != nil {
		return result.failure(u.Dir)
	}
	var declared []string
	for _, header := range argumentsHeader().FindAllStringSubmatch(string(result.stdout), -1) {
		declared = append(declared, header[1])
	}
	for name := range all {
		if !slices.Contains(declared, name) {
			return fmt.Errorf("cannot tell when the Terragrunt unit %s applies its extra_arguments %q, which disagree with others", u.Dir, name)
		}
	}
	u.argumentOrder = declared
	return nil
}

// argumentsCompete reports two blocks that set one variable, or that both say where the state is.
func (u *Unit) argumentsCompete(command string) bool {
	variables := map[string]string{}
	locating := 0
	for _, block := range u.extraArgumentsOf(command) {
		for name, value := range block.EnvVars {
			if earlier, set := variables[name]; set && earlier != value {
				return true
			}
			variables[name] = value
		}
		if slices.ContainsFunc(block.Arguments, locatesState().MatchString) {
			locating++
		}
	}
	return locating > 1
}

var locatesState = lazy.Regexp(`^--?(backend-config|state)`)
