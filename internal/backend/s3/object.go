package s3

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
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
		} else if err != nil {
			return object{}, err
		}
		var body bytes.Buffer
		body.Grow(int(min(max(aws.ToInt64(out.ContentLength), 0), 1<<30)) + bytes.MinRead)
		_, err = body.ReadFrom(out.Body)
		out.Body.Close()
		if err == nil {
			return object{true, body.Bytes(), out.ETag, aws.ToTime(out.LastModified), out.ServerSideEncryption, out.SSEKMSKeyId}, nil
		}
		// The SDK's own retries end where the body begins.
		if attempt >= b.access.maxRetries || pause(ctx, attempt) != nil {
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
		in.ChecksumAlgorithm, in.ChecksumSHA256 = types.ChecksumAlgorithmSha256, new(base64.StdEncoding.EncodeToString(sum[:]))
	}
	switch {
	case !u.encrypt:
	case u.kmsKey != "":
		in.ServerSideEncryption, in.SSEKMSKeyId = types.ServerSideEncryptionAwsKms, &u.kmsKey
	case u.customerKey.key != nil:
		in.SSECustomerAlgorithm, in.SSECustomerKey, in.SSECustomerKeyMD5 = u.customerKey.algorithm, u.customerKey.key, u.customerKey.sum
	default:
		in.ServerSideEncryption = types.ServerSideEncryptionAes256
	}
	return in
}
