package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

// asker puts choices to the terminal. Under --yes nobody is taken to be watching it.
func (f *factory) asker(flags *writeFlags) consent.Asker {
	if flags.yes || !f.canAsk() {
		return nil
	}
	return func(ctx context.Context, choice consent.Choice) (bool, error) {
		f.progress.Stop()
		fmt.Fprintln(f.errOut, render.Text(f.Scrub(choice.Stake)))
		return f.confirm(ctx, choice.Question)
	}
}

// repeatWith spells the running command with more flags, ready to paste. Secrets in it are masked.
func (f *factory) repeatWith(flags ...string) string {
	end := slices.Index(f.args, "--")
	if end < 0 {
		end = len(f.args)
	}
	words := slices.Concat([]string{"tfsurgeon"}, f.args[:end], flags, f.args[end:])
	for i, word := range words {
		words[i] = f.Scrub(word)
	}
	return render.Command(words...)
}

// addDiscardFlag is for a command that puts another state in place of the stored one.
func addDiscardFlag(cmd *cobra.Command, discards *loss.Discards) {
	cmd.Flags().StringArrayVar((*[]string)(discards), "discard", nil, "agree to lose the stored object or secret at `ADDR`, an address or a pattern; repeatable")
}
