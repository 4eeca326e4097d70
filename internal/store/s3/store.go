package s3

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// store is one workspace's object.
type store struct {
	*bucket
	object string
	// lockName is the key as the block spells it, which names the rows even where the object's key is cleaned.
	lockName string
	otherKey string // see defaultObject
	// unconditional is set once the server has refused a conditional write.
	unconditional atomic.Bool
}

// Location names the object alone, so that it is the same however the state was reached.
func (s *store) Location() string {
	u := url.URL{Scheme: "s3", Host: s.name, Path: "/" + s.object}
	if endpoint := s.access.Endpoints.S3; endpoint != "" {
		u.RawQuery = "endpoints.s3=" + strings.NewReplacer("%3A", ":", "%2F", "/").Replace(url.QueryEscape(endpoint))
	}
	return u.String()
}

// path is Terraform's name for the state in lock info and in the table.
func (s *store) path() string { return s.name + "/" + s.lockName }

// compatible reports whether the server may be something other than Amazon's.
func (b *bucket) compatible() bool {
	endpoint := b.access.Endpoints.S3
	return endpoint != "" && !strings.HasSuffix(endpoint, ".amazonaws.com") && !strings.HasSuffix(endpoint, ".amazonaws.com.cn")
}

func (s *store) Caveats() (caveats []string) {
	switch {
	case s.lockingUnstated:
		caveats = append(caveats, "The URL does not say how this state is locked, so no lock is taken and an existing object is not overwritten.")
	case !s.lockFile && s.table == "":
		caveats = append(caveats, "This backend has neither use_lockfile nor dynamodb_table, so nothing keeps Terraform out meanwhile.")
	}
	const compared = "the state is compared just before it is written, and a writer that ignores the lock could slip in between."
	switch {
	case s.unconditional.Load():
		caveats = append(caveats, "This store refuses conditional writes, so "+compared)
	case s.compatible():
		caveats = append(caveats, "If this S3-compatible store lacks conditional writes, "+compared)
	}
	return caveats
}

func (s *store) Read(ctx context.Context) ([]byte, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	for attempt := 0; ; attempt++ {
		found, err := s.look(ctx, c)
		if err != nil {
			return nil, err
		}
		data, err := s.state(found)
		// Without the lock, a writer may be between the object and its digest.
		stale, ok := errors.AsType[*StaleDigestError](err)
		if !ok {
			return data, err
		}
		if attempt == mostRechecks {
			stale.findVersion(ctx)
			return nil, err
		}
		if err := pause(ctx, attempt); err != nil {
			return nil, err
		}
	}
}

// KMSKey implements backend.KMSEncrypted.
func (s *store) KMSKey(ctx context.Context) (string, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return "", err
	}
	found, err := s.getState(ctx, c)
	return aws.ToString(found.kmsKey), err
}

// snapshot is the object and its digest row.
type snapshot struct {
	object
	digest string // "" if there is none
}

func (s *store) look(ctx context.Context, c *clients) (found snapshot, err error) {
	found.object, err = s.getState(ctx, c)
	if err == nil && s.table != "" {
		found.digest, err = s.getDigest(ctx, c)
	}
	return found, err
}

func (s *store) getState(ctx context.Context, c *clients) (object, error) {
	found, err := s.get(ctx, c, s.object, nil)
	switch {
	case errorCode(err) == "AccessDenied":
		return found, fmt.Errorf("%w. Without s3:ListBucket, S3 gives this answer for a missing object too", failure("read "+s.Location(), err))
	case err != nil:
		return found, failure("read "+s.Location(), err)
	case !found.exists && s.otherKey != "":
		return found, s.checkNoTwin(ctx, c)
	}
	return found, nil
}

// checkNoTwin keeps a second state from starting beside one that another version of Terraform keeps.
func (s *store) checkNoTwin(ctx context.Context, c *clients) error {
	other := &store{bucket: s.bucket, object: s.otherKey}
	found, _ := s.get(ctx, c, other.object, nil) // A role need not be able to read what its own Terraform never does.
	if len(found.data) == 0 {
		return nil
	}
	err := fmt.Errorf("%s does not exist, but %s does, which is how %s read the key %q",
		s.Location(), other.Location(), s.defaultObject.otherKeyOwner, s.key)
	return hint.With(err, "Name the version that this state is used with by %s, or the object by %s.", hint.Terraform, hint.State)
}

// state is what Terraform would make of a snapshot.
func (s *store) state(found snapshot) ([]byte, error) {
	if stale := s.checkDigest(found); stale != nil {
		return nil, stale
	}
	if len(found.data) == 0 {
		return nil, backend.ErrNoState
	}
	return found.data, nil
}
