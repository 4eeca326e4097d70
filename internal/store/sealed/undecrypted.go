package sealed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// UndecryptedError says that an encrypted state is stored, and that OpenTofu did not give its content.
type UndecryptedError struct {
	// Stored is the envelope, which may be damaged.
	Stored []byte
	// Cause is OpenTofu's error.
	Cause error
	// Rename is nil unless the settings lack a key provider that the state was encrypted under.
	Rename *KeyRename
}

func (e *UndecryptedError) Error() string {
	if e.Rename == nil {
		return e.Cause.Error()
	}
	return fmt.Sprintf("%v\n%s %s", e.Cause, e.Rename.Explanation(), e.Rename.Cure())
}

func (e *UndecryptedError) Unwrap() error { return e.Cause }

// KeyRename is a key provider that a state names and the encryption settings do not.
type KeyRename struct {
	// Stored is the name in the state.
	Stored string
	// Likely is the one block that may have had that name, or nil.
	Likely *tfrun.KeyProvider
}

// Explanation is a whole sentence.
func (r *KeyRename) Explanation() string {
	return fmt.Sprintf("The state was encrypted under %s, and the encryption settings have no key provider of that name.", r.Stored)
}

// Cure gives the two ways that OpenTofu offers.
func (r *KeyRename) Cure() string {
	block := "its block"
	if r.Likely != nil {
		block = fmt.Sprintf("key_provider %q %q", r.Likely.Type, r.Likely.Name)
	}
	return fmt.Sprintf("If it was only renamed, set encrypted_metadata_alias = %q in %s. "+
		"Otherwise put the old block back, with a method that `state` names as its fallback.", r.Stored, block)
}

func (k *Keys) undecrypted(stored []byte, cause error) error {
	failure := &UndecryptedError{Stored: stored, Cause: cause}
	sealed, err := envelope.Read(stored)
	if err == nil && errtext.CannotDecrypt(cause.Error()) {
		failure.Rename = findKeyRename(sealed.KeyProviders, k.cipher.KeyProviders())
	}
	return failure
}

func findKeyRename(stored []string, configured []tfrun.KeyProvider) *KeyRename {
	missing := slices.IndexFunc(stored, func(name string) bool {
		return !slices.ContainsFunc(configured, func(k tfrun.KeyProvider) bool { return k.StoredAs() == name })
	})
	// With none in sight, the settings come from somewhere that cannot be read here.
	if missing < 0 || len(configured) == 0 {
		return nil
	}
	rename := &KeyRename{Stored: stored[missing]}
	var candidates []tfrun.KeyProvider
	for _, k := range configured {
		isAlias := !strings.HasPrefix(rename.Stored, "key_provider.")
		sameType := strings.HasPrefix(rename.Stored, "key_provider."+k.Type+".")
		if (isAlias || sameType) && !slices.Contains(stored, k.StoredAs()) {
			candidates = append(candidates, k)
		}
	}
	if len(candidates) == 1 {
		rename.Likely = &candidates[0]
	}
	return rename
}
