package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// recordable lists the commands that a script can express, with the flags of their own that its action takes.
var recordable = map[string][]string{
	"mv":               {"key-from"},
	"rm":               {"deposed", "all-deposed"},
	"set":              {"deposed", "value-file", "keep-newline", "as-string", "as-json", "add", "field", "sensitive"},
	"unset":            {"deposed", "field", "sensitive", "remove"},
	"taint":            nil,
	"untaint":          nil,
	"promote":          {"deposed"},
	"replace-provider": nil,
	"adopt":            {"mode", "provider", "set", "like", "allow-unverified", "allow-unread-value", "allow-duplicate", "max-rounds", "out", "unset-variables"},
	"upgrade":          {"flat", "provider"},
	"migrate":          nil,
}

// recordedOtherwise are flags that shape a recording without appearing in an action.
var recordedOtherwise = map[string][]string{
	"mv":      {"from", "infer", "ignore", "by-name", "reuse", "to", "to-workspace"},
	"migrate": {"all-workspaces", "to-workspace", "overwrite", "discard", "drop-protection", "retire-source"},
}

// addRecordFlag gives every write command the flag, so that one which cannot be recorded can say so.
func addRecordFlag(cmd *cobra.Command, w *writeFlags) {
	name := cmd.Name()
	own, can := recordable[name]
	cmd.Flags().StringVar(&w.record, "record", "", "append this to the script `FILE`, and write no state")
	cmd.Flag("record").Hidden = !can
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch {
		case !cmd.Flags().Changed("record"):
			return nil
		case !can:
			return usageErrorf("%s cannot be recorded, since a script has no such action", name)
		}
		accepted := slices.Concat(own, recordedOtherwise[name], []string{"record", "dry-run", "yes", "lock-timeout", "verify", "reuse-source"})
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			switch {
			case cmd.Root().PersistentFlags().Lookup(flag.Name) != nil:
			case !slices.Contains(accepted, flag.Name):
				err = usageErrorf("%s --%s cannot be recorded, since a script cannot express it", name, flag.Name)
			case (flag.Name == "from" || flag.Name == "value-file") && flag.Value.String() == "-":
				err = usageErrorf("standard input cannot be recorded; give --%s a file", flag.Name)
			}
		})
		return err
	}
}

// actionFlags spells the flags that the command's action takes.
func actionFlags(cmd *cobra.Command) (words []string) {
	for _, name := range recordable[cmd.Name()] {
		flag := cmd.Flag(name)
		switch list, isList := flag.Value.(pflag.SliceValue); {
		case isList:
			for _, value := range list.GetSlice() {
				words = append(words, "--"+name+"="+value)
			}
		case !given(cmd, name):
		case flag.Value.Type() == "bool":
			words = append(words, "--"+name)
		default:
			words = append(words, "--"+name+"="+flag.Value.String())
		}
	}
	return words
}

// flagText is "" for a flag that the command does not have.
func flagText(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}
