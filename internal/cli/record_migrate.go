package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/script"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
)

// errRecorded ends a command early, with exit 0 and no message.
var errRecorded = codedError{errFindings, exitOK}

// recordInstead stops a command that starts its own transactions. It never returns nil.
func (f *factory) recordInstead(cmd *cobra.Command, flags *writeFlags) error {
	if cmd.Name() != "migrate" {
		return unwritten(errors.New("an interrupted transaction must be settled before this is recorded; run tfsurgeon repair"))
	}
	if err := f.recordMigration(cmd, flags); err != nil {
		return unwritten(err)
	}
	return errRecorded
}

func (f *factory) recordMigration(cmd *cobra.Command, flags *writeFlags) error {
	c := script.Copy{
		Source: cmd.Flags().Arg(0), Destination: cmd.Flags().Arg(1), Workspace: f.Workspace, ToWorkspace: flagText(cmd, "to-workspace"),
		AllWorkspaces: flagText(cmd, "all-workspaces") == "true", Overwrite: flagText(cmd, "overwrite") == "true", SkipPlan: flags.policy == verify.Off,
	}
	if holdsCredential(c.Source) || holdsCredential(c.Destination) {
		return errors.New("a location holds a credential, which must not be in a script; give it in the backend's environment variable")
	}
	path := f.InputPath(flags.record)
	if content, err := os.ReadFile(path); len(content) > 0 {
		return fmt.Errorf("%s exists, and a move between backends needs a file of its own", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	content, err := f.recordReader().NewCopy(path, c)
	if err != nil {
		return err
	}
	return f.saveRecording(flags, path, content, "migrate "+c.Source+" "+c.Destination)
}

func holdsCredential(location string) bool {
	if !strings.Contains(location, "://") {
		return false
	}
	u, err := url.Parse(location)
	if err != nil || secret.Evident(location) {
		return true
	}
	for key, values := range u.Query() {
		// Besides names like a secret's, these hold keys, signatures or whole connection strings.
		named := secret.Name(key) || strings.HasSuffix(key, "_key") || strings.HasPrefix(key, "headers") || key == "sig" || key == "conn_str" || key == "http_auth"
		if named || secret.Evident(strings.Join(values, " ")) {
			return true
		}
	}
	_, hasPassword := u.User.Password()
	return hasPassword
}
