package pullpush

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
)

// Hosted is what differs for HCP Terraform and Terraform Enterprise.
type Hosted struct {
	// Cloud is false of the remote backend.
	Cloud bool
	// LockID is what force-unlock takes for a workspace.
	LockID func(workspace string) string
}

// choosesLineage reports whether a first state gets a lineage that no push can change: cloud never sends -force on.
func (s *store) choosesLineage() bool { return s.module.Hosted != nil && s.module.Hosted.Cloud }

// ChoosesLineage reports whether a copy in a store has a lineage of its own.
func ChoosesLineage(candidate backend.Store) bool {
	hosted, ok := candidate.(interface{ choosesLineage() bool })
	return ok && hosted.choosesLineage()
}

// explainHosted adds the cure to the refusals that only these backends make.
func (s *store) explainHosted(err error, output string) error {
	switch {
	case errtext.UploadFailed(output):
		return fmt.Errorf("%w\nTerraform keeps the lock after a failed upload. %s", err, s.unlockCure(nil))
	case errtext.RemoteVersion(output):
		return fmt.Errorf("%w\nTo pass that flag, run this first: export TF_CLI_ARGS_state_push=-ignore-remote-version", err)
	}
	return err
}
