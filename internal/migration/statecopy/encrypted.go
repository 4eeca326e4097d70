package statecopy

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file refuses a copy that does not suit the encryption settings of the root module at either end.

func (m *Migration) checkEncryption(ctx context.Context, step *Step, source *txn.Side) error {
	found := contentOf(source)
	switch {
	case found.Size == 0:
		return nil
	case found.Problem == statefile.Encrypted:
		return m.checkDestinationHasKeys(step)
	case step.Destination.Encrypted():
		return nil
	}
	return checkMayStayPlain(ctx, step.sourceOwner, source.Stored)
}

// checkMayStayPlain refuses to copy a plain state as it is, if its root module says to encrypt it.
func checkMayStayPlain(ctx context.Context, owner locate.Target, stored []byte) error {
	store, isSealed := owner.Store.(sealed.Store)
	if !isSealed {
		return nil
	}
	plain, err := store.Keys().Open(ctx, stored)
	if err != nil {
		return fmt.Errorf("%s: %w", store.Location(), err)
	}
	// Only OpenTofu can tell whether the method for writing is "unencrypted".
	_, err = store.Keys().Encrypt(ctx, plain)
	if errors.Is(err, sealed.ErrInTheClear) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot encrypt %s: %w", store.Location(), err)
	}
	return fmt.Errorf("%s is not encrypted yet, though its root module says to encrypt it, so the copy would be stored in the clear. "+
		"Encrypt it first with `%s`, giving any variables that its keys need", store.Location(), bumpCommand(owner))
}

// warnIfStillPlain is for a copy that is there already, and so is not written under the destination's keys.
func (m *Migration) warnIfStillPlain(ctx context.Context, destination locate.Target) {
	if !destination.Encrypted() {
		return
	}
	stored, _ := destination.Native().Store.Read(ctx) // It has just been read through its keys.
	_, err := statefile.Parse(stored)
	if err == nil && checkMayStayPlain(ctx, destination, stored) != nil {
		m.warn(fmt.Sprintf("%s is still stored in the clear. `%s` encrypts it", destination.Store.Location(), bumpCommand(destination)))
	}
}

func bumpCommand(owner locate.Target) string {
	words := append([]string{"tfsurgeon", "bump"}, hint.Words(hint.RootDir.To(owner.RootDir))...)
	if owner.Workspace != "" && owner.Workspace != backend.DefaultWorkspace {
		words = append(words, hint.Words(hint.Workspace.To(owner.Workspace))...)
	}
	return shell.Command(words...)
}

// checkDestinationHasKeys refuses to copy ciphertext to another root module that cannot read it.
func (m *Migration) checkDestinationHasKeys(step *Step) error {
	owner := locate.WithOwner(step.Destination, m.opts.Locate)
	isAnotherModule := owner.RootDir != "" && owner.RootDir != step.sourceOwner.RootDir
	if !isAnotherModule || encrypting(owner) != nil || m.switched {
		return nil
	}
	problem := fmt.Sprintf("the copy stays encrypted, and %s has no encryption settings to read it with", owner.RootDir)
	// The source's root module, which has the keys, gets the new block and reads the copy.
	onlyNamesBackend := m.opts.WriteConfig && !willUseCopy(owner)
	if onlyNamesBackend {
		m.warn(problem)
		return nil
	}
	return fmt.Errorf("%s. Give it an encryption block, or set TF_ENCRYPTION", problem)
}
