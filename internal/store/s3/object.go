package s3

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// object is what one request found at a key.
type object struct {
	exists     bool
	data       []byte
	etag       *string
	modified   time.Time
	encryption types.ServerSideEncryption
	kmsKey     *string
}

// get returns the SDK's errors. Only NoSuchKey means that there is no object: a
// bare 404 may come from a proxy, and a 403 may hide either answer.
func (b *bucket) get(ctx context.Context, c *clients, key string, version *string) (object, error) {
	sse := b.uploads.customerKey
	for attempt := 0; ; attempt++ {
		out, err := c.s3.GetObject(ctx, &s3.GetObjectInput{
			Bucket: &b.name, Key: &key, VersionId: version,
			SSECustomerAlgorithm: sse.algorithm, SSECustomerKey: sse.key, SSECustomerKeyMD5: sse.sum,
		}, func(o *s3.Options) {
			if b.uploads.skipChecksum {
				o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
			}
		})
		if errorCode(err) == "NoSuchKey" {
			return object{}, nil
		}
		if err != nil {
			return object{}, err
		}
		body, err := textenc.MaxState.ReadSized(out.Body, aws.ToInt64(out.ContentLength))
		out.Body.Close()
		if err == nil {
			return object{true, body, out.ETag, aws.ToTime(out.LastModified), out.ServerSideEncryption, out.SSEKMSKeyId}, nil
		}
		if errors.Is(err, textenc.ErrTooLarge) {
			return object{}, fmt.Errorf("the object is %w", err)
		}
		// The SDK's own retries end where the body begins.
		if attempt >= b.access.MaxRetries || pause(ctx, attempt) != nil {
			return object{}, err
		}
	}
}

// upload describes an unconditional write with the backend's encryption, ACL and checksum.
func (b *bucket) upload(key string, data []byte, tags *string) *s3.PutObjectInput {
	u := b.uploads
	in := &s3.PutObjectInput{
		Bucket: &b.name, Key: &key, Body: bytes.NewReader(data),
		ContentType: new("application/json"), ACL: types.ObjectCannedACL(u.acl), Tagging: tags,
	}
	if !u.skipChecksum {
		sum := sha256.Sum256(data)
		in.ChecksumAlgorithm = types.ChecksumAlgorithmSha256
		in.ChecksumSHA256 = new(base64.StdEncoding.EncodeToString(sum[:]))
	}
	if !u.encrypt {
		return in
	}
	switch {
	case u.kmsKey != "":
		in.ServerSideEncryption = types.ServerSideEncryptionAwsKms
		in.SSEKMSKeyId = &u.kmsKey
	case u.customerKey.key != nil:
		in.SSECustomerAlgorithm = u.customerKey.algorithm
		in.SSECustomerKey = u.customerKey.key
		in.SSECustomerKeyMD5 = u.customerKey.sum
	default:
		in.ServerSideEncryption = types.ServerSideEncryptionAes256
	}
	return in
}
