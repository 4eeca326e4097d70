package consul

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	chunkSize = 512 << 10 // Consul's default limit, for a value and for a transaction
	// singleLimit is what fits in a transaction after base64, beside its other operations.
	singleLimit = (chunkSize - 4<<10) / 4 * 3
	gzipMark    = 0x1f
)

// manifest stands at the state's key in place of a state that is too large.
type manifest struct {
	Chunks []string `json:"chunks"`
	Hash   string   `json:"current-hash"` // of the uncompressed state
}

// parseManifest returns the zero manifest if value is not one.
func parseManifest(value []byte) (m manifest) {
	if !bytes.Contains(value, []byte(`"current-hash"`)) || json.Unmarshal(value, &m) != nil || m.Hash == "" {
		return manifest{}
	}
	return m
}

func hashOf(data []byte) string { return fmt.Sprintf("%x", md5.Sum(data)) }

func (s *store) chunkPrefix(hash string) string { return s.below("tfstate." + hash + "/") }

// revision is what a write has to know of the value that it replaces.
type revision struct {
	index   uint64 // 0 if there is no key
	hash    string // "" unless chunked
	gzipped bool
}

var errDamaged = errors.New("the stored state is damaged")

func (s *store) Read(ctx context.Context) ([]byte, error) {
	data, _, err := s.read(ctx)
	return data, err
}

// read starts again if a writer removes the chunks from under it.
func (s *store) read(ctx context.Context) ([]byte, revision, error) {
	var failedIndex uint64
	for {
		pair, err := s.agent.get(ctx, s.key)
		if err != nil {
			return nil, revision{}, err
		}
		if pair == nil {
			return nil, revision{}, backend.ErrNoState
		}
		data, found, err := s.decode(ctx, pair.Value)
		found.index = pair.ModifyIndex
		if !errors.Is(err, errDamaged) {
			return data, found, err
		}
		if found.index == failedIndex {
			return nil, revision{}, fmt.Errorf("%s: %w. Restore its keys from a Consul snapshot", s.Location(), err)
		}
		failedIndex = found.index
	}
}

func (s *store) decode(ctx context.Context, value []byte) (data []byte, found revision, err error) {
	m := parseManifest(value)
	if m.Hash == "" {
		data = value
	}
	for _, key := range m.Chunks {
		chunk, err := s.agent.get(ctx, key)
		if err != nil {
			return nil, found, err
		}
		if chunk == nil {
			return nil, found, fmt.Errorf("%w: its chunk %q is missing", errDamaged, key)
		}
		data = append(data, chunk.Value...)
		if err := textenc.MaxState.Check(int64(len(data))); err != nil {
			return nil, found, fmt.Errorf("%s is %w", s.Location(), err)
		}
	}
	found = revision{hash: m.Hash, gzipped: len(data) > 0 && data[0] == gzipMark}
	if found.gzipped {
		data, err = textenc.MaxState.Gunzip(data)
		if errors.Is(err, textenc.ErrTooLarge) {
			return nil, found, fmt.Errorf("%s is %w", s.Location(), err)
		}
		if err != nil {
			return nil, found, fmt.Errorf("%w: it cannot be uncompressed: %w", errDamaged, err)
		}
	}
	if m.Hash != "" && m.Hash != hashOf(data) {
		return nil, found, fmt.Errorf("%w: its chunks do not match their recorded MD5", errDamaged)
	}
	if len(data) == 0 {
		return nil, found, backend.ErrNoState
	}
	return data, found, nil
}
