// Package pullpush reaches a root module's state through `state pull` and `state push`. It serves the
// backends that have no driver. docs/backends.md says what it cannot promise.
//
// The lock is held only during the push. So the state is compared again just before, and exactly serial + 1 is
// pushed, which Terraform refuses if anyone has written since. -force is used only to give its lineage back to a
// state that our own first push has just created. Terraform rewrites the file, so the read-back compares objects.
package pullpush
