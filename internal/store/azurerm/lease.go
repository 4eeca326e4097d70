package azurerm

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"
	"github.com/google/uuid"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	lockInfoName = "terraformlockid"
	// placeholderName marks an empty blob that we made in order to lease it, so that whoever unlocks it can delete it.
	placeholderName = "tfsurgeonplaceholder"
	forEver         = -1
)

// properties are those of a blob that matter to its lock.
type properties struct {
	etag          azcore.ETag
	metadata      metadata
	empty, leased bool
}

func (s *store) properties(ctx context.Context, leaseID string) (p properties, err error) {
	_, err = s.send(ctx, func(client *blockblob.Client) error {
		answer, err := client.GetProperties(ctx, &blob.GetPropertiesOptions{AccessConditions: accessConditions(leaseID, "")})
		p = properties{
			etag: value(answer.ETag), metadata: newMetadata(answer.Metadata),
			empty:  answer.ContentLength != nil && *answer.ContentLength == 0,
			leased: value(answer.LeaseStatus) == lease.StatusTypeLocked,
		}
		return err
	})
	return p, err
}

func (s *store) setMetadata(ctx context.Context, m metadata, conditions *blob.AccessConditions) (etag azcore.ETag, err error) {
	_, err = s.send(ctx, func(client *blockblob.Client) error {
		answer, err := client.SetMetadata(ctx, m, &blob.SetMetadataOptions{AccessConditions: conditions})
		etag = value(answer.ETag)
		return err
	})
	return etag, err
}

func (s *store) onLease(ctx context.Context, id string, request func(*lease.BlobClient) error) (unsure bool, err error) {
	return s.send(ctx, func(client *blockblob.Client) error {
		leases, err := lease.NewBlobClient(client, &lease.BlobClientOptions{LeaseID: &id})
		if err != nil {
			return err
		}
		return request(leases)
	})
}

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	lingering, stop := backend.WithGrace(ctx)
	defer stop()
	held := &session{store: s, leaseID: info.ID}
	unsure, err := s.acquire(lingering, info.ID)
	if hasCode(err, bloberror.LeaseAlreadyPresent, bloberror.LeaseIsBreakingAndCannotBeAcquired) {
		locked := &backend.LockedError{Location: s.location}
		if locks, _ := s.Locks(ctx); len(locks) > 0 {
			locked.Holder = locks[0].Holder
		}
		return nil, locked
	}
	if err == nil {
		err = s.describe(lingering, held, info)
		if err == nil {
			return backend.UnlockIfCancelled(ctx, held)
		}
	} else if !unsure {
		return nil, fmt.Errorf("locking %s: %w", s.location, err)
	}
	if held.Unlock(ctx) != nil {
		return nil, fmt.Errorf("locking %s: %w. The lock may have been taken: look with `tfsurgeon lock`", s.location, err)
	}
	return nil, fmt.Errorf("locking %s: %w", s.location, err)
}

// acquire leases the blob, creating it if need be. Asking again for a lease that we hold succeeds.
func (s *store) acquire(ctx context.Context, id string) (unsure bool, err error) {
	const rounds = 4 // Another process may delete its placeholder between our two requests.
	for round := 1; ; round++ {
		unsure, err = s.onLease(ctx, id, func(leases *lease.BlobClient) error {
			_, err := leases.AcquireLease(ctx, forEver, nil)
			return err
		})
		if !hasCode(err, bloberror.BlobNotFound) || round == rounds {
			return unsure, err
		}
		_, err = s.send(ctx, func(client *blockblob.Client) error {
			_, err := client.Upload(ctx, streaming.NopCloser(bytes.NewReader(nil)), &blockblob.UploadOptions{
				Metadata:         metadata{placeholderName: new("true")},
				AccessConditions: &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}},
			})
			return err
		})
		if err != nil && !hasCode(err, bloberror.BlobAlreadyExists, bloberror.ConditionNotMet, bloberror.LeaseIDMissing) {
			return false, err
		}
	}
}

// describe stores the lock info beside the blob's other metadata.
func (s *store) describe(ctx context.Context, held *session, info backend.LockInfo) error {
	info.Path = s.account.container + "/" + s.name
	body, err := json.Marshal(info)
	if err != nil {
		return err
	}
	p, err := s.properties(ctx, info.ID)
	if err != nil {
		return err
	}
	p.metadata[lockInfoName] = new(base64.StdEncoding.EncodeToString(body))
	etag, err := s.setMetadata(ctx, p.metadata, accessConditions(info.ID, ""))
	if p.empty { // Any other has to be read before it is replaced.
		held.seen = content{etag: etag, metadata: p.metadata}
	}
	return err
}

// release ends the lease with this ID, if the blob has it.
func (s *store) release(ctx context.Context, id string) error {
	p, err := s.properties(ctx, id)
	if notOurLease(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if s.deletePlaceholder(ctx, p, id) {
		return nil
	}
	delete(p.metadata, lockInfoName)
	// Info without a lease stops nobody, so the lease goes whatever happens here.
	_, _ = s.setMetadata(ctx, p.metadata, accessConditions(id, ""))
	_, err = s.onLease(ctx, id, func(leases *lease.BlobClient) error {
		_, err := leases.ReleaseLease(ctx, nil)
		return err
	})
	if notOurLease(err) {
		return nil
	}
	return err
}

// deletePlaceholder may fail for want of permission. What stays is empty, so it is neither a state nor a workspace.
func (s *store) deletePlaceholder(ctx context.Context, p properties, leaseID string) (deleted bool) {
	if !p.empty || p.metadata[placeholderName] == nil {
		return false
	}
	_, err := s.send(ctx, func(client *blockblob.Client) error {
		_, err := client.Delete(ctx, &blob.DeleteOptions{AccessConditions: accessConditions(leaseID, p.etag)})
		return err
	})
	return err == nil
}

// inspect returns the blob's lock, which is nil if it has none.
func (s *store) inspect(ctx context.Context) (*backend.HeldLock, properties, error) {
	p, err := s.properties(ctx, "")
	if hasCode(err, bloberror.BlobNotFound) || (err == nil && !p.leased) {
		return nil, p, nil
	}
	if err != nil {
		return nil, p, err
	}
	lock := &backend.HeldLock{
		ID: "lease-" + strings.Trim(string(p.etag), `"`), Kind: "blob lease",
		Liveness: backend.Unknown, Evidence: "a lease outlives its holder",
	}
	body, _ := base64.StdEncoding.DecodeString(value(p.metadata[lockInfoName]))
	if info := backend.ParseLockInfo(body); info != nil && uuid.Validate(info.ID) == nil {
		// Breaking a lease leaves its info behind, so this may describe an earlier one.
		if _, err := s.properties(ctx, info.ID); err == nil {
			lock.ID = info.ID
			lock.Holder = info
		} else if !notOurLease(err) {
			return nil, p, err
		}
	}
	return lock, p, nil
}

func (s *store) Locks(ctx context.Context) ([]backend.HeldLock, error) {
	lock, _, err := s.inspect(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the lock of %s: %w", s.location, err)
	}
	if lock == nil {
		return nil, nil
	}
	return []backend.HeldLock{*lock}, nil
}

func (s *store) Release(ctx context.Context, id string) error {
	lock, p, err := s.inspect(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("releasing lock %q of %s: %w", id, s.location, err)
	case lock == nil || lock.ID != id:
		return backend.ErrNoSuchLock
	case lock.Holder != nil:
		err = s.release(ctx, id)
	default:
		err = s.breakLease(ctx, p)
	}
	if err != nil && !errors.Is(err, backend.ErrNoSuchLock) {
		return fmt.Errorf("releasing lock %q of %s: %w", id, s.location, err)
	}
	return err
}

// breakLease ends a lease whose ID nobody recorded. Terraform's next lock changes the ETag, and so is spared.
func (s *store) breakLease(ctx context.Context, p properties) error {
	_, err := s.onLease(ctx, "", func(leases *lease.BlobClient) error {
		_, err := leases.BreakLease(ctx, &lease.BlobBreakOptions{
			BreakPeriod: new(int32(0)), ModifiedAccessConditions: &lease.ModifiedAccessConditions{IfMatch: &p.etag},
		})
		return err
	})
	if notOurLease(err) || hasCode(err, bloberror.ConditionNotMet) {
		return backend.ErrNoSuchLock
	}
	if err == nil {
		s.deletePlaceholder(ctx, p, "")
	}
	return err
}
