package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A flag's annotations, which name other flags.
const (
	excludesKey = "excludes"
	needsKey    = "needs"
)

// exclusive has checkFlags refuse any two of the named flags together.
func exclusive(cmd *cobra.Command, names ...string) {
	for i, name := range names[1:] {
		for _, earlier := range names[:i+1] {
			annotate(cmd.Flag(earlier), excludesKey, name)
		}
	}
}

// needs has checkFlags refuse each of the dependent flags without the one that it belongs to.
func needs(cmd *cobra.Command, owner string, dependents ...string) {
	for _, name := range dependents {
		annotate(cmd.Flag(name), needsKey, owner)
	}
}

func annotate(flag *pflag.Flag, key, value string) {
	if flag.Annotations == nil {
		flag.Annotations = map[string][]string{}
	}
	flag.Annotations[key] = append(flag.Annotations[key], value)
}

// given reports whether a flag is on the command line, other than as --name=false.
func given(cmd *cobra.Command, name string) bool {
	flag := cmd.Flag(name)
	return flag != nil && flag.Changed && (flag.Value.Type() != "bool" || flag.Value.String() == "true")
}

// checkFlags applies the rules that are the same for every command.
func checkFlags(cmd *cobra.Command, f *factory) (err error) {
	if !f.completing {
		err = checkRepeats(cmd, f.respelled)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if err == nil && given(cmd, flag.Name) {
			err = checkFlag(cmd, flag)
		}
	})
	if err != nil {
		return err
	}
	for _, assignment := range f.Vars {
		if name, _, ok := strings.Cut(assignment, "="); !ok || name == "" {
			return usageErrorf("--var takes NAME=VALUE")
		}
	}
	return nil
}

func checkFlag(cmd *cobra.Command, flag *pflag.Flag) error {
	// An unset shell variable must not fall back on the default state, the live object or all objects.
	if values := flagValues(flag); len(values) == 0 || slices.Contains(values, "") {
		return usageErrorf("--%s was given an empty value", flag.Name)
	}
	for _, other := range flag.Annotations[excludesKey] {
		if given(cmd, other) {
			return usageErrorf("--%s and --%s exclude each other", flag.Name, other)
		}
	}
	for _, owner := range flag.Annotations[needsKey] {
		if !given(cmd, owner) {
			return usageErrorf("--%s needs --%s", flag.Name, owner)
		}
	}
	return nil
}

func flagValues(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// arguments accepts from least to most arguments; a negative most has no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageErrorf("%s needs more arguments", cmd.Name())
		case most == 0 && len(args) > 0:
			return usageErrorf("%s takes no arguments; name a state with --state or -C", cmd.Name())
		case most >= 0 && len(args) > most:
			return usageErrorf("%s was given too many arguments", cmd.Name())
		}
		return nil
	}
}

// addMarkdownFlag is for a command whose result can be a comment on a pull request.
func addMarkdownFlag(cmd *cobra.Command, f *factory) {
	cmd.Flags().BoolVar(&f.flags.markdown, "markdown", false, "print a comment for a pull request")
	annotate(cmd.Flag("markdown"), excludesKey, "json")
}
