package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
)

// recordedOtherwise are flags that shape a recording without appearing in an action.
var recordedOtherwise = map[string][]string{
	"mv":      {"from", "infer", "ignore", "by-name", "reuse", "to", "to-workspace"},
	"rm":      filterFlagNames,
	"migrate": {"all-workspaces", "to-workspace", "overwrite", "discard", "drop-protection", "retire-source"},
}

// recordingFlags are the write flags that go with --record.
var recordingFlags = []string{"record", "dry-run", "yes", "lock-timeout", "verify", "reuse-source"}

// addRecordFlag gives every write command the flag, so that one which cannot be recorded can say so.
func addRecordFlag(cmd *cobra.Command, w *writeFlags) {
	recordable := script.HasAction(cmd.Name()) || cmd.Name() == "migrate"
	cmd.Flags().StringVar(&w.record, "record", "", "append this to the script `FILE`, and write no state")
	cmd.Flag("record").Hidden = !recordable
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if !cmd.Flags().Changed("record") {
			return nil
		}
		if !recordable {
			return cmdline.Errorf("%s cannot be recorded, since a script has no such action", cmd.Name())
		}
		return checkRecordedFlags(cmd)
	}
}

func checkRecordedFlags(cmd *cobra.Command) (err error) {
	name := cmd.Name()
	accepted := slices.Concat(script.ActionFlags(name), recordedOtherwise[name], recordingFlags)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		isGlobal := cmd.Root().PersistentFlags().Lookup(flag.Name) != nil
		if !isGlobal && !slices.Contains(accepted, flag.Name) {
			err = cmdline.Errorf("%s --%s cannot be recorded, since a script cannot express it", name, flag.Name)
		}
		namesFile := flag.Name == "from" || flag.Name == "value-file"
		if namesFile && flag.Value.String() == "-" {
			err = cmdline.Errorf("standard input cannot be recorded; give --%s a file", flag.Name)
		}
	})
	return err
}

// flagText is "" for a flag that the command does not have.
func flagText(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}
