// Package tombstone is what takes the place of a retired state: a document that every Terraform
// and OpenTofu refuses to load, with an error that says where the state has gone.
package tombstone

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// Field is the top-level field that marks a tombstone.
const Field = "tfsurgeon_retired"

// maxSize is far above any tombstone's, and spares Read from decoding a real state.
const maxSize = 64 << 10

// Tombstone says what became of a state.
type Tombstone struct {
	// MovedTo is the location of the state that is in use, without credentials.
	MovedTo string    `json:"moved_to"`
	By      string    `json:"by"`
	Time    time.Time `json:"time"`
}

type document struct {
	Version int `json:"version"`
	// Notice is no version number. Both tools stop at that, and quote it.
	Notice    string     `json:"terraform_version"`
	Serial    uint64     `json:"serial"`
	Lineage   string     `json:"lineage"`
	Tombstone *Tombstone `json:"tfsurgeon_retired"`
}

// Bytes returns the document to store. It has a serial and a lineage because some servers file a state under them.
func (t Tombstone) Bytes(serial uint64, lineage string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document{
		Version:   4,
		Notice:    fmt.Sprintf("RETIRED: this state has moved to %s. Switch the backend to that, and run init -reconfigure", t.MovedTo),
		Serial:    serial,
		Lineage:   lineage,
		Tombstone: &t,
	})
	return text.Bytes(), err
}

// Read returns the tombstone that data is, or nil.
func Read(data []byte) *Tombstone {
	if len(data) > maxSize {
		return nil
	}
	var found document
	if err := json.Unmarshal(data, &found); err != nil {
		return nil
	}
	return found.Tombstone
}

// String says what happened.
func (t Tombstone) String() string {
	return fmt.Sprintf("this state has moved to %s, and %s retired it here on %s", t.MovedTo, t.By, t.Time.Format(time.DateOnly))
}

// Advice says what to do about any tombstone.
const Advice = "Switch the backend to the new place, and run `init -reconfigure`. " +
	"To use the old one again, migrate the state back, or undo the retirement on the machine that made it."
