package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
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
	given := f.args[:end]
	if slices.Contains(flags, "--workspace") {
		given = withoutFlag(given, "workspace")
	}
	words := slices.Concat([]string{"tfsurgeon"}, given, flags, f.args[end:])
	var sensitive []string
	if config, err := hcledit.Load(cmp.Or(f.Dir, "."), true); err == nil {
		sensitive = config.Root.SensitiveVariables
	}
	for i, word := range words {
		words[i] = f.Scrub(word)
		if assignment := assignedName().FindStringSubmatch(word); assignment != nil && !f.ShowSensitive {
			if name := assignment[1]; secret.Name(name) || slices.Contains(sensitive, name) {
				words[i] = assignment[0] + secret.Mask
			}
		}
	}
	return render.Command(words...)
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

// assignedName finds the NAME of NAME=VALUE, as --var and --backend-config take it, with or without the flag.
var assignedName = lazy.Regexp(`^(?:-[\w-]+=)?(\w[\w-]*)=`)

// addDiscardFlag is for a command that puts another state in place of the stored one.
func addDiscardFlag(cmd *cobra.Command, discards *loss.Discards) {
	cmd.Flags().StringArrayVar((*[]string)(discards), "discard", nil, "agree to lose the stored object or secret at `ADDR`, an address or a pattern; repeatable")
}
