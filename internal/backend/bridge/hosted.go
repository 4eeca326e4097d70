package bridge

import (
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
)

// This file has what differs for HCP Terraform and Terraform Enterprise.

// hosted reports whether the backend is cloud or remote. Neither need have a default workspace.
func (m *Module) hosted() bool { return m.Type == "cloud" || m.Type == "remote" }

// hostedLockID is what force-unlock takes there, whoever holds the lock. It is "" for other backends.
func (s *store) hostedLockID() string {
	if !s.module.hosted() {
		return ""
	}
	settings := s.module.Settings
	name := settings.Text("workspaces.name")
	if name == "" {
		name = settings.Text("workspaces.prefix") + s.root.Workspace
	}
	return settings.Text("organization", "TF_CLOUD_ORGANIZATION") + "/" + name
}

// choosesLineage reports whether a first state gets a lineage that no push can change: cloud never sends -force on.
func (s *store) choosesLineage() bool { return s.module.Type == "cloud" }

// ChoosesLineage reports whether a copy in a store has a lineage of its own.
func ChoosesLineage(candidate backend.Store) bool {
	bridged, ok := candidate.(interface{ choosesLineage() bool })
	return ok && bridged.choosesLineage()
}

// explainHosted adds the cure to the refusals that only these backends make.
func (s *store) explainHosted(err error, output string) error {
	switch {
	case strings.Contains(output, "error uploading state"):
		return fmt.Errorf("%w\nTerraform keeps the lock after a failed upload. %s", err, s.unlockCure(nil))
	case strings.Contains(output, "-ignore-remote-version"):
		return fmt.Errorf("%w\nTo pass that flag, run this first: export TF_CLI_ARGS_state_push=-ignore-remote-version", err)
	}
	return err
}
