package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

const (
	recordName = "record.json"
	fileMode   = 0o600
	dirMode    = 0o700
)

// Home returns tfsurgeon's own directory: TFSURGEON_HOME, or tfsurgeon in the
// user's state directory. It may not exist yet.
func Home() (string, error) {
	if home := os.Getenv("TFSURGEON_HOME"); home != "" {
		return filepath.Abs(home)
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "tfsurgeon"), nil
	}
	if data := os.Getenv("LOCALAPPDATA"); runtime.GOOS == "windows" && data != "" {
		return filepath.Join(data, "tfsurgeon"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no place for the journal (%w); set TFSURGEON_HOME", err)
	}
	return filepath.Join(user, ".local", "state", "tfsurgeon"), nil
}

// Journal is the transactions under one home directory.
type Journal struct{ home string }

// Open returns the journal under home. Nothing is created before the first write.
func Open(home string) *Journal { return &Journal{home: home} }

// Dir returns the folder of a transaction's record and copies.
func (j *Journal) Dir(id string) string { return filepath.Join(j.home, "journal", id) }

func (j *Journal) markerPath(id string) string { return filepath.Join(j.home, "pending", id) }

var (
	// ErrNotFound means that no transaction has the given ID.
	ErrNotFound = errors.New("no such transaction")
	// ErrNewerFormat means that a record was written by a later release.
	ErrNewerFormat = errors.New("written by a newer tfsurgeon")
)
