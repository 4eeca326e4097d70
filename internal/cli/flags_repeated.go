package cli

import (
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
)

// checkRepeats refuses two values for a flag that takes one, of which the last would win in silence.
func checkRepeats(cmd *cobra.Command, args []string) (err error) {
	flags := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetNormalizeFunc(normaliseFlagName)
	flags.AddFlagSet(cmd.Flags())
	seen := map[string]string{}
	// This sets nothing, and cobra has parsed the same words without an error. The values may hold credentials.
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		_, repeatable := flag.Value.(pflag.SliceValue)
		earlier, repeated := seen[flag.Name]
		if repeated && !repeatable && earlier != value {
			err = cmdline.Errorf("--%s was given twice, with different values; it takes only one", flag.Name)
		}
		seen[flag.Name] = value
		return nil
	})
	return err
}
