//go:build !unix

package txn

import "io/fs"

func keepOwner(string, fs.FileInfo) {}
