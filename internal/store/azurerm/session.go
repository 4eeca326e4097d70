package azurerm

import (
	"bytes"
	"context"
	"crypto/md5"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

type session struct {
	store   *store
	leaseID string  // empty once released
	seen    content // as last read or written
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	found, err := s.store.download(ctx, "")
	if err != nil {
		return nil, err
	}
	s.seen = found
	if len(found.data) == 0 {
		return nil, backend.ErrNoState
	}
	return found.data, nil
}

func (s *session) Write(ctx context.Context, data []byte) error {
	if s.leaseID == "" {
		return backend.LockLost(s.store.location)
	}
	if s.seen.etag == "" {
		return backend.Changed(s.store.location)
	}
	if err := s.snapshot(ctx); err != nil {
		return s.failure(err)
	}
	delete(s.seen.metadata, placeholderName)
	sum := md5.Sum(data)
	unsure, err := s.store.send(ctx, func(client *blockblob.Client) error {
		answer, err := client.Upload(ctx, streaming.NopCloser(bytes.NewReader(data)), &blockblob.UploadOptions{
			Metadata:                s.seen.metadata, // or the lock info would be erased
			HTTPHeaders:             &blob.HTTPHeaders{BlobContentType: new("application/json")},
			TransactionalValidation: blob.TransferValidationTypeMD5(sum[:]),
			AccessConditions:        accessConditions(s.leaseID, s.seen.etag),
		})
		if err == nil {
			s.seen.data = data
			s.seen.etag = value(answer.ETag)
		}
		return err
	})
	switch {
	case err == nil:
		return nil
	case unsure:
		return s.settle(ctx, data, err)
	}
	return s.failure(err)
}

func (s *session) snapshot(ctx context.Context) error {
	if !s.store.takeSnapshots || len(s.seen.data) == 0 {
		return nil
	}
	_, err := s.store.send(ctx, func(client *blockblob.Client) error {
		_, err := client.CreateSnapshot(ctx, &blob.CreateSnapshotOptions{AccessConditions: accessConditions(s.leaseID, s.seen.etag)})
		return err
	})
	return err
}

// settle finds out what became of a write whose answer was lost.
func (s *session) settle(ctx context.Context, data []byte, cause error) error {
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	found, err := s.store.download(ctx, "")
	switch {
	case err != nil:
		return fmt.Errorf("a write may have been stored, but its answer was lost: %w", err)
	case bytes.Equal(found.data, data):
		s.seen = found
		return nil
	case !bytes.Equal(found.data, s.seen.data):
		return backend.OutcomeUnknown(s.store.location)
	}
	return s.failure(cause)
}

func (s *session) failure(err error) error {
	switch {
	case hasCode(err, bloberror.ConditionNotMet):
		return backend.Changed(s.store.location)
	case notOurLease(err):
		return backend.LockLost(s.store.location)
	}
	return fmt.Errorf("writing %s: %w", s.store.location, err)
}

func (s *session) Unlock(ctx context.Context) error {
	if s.leaseID == "" {
		return nil
	}
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	if err := s.store.release(ctx, s.leaseID); err != nil {
		return backend.StillLocked(fmt.Errorf("unlocking %s: %w", s.store.location, err), s.leaseID)
	}
	s.leaseID = ""
	return nil
}
