// Package local keeps a state in a file, under the lock of Terraform's local backend.
//
// The file is rewritten in place. A Terraform that waits for the lock already has it open, and would lose its
// result to a rename. So a write reserves the space, replaces the first byte with 0x18, writes the rest, and sets
// the first byte last. The file is then always the old state, the new one, or text that no tool parses.
//
// The lock is fcntl on the open file description on Linux, fcntl on the process on macOS, and LockFileEx on Windows.
package local
