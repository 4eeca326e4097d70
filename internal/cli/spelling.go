package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// terraformNames maps Terraform's name for a flag to ours.
var terraformNames = map[string]string{"auto-approve": "yes"}

func normaliseFlagName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	if ours, ok := terraformNames[name]; ok {
		name = ours
	}
	return pflag.NormalizedName(name)
}

// respell turns Terraform's -name into --name. It leaves alone a flag's value
// and all that follows "--". It also returns the flags that it passed, so that
// --json and --no-color hold even for a command line that does not parse.
func respell(root *cobra.Command, args []string) (respelled, flags []string) {
	args = slices.Clone(args)
	cmd := root
	mayDescend := true
	commandWords := 0
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' {
			if sub := subcommand(cmd, arg); sub != nil && mayDescend {
				// cobra finds a command only behind flags that its parent knows.
				copy(args[commandWords+1:i+1], args[commandWords:i])
				cmd = sub
				args[commandWords] = arg
				commandWords++
			} else if isCompletionRequest(arg) {
				commandWords++
			} else {
				mayDescend = false
			}
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flag := cmd.Flag(name)
		takesNext := flag != nil && flag.NoOptDefVal == "" && !hasValue
		if arg[1] != '-' {
			if valid, wantsValue := shorthands(cmd, arg[1:]); valid && flag == nil {
				takesNext = wantsValue
			} else if len(name) > 1 && name[0] >= 'a' && name[0] <= 'z' {
				args[i] = "-" + arg
			}
		}
		flags = append(flags, args[i])
		if takesNext {
			i++
		}
	}
	return args, flags
}

// shorthands reads letters as a run of one-letter flags, as in -yC DIR.
func shorthands(cmd *cobra.Command, letters string) (valid, wantsValue bool) {
	for i := range len(letters) {
		flag := cmd.LocalFlags().ShorthandLookup(letters[i : i+1])
		if flag == nil {
			flag = cmd.InheritedFlags().ShorthandLookup(letters[i : i+1])
		}
		if flag == nil {
			return false, false
		}
		if flag.NoOptDefVal == "" {
			return true, i == len(letters)-1
		}
	}
	return true, false
}

func subcommand(cmd *cobra.Command, name string) *cobra.Command {
	for _, sub := range cmd.Commands() {
		if sub.Name() == name || sub.HasAlias(name) {
			return sub
		}
	}
	return nil
}

func isCompletionRequest(arg string) bool {
	return arg == cobra.ShellCompRequestCmd || arg == cobra.ShellCompNoDescRequestCmd
}
