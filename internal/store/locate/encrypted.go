package locate

import (
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// withKeys has a state decrypted and encrypted, if the root module in dir tells OpenTofu how.
func withKeys(dir string, target Target, opts Options) Target {
	if !tfrun.EncryptsState(dir) {
		return target
	}
	root := opts.root(dir).PreferOpenTofu()
	root.Workspace = target.Workspace
	opts.protect(root.KeyValues(dir)...)
	if opts.unit != nil {
		root.Dir = opts.unit.Dir
		root.Unit = opts.unit
	}
	cipher := tfrun.NewCipher(root)
	if binary, err := cipher.Binary(opts.context()); err == nil && !binary.OpenTofu {
		return target // Terraform ignores TF_ENCRYPTION and .tofu files. An encrypted state is refused when read.
	}
	target.Workspaces = &sealed.Workspaces{Workspaces: target.Workspaces, Root: root}
	target.Store = sealed.Wrap(target.Store, sealed.NewKeys(cipher))
	return target
}

// KeysOf returns the present keys of the root module that a place belongs to.
func KeysOf(place Place, opts Options) *sealed.Keys {
	root := opts.root(place.RootDir).PreferOpenTofu()
	root.Workspace = place.Workspace
	opts.protect(root.KeyValues(place.RootDir)...)
	return sealed.NewKeys(tfrun.NewCipher(root))
}

// Native returns the target as its driver reaches it, which for a state that OpenTofu encrypts is as ciphertext.
// A target that has no driver is returned as it is.
func (t Target) Native() Target {
	if store, ok := t.Store.(sealed.Store); ok {
		t.Store = store.Native()
	}
	return t
}

// NativeWorkspaces are the Workspaces as the driver reaches them.
func (t Target) NativeWorkspaces() backend.Workspaces {
	if workspaces, ok := t.Workspaces.(*sealed.Workspaces); ok {
		return workspaces.Workspaces
	}
	return t.Workspaces
}

// Encrypted reports whether OpenTofu encrypts the state, which must then never be kept in the clear.
func (t Target) Encrypted() bool {
	store, ok := t.Store.(interface{ Encrypted() bool })
	return ok && store.Encrypted()
}
