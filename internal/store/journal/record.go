package journal

import (
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// FormatVersion is the version of record.json that this package writes, and the newest that it reads.
const FormatVersion = 1

// Status is how a transaction ended.
type Status string

const (
	// Pending means that writing may have begun, and has not been seen to end.
	Pending Status = "pending"
	// Committed means that everything was written and read back.
	Committed Status = "committed"
	// Aborted means that the states are as they were before.
	Aborted Status = "aborted"
	// Superseded means that it was interrupted, and someone else has written since.
	Superseded Status = "superseded"
)

// Record describes one transaction.
type Record struct {
	FormatVersion int          `json:"format_version"`
	ID            string       `json:"id"`
	Status        Status       `json:"status"`
	Time          time.Time    `json:"time"`
	User          string       `json:"user"`
	Command       string       `json:"command"` // with secrets masked
	Verification  Verification `json:"verification,omitzero"`
	Reverts       string       `json:"reverts,omitempty"` // the ID of the transaction that this one undoes
	Run           string       `json:"run,omitempty"`     // the ID of the run across a set that it belongs to
	Note          string       `json:"note,omitempty"`    // why it failed, or how it was settled
	States        []State      `json:"states"`            // in the order of writing
	Files         []File       `json:"files,omitempty"`

	// Running is true of a pending transaction whose process is still at work.
	Running bool `json:"-"`

	marker io.Closer
}

// Verification is what a plan proved before the write.
type Verification struct {
	Mode     string `json:"mode"`     // clean, no-worse or off
	Verified bool   `json:"verified"` // the verdict is Verified
	// Verdict is the worst of the states' verdicts. A record may lack it.
	Verdict string `json:"verdict,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// State is one state's part in a transaction.
type State struct {
	Location  string `json:"location"`
	URL       string `json:"url,omitempty"` // the one that named it, with its settings and without credentials
	RootDir   string `json:"root_dir,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	Lineage   string `json:"lineage"`
	// LineageBefore is set only if the transaction changed the lineage.
	LineageBefore string `json:"lineage_before,omitempty"`
	SerialBefore  uint64 `json:"serial_before"`
	SerialAfter   uint64 `json:"serial_after"`
	// Exception is why the lineage changed or the serial did not rise by one.
	Exception string `json:"exception,omitempty"`
	Before    *Copy  `json:"before,omitempty"` // nil if no state was stored, or none was written
	After     *Copy  `json:"after,omitempty"`  // nil if this state was not written
	// Digest is set if the transaction changed the checksum that the store keeps beside the state.
	Digest *DigestChange `json:"digest,omitempty"`
}

// DigestChange has the checksum of a state, and what its store recorded before and after. "" means none.
type DigestChange struct {
	Object string `json:"object"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Place is the way back to the state.
func (s State) Place() locate.Place {
	return locate.Place{Location: s.Location, URL: s.URL, RootDir: s.RootDir, Workspace: s.Workspace}
}

// File is a change to a file other than a state.
type File struct {
	Path       string      `json:"path"` // absolute
	Secret     bool        `json:"secret,omitempty"`
	ModeBefore fs.FileMode `json:"mode_before,omitempty"`
	ModeAfter  fs.FileMode `json:"mode_after,omitempty"`
	Before     *Copy       `json:"before,omitempty"` // nil if the file was created
	After      *Copy       `json:"after,omitempty"`  // nil if it was deleted
}

// StateAt returns the transaction's part in the state at location, if it had one.
func (r *Record) StateAt(location string) (State, bool) {
	i := slices.IndexFunc(r.States, func(s State) bool { return s.Location == location })
	if i < 0 {
		return State{}, false
	}
	return r.States[i], true
}

// Touches reports whether the transaction involved the state at location.
func (r *Record) Touches(location string) bool {
	_, touched := r.StateAt(location)
	return touched
}
