package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// Record is one applied migration.
type Record struct {
	Type      string    `json:"type"`
	Name      string    `json:"name"`
	AppliedAt time.Time `json:"applied_at"`
	// Relocations are not tfmigrate's, and are lost if it writes the history.
	Relocations []Relocation `json:"tfsurgeon_relocations,omitempty"`
}

// Records is a history's content.
type Records struct {
	stored  storedRecords
	unknown map[string]json.RawMessage
	dir     string
	applied map[string]Record // by keyOf
}

type storedRecords struct {
	Version int                        `json:"version"`
	Records map[string]json.RawMessage `json:"records"`
}

func parseRecords(data []byte, dir string) (*Records, error) {
	r := &Records{stored: storedRecords{Version: 1}, dir: dir, applied: map[string]Record{}}
	if len(data) == 0 {
		return r, nil
	}
	text, err := textenc.MaxState.Text(data)
	if err != nil {
		return nil, err
	}
	r.stored.Version = 0
	if err := json.Unmarshal(text, &r.stored); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &r.unknown); err != nil {
		return nil, err
	}
	switch {
	case r.unknown["serial"] != nil:
		return nil, errors.New("it is a state")
	case r.stored.Version != 1:
		return nil, fmt.Errorf("its version is %d, and only 1 is known", r.stored.Version)
	}
	maps.DeleteFunc(r.unknown, func(key string, _ json.RawMessage) bool {
		return strings.EqualFold(key, "version") || strings.EqualFold(key, "records")
	})
	for name, raw := range r.stored.Records {
		var record Record
		if err := json.Unmarshal(raw, &record); err != nil {
			return nil, fmt.Errorf("the record of %q: %w", name, err)
		}
		r.applied[keyOf(dir, name)] = record
	}
	return r, nil
}

// Applied finds the record of a file, however its name was spelled ("./a.hcl" or "a.hcl").
func (r *Records) Applied(name string) (Record, bool) {
	record, found := r.applied[keyOf(r.dir, name)]
	return record, found
}

// FormerName returns a recorded file that is gone and held a migration of the same type and name as s, or "".
func (r *Records) FormerName(s *Script) string {
	for _, file := range slices.Sorted(maps.Keys(r.applied)) {
		if record := r.applied[file]; record.Type == string(s.Type) && record.Name == s.Name {
			if _, err := os.Stat(within(r.dir, file)); errors.Is(err, fs.ErrNotExist) {
				return file
			}
		}
	}
	return ""
}

// add leaves an earlier record of the file as it is.
func (r *Records) add(name string, record Record) (err error) {
	if _, found := r.Applied(name); found {
		return nil
	}
	if r.stored.Records == nil {
		r.stored.Records = map[string]json.RawMessage{}
	}
	r.applied[keyOf(r.dir, name)] = record
	r.stored.Records[name], err = json.Marshal(record)
	return err
}

// bytes has tfmigrate's layout: sorted records, four spaces, and no final newline. Unknown fields come last.
func (r *Records) bytes() ([]byte, error) {
	compact, err := json.Marshal(r.stored)
	if err != nil {
		return nil, err
	}
	if len(r.unknown) > 0 {
		rest, err := json.Marshal(r.unknown)
		if err != nil {
			return nil, err
		}
		compact = append(append(compact[:len(compact)-1], ','), rest[1:]...)
	}
	var out bytes.Buffer
	err = json.Indent(&out, compact, "", "    ")
	return out.Bytes(), err
}
