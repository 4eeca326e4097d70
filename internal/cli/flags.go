package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
)

// checkFlags applies the rules that are the same for every command.
func checkFlags(cmd *cobra.Command, f *factory) error {
	if !f.completing {
		if err := checkRepeats(cmd, f.respelled); err != nil {
			return err
		}
	}
	if err := cmdline.Check(cmd.Flags()); err != nil {
		return err
	}
	for _, assignment := range f.Vars {
		name, _, assigns := strings.Cut(assignment, "=")
		if !assigns || name == "" {
			return cmdline.Errorf("--var takes NAME=VALUE")
		}
	}
	return nil
}

// arguments accepts from least to most arguments; a negative most has no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return cmdline.Errorf("%s needs more arguments", cmd.Name())
		case most == 0 && len(args) > 0:
			return cmdline.Errorf("%s takes no arguments; name a state with --state or -C", cmd.Name())
		case most >= 0 && len(args) > most:
			return cmdline.Errorf("%s was given too many arguments", cmd.Name())
		}
		return nil
	}
}

// addMarkdownFlag is for a command whose result can be a comment on a pull request.
func addMarkdownFlag(cmd *cobra.Command, f *factory) {
	cmd.Flags().BoolVar(&f.flags.markdown, "markdown", false, "print a comment for a pull request")
	cmdline.Exclusive(cmd.Flags(), "markdown", "json")
}
