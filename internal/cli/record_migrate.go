package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// record puts the migration in a script of its own, in place of running it.
func (c *migrateCommand) record(source, destination string) error {
	f := c.f
	flags := c.write
	move := script.Copy{
		Source: source, Destination: destination, Workspace: f.Workspace, ToWorkspace: c.request.ToWorkspace,
		AllWorkspaces: c.request.AllWorkspaces, Overwrite: c.overwrite, Discard: c.discards, SkipPlan: flags.policy == verify.Off,
		DropProtections: c.dropProtections, RetireSource: c.retireSource,
	}
	if err := statecopy.CheckProtectionNames(c.dropProtections); err != nil {
		return err
	}
	if holdsCredential(source) || holdsCredential(destination) {
		return errors.New("a location holds a credential, which must not be in a script; give it in the backend's environment variable")
	}
	path := f.InputPath(flags.record)
	if content, err := textenc.MaxScript.ReadFile(path); len(content) > 0 {
		return fmt.Errorf("%s exists, and a move between backends needs a file of its own", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	content, err := f.recordReader().NewCopy(path, move)
	if err != nil {
		return err
	}
	return f.saveRecording(flags, path, content, "migrate "+source+" "+destination)
}

func holdsCredential(location string) bool {
	if !strings.Contains(location, "://") {
		return false
	}
	u, err := url.Parse(location)
	if err != nil || len(secret.InURL(u)) > 0 {
		return true
	}
	driver, _ := locate.DriverOfScheme(u.Scheme)
	for key := range u.Query() {
		if backend.IsSecret(driver.Secrets, key) {
			return true
		}
	}
	return false
}
