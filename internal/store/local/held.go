package local

import (
	"os"
	"sync"
)

// held lists the files that this process has locked, so that it never opens one
// twice: closing any descriptor drops a classic fcntl lock, and a Windows lock
// blocks reads through any other handle.
var held = struct {
	sync.RWMutex
	files map[*os.File]os.FileInfo
}{files: map[*os.File]os.FileInfo{}}

// heldFile returns the locked descriptor for path, or nil. The caller locks held.
func heldFile(path string) *os.File {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for file, locked := range held.files {
		if os.SameFile(info, locked) {
			return file
		}
	}
	return nil
}

// withReader calls read with a descriptor for path, which is ours if this process has locked it.
func withReader(path string, read func(file *os.File, ours bool) error) error {
	held.RLock()
	defer held.RUnlock()
	if file := heldFile(path); file != nil {
		return read(file, true)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file, false)
}
