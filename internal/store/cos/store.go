package cos

import (
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// store is one state's object, and the lock beside it.
type store struct {
	bucket *bucket
	object string
}

func (s *store) Location() string { return objectURL(s.bucket.name, s.object) }

func (s *store) Read(ctx context.Context) ([]byte, error) {
	found, err := s.fetch(ctx)
	if err != nil {
		return nil, err
	}
	return s.stateIn(found)
}

// fetch does not check the object's MD5.
func (s *store) fetch(ctx context.Context) (object, error) {
	found, err := s.bucket.download(ctx, s.object, liveVersion)
	if err != nil {
		return object{}, fmt.Errorf("reading %s: %w", s.Location(), err)
	}
	return found, nil
}

func (s *store) stateIn(found object) ([]byte, error) {
	if err := s.checkMD5(found); err != nil {
		return nil, err
	}
	if len(found.data) == 0 {
		return nil, backend.ErrNoState
	}
	return found.data, nil
}
