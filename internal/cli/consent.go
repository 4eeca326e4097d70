package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// asker puts choices to the terminal. Under --yes nobody is taken to be watching it.
func (f *factory) asker(flags *writeFlags) consent.Asker {
	if flags.yes || !f.canAsk() {
		return nil
	}
	return func(ctx context.Context, choice consent.Choice) (bool, error) {
		f.progress.Stop()
		fmt.Fprintln(f.errOut, termtext.Text(f.Scrub(choice.Stake)))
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
	var sensitive []string
	if config, err := tfconfig.Load(cmp.Or(f.Dir, "."), true); err == nil {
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
	return commandWithoutMasks(words)
}

// commandWithoutMasks puts a variable in place of each mask. The shell refuses to run the command until it is set.
func commandWithoutMasks(words []string) string {
	masks := 0
	quoted := make([]string, len(words))
	for i, word := range words {
		parts := strings.Split(word, secret.Mask)
		for k, part := range parts {
			if k > 0 {
				masks++
				quoted[i] += fmt.Sprintf(`"${SECRET_%d:?set it to the value that you gave}"`, masks)
			}
			if part != "" || len(parts) == 1 {
				quoted[i] += shell.Quote(part)
			}
		}
	}
	return strings.Join(quoted, " ")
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

// assignedName finds the NAME of NAME=VALUE, as --var and --backend-config take it, with or without the flag.
var assignedName = lazy.Regexp(`^(?:-[\w-]+=)?(\w[\w-]*)=`)

// addDiscardFlag is for a command that puts another state in place of the stored one.
func addDiscardFlag(cmd *cobra.Command, discards *loss.Discards) {
	cmd.Flags().StringArrayVar((*[]string)(discards), "discard", nil, "agree to lose the stored object or secret at `ADDR`, an address or a pattern; repeatable")
}
