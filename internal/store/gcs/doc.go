// Package gcs keeps states in Google Cloud Storage, as Terraform's gcs backend does, through the JSON API.
//
// A lock's ID is the generation of its object, and a write is conditional on the state's. fake-gcs-server ignores
// the condition on a delete, so no test proves that guard of an unlock.
package gcs
