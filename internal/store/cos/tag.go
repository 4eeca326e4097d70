package cos

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

const (
	tagKey = "tencentcloud-terraform-lock"
	// A living client keeps the tag for two requests, which take far less than tagLooks pauses.
	tagLooks = 6
	tagPause = 500 * time.Millisecond
)

func (s *store) tagValue() string { return md5Of([]byte(s.bucket.name + ":" + s.lockName())) }

// tagID is our name for the tag as a lock. Terraform has none, and cannot release it.
func (s *store) tagID() string { return "tag-" + s.tagValue() }

// callTags makes one attempt at an action on the state's tag.
func (s *store) callTags(ctx context.Context, name string, result any) error {
	signer, err := s.bucket.login.keys(ctx)
	if err != nil {
		return err
	}
	parameters := map[string]any{"TagKey": tagKey, "TagValue": s.tagValue()}
	return s.bucket.api.call(ctx, signer, action{service: "tag", name: name, parameters: parameters}, result)
}

// createTag reports, along with an error, whether one of its attempts may have created the tag.
func (s *store) createTag(ctx context.Context) (unsure bool, err error) {
	_, err = rest.Retry(ctx, func() error {
		err := s.callTags(ctx, "CreateTag", &struct{}{})
		unsure = unsure || mayHaveActed(err)
		return err
	})
	return unsure, err
}

// deleteTag does not fail if the tag is gone.
func (s *store) deleteTag(ctx context.Context) error {
	_, err := rest.Retry(ctx, func() error { return s.callTags(ctx, "DeleteTag", &struct{}{}) })
	if err != nil && !hasCode(err, codeNoTag) {
		return fmt.Errorf("deleting the lock tag of %s: %w", s.Location(), err)
	}
	return nil
}

func (s *store) tagExists(ctx context.Context) (bool, error) {
	type tag struct{ TagKey, TagValue string }
	var answer struct{ Tags []tag }
	_, err := rest.Retry(ctx, func() error { return s.callTags(ctx, "DescribeTags", &answer) })
	if err != nil {
		return false, fmt.Errorf("looking for the lock tag of %s: %w", s.Location(), err)
	}
	return slices.Contains(answer.Tags, tag{tagKey, s.tagValue()}), nil
}

// tagStays reports whether the tag outlasts the time that a living client would keep it. A tag does not say whose it is.
func (s *store) tagStays(ctx context.Context) (bool, error) {
	for look := 1; ; look++ {
		exists, err := s.tagExists(ctx)
		if err != nil || !exists || look == tagLooks {
			return exists, err
		}
		if err := backoff.Pause(ctx, tagPause); err != nil {
			return false, err
		}
	}
}
