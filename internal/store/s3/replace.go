package s3

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// replace stores data in place of the session's base, and returns the new ETag.
// It reports backend.ErrChanged only if none of our requests can have taken effect.
func (s *session) replace(ctx context.Context, data []byte, w *attemptWatcher) (*string, error) {
	if s.compatible() || s.unconditional.Load() { // the condition may be ignored
		if err := s.compare(ctx); err != nil {
			return nil, err
		}
	}
	for attempt := 0; ; attempt++ {
		in := s.replacement(data)
		out, err := s.clients.s3.PutObject(ctx, in, w.onS3)
		if err == nil {
			return out.ETag, nil
		}
		conditional := in.IfMatch != nil || in.IfNoneMatch != nil
		unsupported := conditional && conditionUnsupported(err)
		refused := unsupported || (conditional && conditionFailed(err))
		writeErr := failure("write "+s.Location(), err)
		if !refused && !w.mayHaveLanded {
			return nil, writeErr
		}
		now, readErr := s.getState(ctx, s.clients)
		switch {
		case readErr != nil && refused:
			return nil, fmt.Errorf("a write was refused, and looking for the reason failed: %w", readErr)
		case readErr != nil:
			return nil, writeErr
		case w.mayHaveLanded && now.exists && bytes.Equal(now.data, data):
			return now.etag, nil
		case !s.isBase(now) && w.mayHaveLanded:
			return nil, backend.OutcomeUnknown(s.Location())
		case !s.isBase(now):
			return nil, backend.Changed(s.Location())
		case !refused || attempt == mostRechecks:
			return nil, writeErr
		}
		// The bytes are as they were. Some stores fail every If-Match, even with the ETag that they gave.
		sameETag := now.exists && aws.ToString(now.etag) == aws.ToString(s.base.etag)
		if unsupported || (s.compatible() && sameETag && statusOf(err) == http.StatusPreconditionFailed) {
			s.unconditional.Store(true)
		}
		s.base.object = now
	}
}

func (s *session) replacement(data []byte) *s3.PutObjectInput {
	in := s.upload(s.object, data, s.uploads.stateTags)
	if s.uploads.keepEncryption {
		in.ServerSideEncryption = s.base.encryption
		in.SSEKMSKeyId = s.base.kmsKey
	}
	if s.unconditional.Load() {
		return in
	}
	if s.base.exists {
		in.IfMatch = s.base.etag
	} else {
		in.IfNoneMatch = new("*")
	}
	return in
}

func (s *session) isBase(now object) bool {
	return now.exists == s.base.exists && bytes.Equal(now.data, s.base.data)
}

// compare downloads the state again only if its ETag does not settle the matter.
func (s *session) compare(ctx context.Context) error {
	if etag := aws.ToString(s.base.etag); etag != "" {
		sse := s.uploads.customerKey
		head, err := s.clients.s3.HeadObject(ctx, &s3.HeadObjectInput{
			Bucket: &s.name, Key: &s.object,
			SSECustomerAlgorithm: sse.algorithm, SSECustomerKey: sse.key, SSECustomerKeyMD5: sse.sum,
		})
		if err == nil && aws.ToString(head.ETag) == etag {
			return nil
		}
	}
	now, err := s.getState(ctx, s.clients)
	if err != nil {
		return err
	}
	if !s.isBase(now) {
		return backend.Changed(s.Location())
	}
	s.base.object = now
	return nil
}
