package pullpush

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// explainPull asks the driver, if there is one, why a pull failed. Its errors are those that doctor can cure.
func (s *store) explainPull(ctx context.Context, failure error) error {
	failure = s.explain(failure)
	if s.native == nil || ctx.Err() != nil {
		return failure
	}
	switch stored, err := s.native.Read(ctx); {
	case errors.Is(err, backend.ErrNoState):
		return failure
	case err != nil:
		return errors.Join(failure, err)
	case tombstone.Read(stored) != nil:
		_, retired := statefile.Parse(stored)
		return fmt.Errorf("%s: %w", s.location, retired)
	case envelope.Is(stored):
		return s.undecrypted(stored, failure)
	case !json.Valid(stored):
		return fmt.Errorf("%w\nWhat is stored is damaged, and `state push` cannot replace it. To put back an encrypted copy, from the journal or "+
			"the store's versions: tfsurgeon migrate COPY LOCATION --overwrite, where LOCATION is the state's URL or file", failure)
	}
	return failure
}

// Versions implements backend.VersionKeeper.
func (s *store) Versions(ctx context.Context) ([]backend.Version, error) {
	if keeper, ok := s.native.(backend.VersionKeeper); ok {
		return keeper.Versions(ctx)
	}
	return nil, nil
}

// ReadVersion implements backend.VersionKeeper. It decrypts with the root module's present keys.
func (s *store) ReadVersion(ctx context.Context, id string) ([]byte, error) {
	keeper, ok := s.native.(backend.VersionKeeper)
	if !ok {
		return nil, fmt.Errorf("%s has no versions of its own to read", s.location)
	}
	data, err := keeper.ReadVersion(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.Decrypt(ctx, data)
}

// Decrypt implements backend.Decrypter.
func (s *store) Decrypt(ctx context.Context, data []byte) ([]byte, error) {
	if !tfrun.IsEncrypted(data) {
		return data, nil
	}
	var header struct{ Serial uint64 }
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, err
	}
	return Unseal(ctx, s.root, data, header.Serial)
}
