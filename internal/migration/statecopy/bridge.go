package statecopy

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/pullpush"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// bridged reports whether Terraform reads and writes a store for us.
func bridged(store backend.Store) bool {
	_, ok := store.(interface{ Root() tfrun.Root })
	return ok
}

// rewritten reports whether what is read from a store is as Terraform or OpenTofu prints it, and not the stored bytes.
func rewritten(store backend.Store) bool {
	_, isSealed := store.(sealed.Store)
	return isSealed || bridged(store)
}

// encrypting returns a target's root module if OpenTofu encrypts its states, or else nil.
func encrypting(target locate.Target) *tfrun.Root {
	switch workspaces := target.Workspaces.(type) {
	case *sealed.Workspaces:
		return &workspaces.Root
	case *pullpush.Module:
		if workspaces.Encrypted {
			return &workspaces.Root
		}
	}
	return nil
}

// keepEncryption has a step copy the stored ciphertext, unless the destination encrypts with other keys.
func (s *Step) keepEncryption(ctx context.Context, opts locate.Options) error {
	s.sourceOwner = locate.WithOwner(s.Source, opts)
	s.encryptForOwner(ctx, opts)
	if destination, ok := s.Destination.Store.(sealed.Store); ok {
		return s.shareKeys(ctx, destination.Keys())
	}
	if encrypting(s.Source) == nil || encrypting(s.Destination) != nil {
		return nil
	}
	if bridged(s.Source.Store) || bridged(s.Destination.Store) {
		return errors.New("the source is encrypted, and this would store it in the clear; give as the destination an initialised root module that encrypts its state too")
	}
	s.Source = s.Source.Native()
	return nil
}

// encryptForOwner keeps a plain state from being copied to the file or URL of a root module that encrypts.
// Ciphertext is copied unread, which is how a damaged state is replaced.
func (s *Step) encryptForOwner(ctx context.Context, opts locate.Options) {
	if s.Source.Encrypted() {
		return
	}
	owned := locate.WithOwner(s.Destination, opts)
	if !owned.Encrypted() {
		return
	}
	stored, _ := s.Source.Store.Read(ctx) // The read under the lock reports a failure.
	if !envelope.Is(stored) {
		s.Destination = owned
	}
}

// shareKeys reads the source with the destination's keys, if those open it. They then store the ciphertext that they have read.
func (s *Step) shareKeys(ctx context.Context, keys *sealed.Keys) error {
	native := s.Source.Native().Store
	if bridged(native) {
		return nil
	}
	stored, err := native.Read(ctx)
	if err != nil || !envelope.Is(stored) {
		return nil //nolint:nilerr // The read under the lock reports it.
	}
	_, err = keys.Open(ctx, stored)
	if err == nil {
		s.Source.Store = sealed.Wrap(native, keys)
		s.sharesKeys = true
		return nil
	}
	if s.Source.Encrypted() {
		return nil
	}
	return fmt.Errorf("%s is encrypted, and the keys of %s do not open it: %w\nName its own root module as the source, to have it encrypted again",
		native.Location(), s.Destination.RootDir, err)
}
