package pullpush

import (
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Seal implements backend.Sealer. It also shows whether a push would encrypt.
func (s *session) Seal(ctx context.Context, data []byte) ([]byte, error) {
	if !s.module.Encrypted {
		return data, nil
	}
	stored, err := s.keys.Encrypt(ctx, data)
	if err != nil {
		return nil, fmt.Errorf("cannot encrypt %s: %w", s.location, err)
	}
	s.mayStore = true
	return stored, nil
}

// Decrypt implements backend.Decrypter.
func (s *store) Decrypt(ctx context.Context, data []byte) ([]byte, error) {
	return s.keys.Decrypt(ctx, data)
}

// Encrypted reports whether OpenTofu is told how to encrypt the state.
func (s *store) Encrypted() bool { return s.module.Encrypted }

// Root returns how a bridged store runs Terraform.
func (s *store) Root() tfrun.Root { return s.root }
