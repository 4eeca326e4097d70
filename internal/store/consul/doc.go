// Package consul keeps states in Consul's KV store, in the layout and under the session lock of Terraform's consul backend.
//
// A write is one transaction that checks the lock and the state, switches to the new chunks and removes the old.
// Chunks have Terraform's size, whatever the server's limits. Through a URL that does not mention gzip, the state
// stays compressed or not, as it was stored.
package consul
