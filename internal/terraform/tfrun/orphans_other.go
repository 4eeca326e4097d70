//go:build !linux

package tfrun

// stopOrphans has no process group to go by here: terraform-exec makes one only
// on Linux. Terraform stops its own providers when it is interrupted.
func stopOrphans(string) {}
