// Package cos keeps states in Tencent Cloud Object Storage, as Terraform's cos backend does.
//
// The lock is an object beside the state. COS cannot always create one atomically, so whoever creates it first
// takes a tag in the account's Tag service, and gives that back at once. COS cannot replace an object on a
// condition either, so a write compares the state just before.
package cos
