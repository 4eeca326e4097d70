package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

// asker puts choices to the terminal. Under --yes nobody is taken to be watching it.
func (f *factory) asker(flags *writeFlags) consent.Asker {
	if flags.yes || !f.canAsk() {
		return nil
	}
	return func(ctx context.Context, choice consent.Choice) (bool, error) {
		f.progress.Stop()
		if choice.Stake != "" {
			fmt.Fprintln(f.errOut, termtext.Text(f.Scrub(choice.Stake)))
		}
		return f.confirm(ctx, choice.Question)
	}
}

// repeatWith spells the running command with more flags, ready to paste. Each secret in it becomes a shell variable.
func (f *factory) repeatWith(flags ...string) string {
	end := slices.Index(f.args, "--")
	if end < 0 {
		end = len(f.args)
	}
	given := f.args[:end]
	if slices.Contains(flags, "--workspace") {
		given = withoutFlag(given, "workspace")
	}
	words := slices.Concat([]string{"tfsurgeon"}, given, flags, f.args[end:])
	for i, word := range words {
		words[i] = f.WithoutSecret(word)
	}
	return shell.Command(words...)
}

// refuseMask stops a mask that was copied from our output from being stored, or planned with, as a value.
func refuseMask(args []string) error {
	for _, arg := range args {
		if arg == secret.Mask || arg == `"`+secret.Mask+`"` || strings.HasSuffix(arg, "="+secret.Mask) {
			return fmt.Errorf("%s only stands for a secret that was hidden. Give the real value", secret.Mask)
		}
	}
	return nil
}

// withoutFlag drops a flag that takes a value, in each of its spellings, so that it can be given another.
func withoutFlag(args []string, name string) (kept []string) {
	for i := 0; i < len(args); i++ {
		flag, _, inline := strings.Cut(args[i], "=")
		if flag != "-"+name && flag != "--"+name {
			kept = append(kept, args[i])
		} else if !inline {
			i++
		}
	}
	return kept
}

// addDiscardFlag is for a command that may lose what the user has not named.
func addDiscardFlag(cmd *cobra.Command, discards *loss.Discards) {
	cmd.Flags().StringArrayVar((*[]string)(discards), "discard", nil, "agree to lose the stored object or secret at `ADDR`, an address or a pattern; repeatable")
}
