// Package httpstate keeps a state behind a REST endpoint, as Terraform's http backend does.
//
// The protocol has no conditional write, so the state is read and compared just before each attempt. A cut
// connection, a long silence, 408, 429 and 5xx other than 501 are retried. A redirect that would turn a lock or a
// write into a GET is an error. If the server ignores lock IDs, a lock that changes hands between the check and the
// release is released all the same.
//
// GitLab records who holds a lock but not for what, and locking a name there creates it.
package httpstate
