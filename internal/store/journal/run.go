package journal

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
)

// A run is the transactions that one command made across a set of states. It has no record of its own: each of them
// names it, so it is whole wherever the command was stopped.

// runPrefix keeps a run's ID apart from a transaction's, however short a prefix of it is given.
const runPrefix = "run-"

// IsRunID reports the ID of a run, or the start of one.
func IsRunID(id string) bool { return strings.HasPrefix(id, runPrefix) }

func (j *Journal) runMarkerPath(request string) string {
	return filepath.Join(j.home, "running", fmt.Sprintf("%x", sha256.Sum256([]byte(request))))
}

// RunFor returns the run that a request started and did not end, or else the ID for a new one.
func (j *Journal) RunFor(request string) (id string, interrupted bool) {
	marked, _ := os.ReadFile(j.runMarkerPath(request)) // A marker that cannot be read only starts a second run.
	digits, isRun := strings.CutPrefix(string(marked), runPrefix)
	if isRun && idPattern().MatchString(digits) {
		return string(marked), true
	}
	return runPrefix + newID(), false
}

// StartRun has RunFor give id for the request, until EndRun.
func (j *Journal) StartRun(request, id string) error {
	path := j.runMarkerPath(request)
	if _, err := disk.MakeDirs(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	return disk.Replace(path, []byte(id), fileMode)
}

// EndRun says that the request has reached each of its states.
func (j *Journal) EndRun(request string) error { return disk.Remove(j.runMarkerPath(request)) }

// InRun returns those of the records that belong to the one run whose ID starts with prefix.
func InRun(records []*Record, prefix string) ([]*Record, error) {
	var found []*Record
	var ids []string
	for _, r := range records {
		if prefix == runPrefix || !strings.HasPrefix(r.Run, strings.ToLower(prefix)) {
			continue
		}
		found = append(found, r)
		if !slices.Contains(ids, r.Run) {
			ids = append(ids, r.Run)
		}
	}
	switch len(ids) {
	case 0:
		return nil, fmt.Errorf("%w: the journal has none of %q; `tfsurgeon history --all` lists the runs that wrote something", ErrNotFound, prefix)
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("%q starts the IDs of several runs (%s); give more of it", prefix, strings.Join(ids, ", "))
}
