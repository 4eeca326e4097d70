package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/liveness"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// List returns the transactions that touched location, or all for "", newest first.
// Records that cannot be read are reported in the error, beside those that can.
func (j *Journal) List(location string) ([]*Record, error) {
	records, err := j.readAll(j.Dir(""))
	return slices.DeleteFunc(records, func(r *Record) bool { return location != "" && !r.Touches(location) }), err
}

// Pending returns the unfinished transactions, newest first, with errors as in List.
// When there are none it costs one directory listing.
func (j *Journal) Pending() ([]*Record, error) {
	records, err := j.readAll(j.markerPath(""))
	return slices.DeleteFunc(records, func(r *Record) bool { return r.Status != Pending }), err
}

// Find returns the one transaction whose ID starts with prefix.
func (j *Journal) Find(prefix string) (*Record, error) {
	if idPattern().MatchString(prefix) && j.recorded(prefix) {
		return j.read(prefix) // Listing would cost a run across a set the square of its size.
	}
	ids, err := idsIn(j.Dir(""))
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return prefix == "" || !strings.HasPrefix(id, strings.ToLower(prefix)) || !j.recorded(id)
	})
	switch len(ids) {
	case 0:
		return nil, fmt.Errorf("%w: %q is not in %s; `tfsurgeon history` lists those that are", ErrNotFound, prefix, j.Dir(""))
	case 1:
		return j.read(ids[0])
	}
	return nil, fmt.Errorf("%q starts several transaction IDs (%s); give more of it", prefix, strings.Join(ids, ", "))
}

func (j *Journal) recorded(id string) bool {
	_, err := os.Stat(filepath.Join(j.Dir(id), recordName))
	return !errors.Is(err, fs.ErrNotExist)
}

var idPattern = lazy.Regexp(`^[0-9a-f]{12}$`)

func idsIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the journal: %w", err)
	}
	var ids []string
	for _, entry := range entries {
		if idPattern().MatchString(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

func (j *Journal) readAll(dir string) ([]*Record, error) {
	ids, err := idsIn(dir)
	var records []*Record
	for _, id := range ids {
		// With no record, the transaction never began to write.
		if r, readErr := j.read(id); readErr == nil {
			records = append(records, r)
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
	}
	slices.SortFunc(records, func(a, b *Record) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID)) })
	return records, err
}

func (j *Journal) read(id string) (*Record, error) {
	r, err := j.decode(id)
	if err != nil || r.Status != Pending {
		return r, err
	}
	r.Running = liveness.Claimed(j.markerPath(id))
	if r.Running {
		return r, nil
	}
	return j.decode(id) // its writer may have finished just now
}

func (j *Journal) decode(id string) (*Record, error) {
	path := filepath.Join(j.Dir(id), recordName)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// The version is read alone, since a later one may give the other fields new types.
	var header struct {
		Version int `json:"format_version"`
	}
	if json.Unmarshal(data, &header) == nil && header.Version > FormatVersion {
		return nil, fmt.Errorf("%s was %w (format %d; this one reads up to %d); upgrade tfsurgeon to use it",
			path, ErrNewerFormat, header.Version, FormatVersion)
	}
	var r Record
	err = json.Unmarshal(data, &r)
	if err == nil && (r.FormatVersion < 1 || r.ID != id || len(r.States) == 0) {
		err = errors.New("it is not this transaction's record")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); the copies beside it may still be good. Move its folder out of the journal", path, err)
	}
	for i, s := range r.States {
		r.States[i].Location = locate.CurrentLocation(locate.Place{Location: s.Location, RootDir: s.RootDir, Workspace: s.Workspace})
	}
	return &r, nil
}
