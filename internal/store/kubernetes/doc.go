// Package kubernetes keeps states in Secrets, in the layout and under the Lease of Terraform's kubernetes backend.
//
// A state is one gzip stream. Terraform 1.6 and later cut it into pieces of 1 MiB, a Secret each, and find those by
// their labels. OpenTofu and older Terraform get the first Secret by name, and know of no other.
//
// One Secret is replaced by one conditional request. Several cannot be, and Terraform does not check the stream's
// checksum, so it might accept a mixture. The first Secret therefore holds backend.Interrupted, which no tool can
// read, from before the others change until they are all in place.
//
// client-go only reads the kubeconfig and signs in. The requests are plain JSON.
package kubernetes
