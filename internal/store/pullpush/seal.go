package pullpush

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Seal implements backend.Sealer. For the state that was read, it prefers the stored bytes.
func (s *session) Seal(ctx context.Context, data []byte) ([]byte, error) {
	if s.module.Encrypted && s.native != nil && s.last != nil && bytes.Equal(data, s.last.Bytes()) {
		stored, err := s.native.Read(ctx)
		if err != nil {
			return nil, err
		}
		var header struct {
			Serial  uint64
			Lineage string
		}
		if tfrun.IsEncrypted(stored) && json.Unmarshal(stored, &header) == nil {
			if header.Serial != s.last.Serial() || header.Lineage != s.last.Lineage() {
				return nil, backend.Changed(s.location)
			}
			return stored, nil
		}
	}
	return s.encrypt(ctx, data)
}

// encrypt has OpenTofu encrypt data, which also shows whether a push would.
func (s *session) encrypt(ctx context.Context, data []byte) ([]byte, error) {
	if !s.module.Encrypted {
		return data, nil
	}
	sealed, err := tfrun.Encrypt(ctx, s.root, data)
	if err != nil {
		return nil, fmt.Errorf("cannot encrypt a copy of %s: %w", s.location, err)
	}
	if !tfrun.IsEncrypted(sealed) {
		sealed = data
		if !s.storedInTheClear(ctx) {
			return nil, fmt.Errorf("the encryption settings would store %s in the clear. Give `state` a method that encrypts, "+
				"or finish turning encryption off with `tofu apply` and remove the settings", s.location)
		}
	}
	s.mayStore = true
	return sealed, nil
}

func (s *session) storedInTheClear(ctx context.Context) bool {
	if s.native == nil {
		return false
	}
	stored, err := s.native.Read(ctx)
	return errors.Is(err, backend.ErrNoState) || (err == nil && !tfrun.IsEncrypted(stored))
}

// Unseal returns the state that Seal was given, whose serial was this one.
func Unseal(ctx context.Context, root tfrun.Root, sealed []byte, serial uint64) ([]byte, error) {
	data, err := tfrun.Decrypt(ctx, root.PreferOpenTofu(), sealed)
	if err != nil {
		return nil, err
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil, err
	}
	return WithSerial(state, serial)
}

// Encrypted reports whether OpenTofu is told how to encrypt the state.
func (s *store) Encrypted() bool { return s.module.Encrypted }

// Root returns how a bridged store runs Terraform.
func (s *store) Root() tfrun.Root { return s.root }
