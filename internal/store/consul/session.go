package consul

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/consul/api"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// session is a held lock, or with lock = false only the right to try a conditional write.
type session struct {
	store        *store
	id           string // Consul's; "" with lock = false
	stopRenewing context.CancelFunc
	last         revision
	unlocked     bool
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	data, found, err := s.store.read(ctx)
	if err == nil || errors.Is(err, backend.ErrNoState) {
		s.last = found
	}
	return data, err
}

// Write stores any chunks under new keys. One transaction then switches to them and removes the old ones.
func (s *session) Write(ctx context.Context, data []byte) error {
	if s.unlocked {
		return backend.LockLost(s.store.Location())
	}
	hash := hashOf(data)
	if hash == s.last.hash { // Its chunks would overwrite the live ones, perhaps in another encoding.
		return s.check(ctx)
	}
	next := revision{gzipped: s.store.gzip || (s.store.keepFormat && s.last.gzipped)}
	value := data
	if next.gzipped {
		value = textenc.Gzip(data)
		// What is written must be within the limits on what is read.
		if _, err := textenc.MaxState.Gunzip(value); err != nil {
			return fmt.Errorf("the new state for %s is %w", s.store.Location(), err)
		}
	}
	var err error
	if len(value) > singleLimit {
		if err := s.check(ctx); err != nil {
			return err
		}
		next.hash = hash
		value, err = s.putChunks(ctx, hash, value)
		if err != nil {
			s.dropChunks(ctx, hash)
			return err
		}
	}
	ops := s.guarded(&api.KVTxnOp{Verb: api.KVCAS, Key: s.store.key, Value: value, Index: s.last.index})
	if s.last.hash != "" {
		ops = append(ops, &api.KVTxnOp{Verb: api.KVDeleteTree, Key: s.store.chunkPrefix(s.last.hash)})
	}
	// Repeating it after a lost answer would report our own write as someone else's.
	err = s.store.agent.once(func(client *api.Client) error {
		results, err := transact(ctx, client, ops...)
		if i := slices.IndexFunc(results, func(pair *api.KVPair) bool { return pair != nil && pair.Key == s.store.key }); i >= 0 {
			next.index = results[i].ModifyIndex
			s.last = next
		}
		return err
	})
	if next.hash != "" && errors.As(err, new(*rolledBack)) {
		s.dropChunks(ctx, hash)
	}
	return s.explain(err)
}

// guarded makes op depend on the lock being ours still.
func (s *session) guarded(op *api.KVTxnOp) api.KVTxnOps {
	if s.id == "" {
		return api.KVTxnOps{op}
	}
	return api.KVTxnOps{s.store.heldBy(s.id), op}
}

// unchanged fails a transaction unless the state's key is at index.
func (s *store) unchanged(index uint64) *api.KVTxnOp {
	if index == 0 {
		return &api.KVTxnOp{Verb: api.KVCheckNotExists, Key: s.key}
	}
	return &api.KVTxnOp{Verb: api.KVCheckIndex, Key: s.key, Index: index}
}

// check fails as a write would, and writes nothing.
func (s *session) check(ctx context.Context) error {
	return s.explain(s.store.agent.retry(ctx, func(client *api.Client) error {
		_, err := transact(ctx, client, s.guarded(s.store.unchanged(s.last.index))...)
		return err
	}))
}

func (s *session) explain(err error) error {
	switch {
	case failedAt(err, api.KVCheckSession):
		return backend.LockLost(s.store.Location())
	case failedAt(err, api.KVCAS), failedAt(err, api.KVCheckIndex), failedAt(err, api.KVCheckNotExists):
		return backend.Changed(s.store.Location())
	}
	return err
}

// putChunks returns the chunks' manifest.
func (s *session) putChunks(ctx context.Context, hash string, value []byte) ([]byte, error) {
	m := manifest{Hash: hash}
	for chunk := range slices.Chunk(value, chunkSize) {
		key := s.store.chunkPrefix(hash) + strconv.Itoa(len(m.Chunks))
		m.Chunks = append(m.Chunks, key)
		if err := s.store.agent.retry(ctx, func(client *api.Client) error {
			_, err := client.KV().Put(&api.KVPair{Key: key, Value: chunk}, writing(ctx))
			return err
		}); err != nil {
			return nil, err
		}
	}
	return json.Marshal(m)
}

// dropChunks tidies up after a write that did not happen, unless someone else has stored the same state.
// Failing to costs only space.
func (s *session) dropChunks(ctx context.Context, hash string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyLimit)
	defer cancel()
	pair, err := s.store.agent.get(ctx, s.store.key)
	if pair == nil {
		pair = &api.KVPair{}
	}
	if err != nil || parseManifest(pair.Value).Hash == hash {
		return
	}
	_ = s.store.agent.once(func(client *api.Client) error {
		drop := &api.KVTxnOp{Verb: api.KVDeleteTree, Key: s.store.chunkPrefix(hash)}
		_, err := transact(ctx, client, append(s.guarded(s.store.unchanged(pair.ModifyIndex)), drop)...)
		return err
	})
}

func (s *session) Unlock(ctx context.Context) error {
	held := s.id != "" && !s.unlocked
	s.unlocked = true
	if !held {
		return nil
	}
	s.stopRenewing()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyLimit)
	defer cancel()
	if err := s.store.free(ctx, s.id); err != nil {
		return fmt.Errorf("the lock stays until its session expires, in about half a minute: %w", err)
	}
	return nil
}
