package migrate

import (
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/bridge"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// bridged reports whether Terraform reads and writes a store for us.
func bridged(store backend.Store) bool {
	_, ok := store.(interface{ Root() tfrun.Root })
	return ok
}

// encrypting returns a target's module if OpenTofu encrypts its states, or else nil.
func encrypting(target locate.Target) *bridge.Module {
	if module, ok := target.Workspaces.(*bridge.Module); ok && module.Encrypted {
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
