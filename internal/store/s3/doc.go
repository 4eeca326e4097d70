// Package s3 keeps states in Amazon S3 or a compatible store, under the lock
// file and the DynamoDB row that Terraform's s3 backend uses.
//
// The lock file and the row do not exclude each other, which is why a URL must say how the team locks. A write is
// conditional on the object that was read, and with another store than AWS the object is also compared just before.
// The digest row is removed during a write, so a crash leaves a missing digest, which Terraform accepts, and never a
// stale one. The rows are named after the key as the block spells it, even where Terraform 1.5 cleans it.
package s3
