// Package scratchdir makes the private temporary folders in which a state may lie decrypted,
// and removes those that a killed process has left.
package scratchdir

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/liveness"
)

// Prefix begins the name of each temporary folder of ours, and of each file that we add to a copy of a module.
const Prefix = "tfsurgeon-scratch-"

// markerName is the file that a folder's process holds a claim on. It is empty until the claim is made,
// so a folder that is just being made is never taken for an abandoned one.
const markerName = ".owner"

// unclaimedLife is how long a folder lasts if it has no claim to go by, as on a file system without locks.
const unclaimedLife = 24 * time.Hour

// markers keeps the claims open, by the name of their folder.
var markers sync.Map

// Make makes a folder, and returns its absolute path. The caller must Remove it.
func Make() (string, error) { return makeIn(os.TempDir()) }

// shortParent has a path that leaves room for the name of a socket, as the usual folder of macOS does not.
const shortParent = "/tmp"

// MakeShort is Make for sockets, on Unix.
func MakeShort() (string, error) { return makeIn(shortParent) }

func makeIn(parent string) (string, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, Prefix)
	if err != nil {
		return "", err
	}
	marker := filepath.Join(dir, markerName)
	if err := os.WriteFile(marker, nil, 0o600); err != nil {
		return "", errors.Join(err, Remove(dir))
	}
	claim := liveness.Claim(marker)
	if claim == nil {
		return dir, nil
	}
	markers.Store(filepath.Base(dir), claim)
	// A size says that the marker was claimed. Windows would refuse a write to the locked byte.
	if err := os.Truncate(marker, 1); err != nil {
		return "", errors.Join(err, Remove(dir))
	}
	return dir, nil
}

// Remove deletes a folder. The marker goes last, so that a removal which is cut short is finished by Sweep.
func Remove(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, entry := range entries {
		if entry.Name() != markerName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if claim, ours := markers.LoadAndDelete(filepath.Base(dir)); ours {
		_ = claim.(io.Closer).Close() // It also ends with the process.
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// Sweep removes the folders of processes that have died.
func Sweep() error {
	if filepath.Clean(os.TempDir()) != shortParent {
		_ = sweepIn(shortParent) // Another command reports what it cannot remove from its own folder.
	}
	return sweepIn(os.TempDir())
}

func sweepIn(path string) error {
	parent, err := os.Open(path)
	if err != nil {
		return nil // Then no folder was made there.
	}
	defer parent.Close()
	names, _ := parent.Readdirnames(0) // What could be listed is still swept.
	var failures []error
	for _, name := range names {
		if !strings.HasPrefix(name, Prefix) {
			continue
		}
		dir := filepath.Join(parent.Name(), name)
		if isAbandoned(dir) {
			failures = append(failures, Remove(dir))
		}
	}
	return errors.Join(failures...)
}

func isAbandoned(dir string) bool {
	folder, err := os.Lstat(dir)
	if err != nil || !folder.IsDir() || !isOurs(folder) {
		return false
	}
	path := filepath.Join(dir, markerName)
	if marker, err := os.Lstat(path); err == nil && marker.Size() > 0 {
		return liveness.Abandoned(path)
	}
	return time.Since(folder.ModTime()) > unclaimedLife
}
