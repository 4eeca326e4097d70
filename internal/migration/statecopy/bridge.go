package statecopy

import (
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/pullpush"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// bridged reports whether Terraform reads and writes a store for us.
func bridged(store backend.Store) bool {
	_, ok := store.(interface{ Root() tfrun.Root })
	return ok
}

// encrypting returns a target's module if OpenTofu encrypts its states, or else nil.
func encrypting(target locate.Target) *pullpush.Module {
	if module, ok := target.Workspaces.(*pullpush.Module); ok && module.Encrypted {
		return module
	}
	return nil
}

// keepEncryption has a step copy the stored ciphertext, since the bridge would hand over the state in the clear.
func (s *Step) keepEncryption() (err error) {
	module := encrypting(s.Source)
	switch {
	case module == nil || encrypting(s.Destination) != nil:
	case module.Native == nil || bridged(s.Destination.Store):
		err = errors.New("the source is encrypted, and this would store it in the clear; give as the destination an initialised root module that encrypts its state too")
	default:
		s.Source.Store, err = module.Native.Store(s.Workspace)
	}
	return err
}
