// Package hcp keeps states in HCP Terraform or Terraform Enterprise, as the cloud block and the remote backend do.
//
// A state is a workspace's current state version, and the lock is the workspace's own. The server
// answers 404 to whoever may not see a thing, so a 404 is never taken for an empty state unchecked.
package hcp
