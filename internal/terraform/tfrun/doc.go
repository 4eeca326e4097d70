// Package tfrun runs Terraform or OpenTofu against a candidate state, in a
// scratch copy of a root module that has no backend. It never applies.
//
// The copy is a 0700 folder. In it:
//
//   - The root module and its modules are copied, with their modes, since scripts must run and an archive's hash
//     covers modes. Everything around them is linked at the same relative path.
//   - backend, cloud and state_store blocks are blanked in every file, and line numbers stay.
//   - abspath and path.cwd give the real location, and a data source's output path leads into the copy.
//   - State files are left out, unless terraform_remote_state may read them.
//   - Providers are linked, and the module manifest and the lock file are copied, so path.module stays the same.
//   - OpenTofu's plan encryption is off, and so is its state encryption unless the candidate is encrypted.
//
// Variables are passed in private files outside the module, where fileset and archives do not see them.
// `init -backend=false` runs only when Terraform asks for it. A Runner remembers each plan by its input, so one
// command plans a candidate only once. Large providers run behind a proxy, which lasts as long as the copy.
package tfrun
