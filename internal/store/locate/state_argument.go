package locate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// stateArguments are the files that a command's arguments put in place of a local backend's.
type stateArguments struct {
	read, written []string
	// origin is where one of them is given.
	origin string
}

func (a *stateArguments) add(origin string, words []string) {
	for i, word := range words {
		if !strings.HasPrefix(word, "-") {
			continue
		}
		flag, value, inline := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !inline && i+1 < len(words) {
			value = words[i+1]
		}
		switch flag {
		case "state":
			a.read = append(a.read, value)
			a.origin = origin
		case "state-out":
			a.written = append(a.written, value)
			a.origin = origin
		}
	}
}

// stateArgumentsOf reads the environment, and the extra_arguments of a unit that is not nil.
func stateArgumentsOf(command string, getenv func(string) string, unit *terragrunt.Unit) stateArguments {
	var found stateArguments
	for _, variable := range []string{"TF_CLI_ARGS_" + command, "TF_CLI_ARGS"} {
		words, _ := tfrun.SplitArguments(variable, getenv(variable)) // A plan reports that.
		found.add(variable, words)
	}
	if unit != nil {
		found.add("the unit's extra_arguments", unit.ArgumentsOf(command))
	}
	return found
}

// followStateArgument gives a local backend the path that -state gives to plan and apply. Other backends ignore that.
func (c *choice) followStateArgument(workspace string, getenv func(string) string, unit *terragrunt.Unit) error {
	plan := stateArgumentsOf("plan", getenv, unit)
	apply := stateArgumentsOf("apply", getenv, unit)
	origin := cmp.Or(plan.origin, apply.origin)
	if c.backendType != localType || origin == "" {
		return nil
	}
	files := slices.Compact(slices.Concat(plan.read, apply.read, apply.written))
	var problem string
	switch {
	case len(plan.read) == 0 || len(apply.read) == 0 || len(files) > 1:
		problem = "plan and apply do not read and write one file"
	case workspace != backend.DefaultWorkspace:
		problem = fmt.Sprintf("workspace %q has no file of its own", workspace)
	}
	if problem != "" {
		return hint.OrNameTheState(fmt.Errorf("cannot tell which state is meant: with the -state or -state-out in %s, %s. Mend that", origin, problem))
	}
	config := settings{}
	maps.Copy(config, c.config)
	config["path"], _ = json.Marshal(files[0]) // A string always marshals.
	c.config = config
	c.stateArgument = origin
	return nil
}
