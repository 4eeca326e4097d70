package cli

import "github.com/spf13/cobra"

// commands has a line for each command.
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
	newMoveCommand,
	newSetCommand,
	newUnsetCommand,
	newEditCommand,
	newRemoveCommand,
	newPromoteCommand,
	newTaintCommand,
	newUntaintCommand,
	newReplaceProviderCommand,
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
