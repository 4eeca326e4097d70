package cli

import "github.com/spf13/cobra"

// commands has a line for each command that is not in the table of verbs.
var commands = []func(*factory) *cobra.Command{
	newListCommand,
	newShowCommand,
	newPullCommand,
	newDiffCommand,
	newPushCommand,
	newBumpCommand,
	newVerifyCommand,
	newHistoryCommand,
	newAdoptCommand,
	newEditCommand,
	newUndoCommand,
	newDoctorCommand,
	newRepairCommand,
	newUpgradeCommand,
	newDiscoverCommand,
	newMigrateCommand,
	newRunCommand,
	newExplainCommand,
	newMergeCommand,
	newRescueCommand,
	newLockCommand,
	newUnlockCommand,
	newTUICommand,
}
