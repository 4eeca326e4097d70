// Package disk holds the file operations that must survive a crash.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// Create writes a new file with exactly the given mode, and flushes it. The
// caller flushes the directory.
func Create(path string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_ = file.Chmod(mode) // undoes the umask; some file systems have no modes
	n, err := writeDirect(file, data)
	if err == nil {
		_, err = file.Write(data[n:])
	}
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// Replace swaps in a file's content atomically and durably, by way of TempName(path).
// It must not be used on a state, whose lock belongs to the inode.
func Replace(path string, data []byte, mode fs.FileMode) error {
	temp := TempName(path)
	_ = os.Remove(temp) // left by a crash
	if err := Create(temp, data, mode); err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		_ = os.Remove(temp)
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// TempName is the file that a crash during Replace may leave. Terraform ignores it.
func TempName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tfsurgeon-tmp")
}

// Remove deletes a file durably, if it exists.
func Remove(path string) error {
	if err := os.Remove(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// SyncDir flushes a directory's entries, where the system can.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// MakeDirs creates a directory and its parents durably, and returns those that
// it created, innermost first.
func MakeDirs(path string, mode fs.FileMode) ([]string, error) {
	var missing []string
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	err := os.MkdirAll(path, mode)
	for _, dir := range missing {
		if err == nil {
			err = SyncDir(filepath.Dir(dir))
		}
	}
	return missing, err
}

const maxLinks = 40

// RealPath follows the symbolic links in an absolute path, even if the file that
// they lead to does not exist yet.
func RealPath(path string) string {
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		dir := filepath.Dir(path)
		if dir == path {
			break
		}
		if _, err := os.Lstat(path); err != nil {
			return filepath.Join(RealPath(dir), filepath.Base(path))
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			link = filepath.Join(RealPath(dir), link)
		}
		path = link
	}
	return path
}
