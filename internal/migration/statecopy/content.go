package statecopy

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Content describes stored bytes, without any value from them.
type Content struct {
	Size    int    `json:"bytes"`
	Lineage string `json:"lineage,omitempty"`
	Serial  uint64 `json:"serial"`
	Objects int    `json:"objects"`
	Outputs int    `json:"outputs"`
	// Problem is why it does not parse.
	Problem statefile.Problem `json:"problem,omitempty"`

	sum     [sha256.Size]byte
	header  txn.Header // known of ciphertext too
	movedTo string     // set for a tombstone
	example string     // an address, which tells whose state it is
}

func describe(data []byte, state *statefile.State, err error) Content {
	if len(data) == 0 {
		return Content{}
	}
	c := Content{Size: len(data), sum: sha256.Sum256(data)}
	if err != nil {
		c.Problem = statefile.Damaged
		if problem, ok := errors.AsType[*statefile.ParseError](err); ok {
			c.Problem = problem.Problem
		}
		c.header = txn.HeaderOf(data)
		if stone := tombstone.Read(data); stone != nil {
			c.movedTo = locate.CurrentName(stone.MovedTo)
		}
		return c
	}
	c.header = txn.Header{Lineage: state.Lineage(), Serial: state.Serial()}
	objects := state.Objects()
	c.Lineage = state.Lineage()
	c.Serial = state.Serial()
	c.Objects = len(objects)
	c.Outputs = len(state.Outputs())
	if len(objects) > 0 {
		c.example = objects[0].Addr().String()
	}
	return c
}

func contentOf(side *txn.Side) Content {
	state, err := side.State()
	return describe(side.Stored, state, err)
}

func (c Content) String() string {
	if c.Problem == statefile.Encrypted {
		return fmt.Sprintf("an encrypted state (%s of ciphertext)", termtext.Count(c.Size, "byte"))
	}
	if c.Problem == statefile.Retired {
		return "the tombstone of a state that has moved to " + c.movedTo
	}
	if c.Problem != "" {
		return fmt.Sprintf("%s that cannot be read as a state (%s)", termtext.Count(c.Size, "byte"), c.Problem)
	}
	return fmt.Sprintf("%s, %s, serial %d, lineage %q", termtext.Count(c.Objects, "object"), termtext.Count(c.Outputs, "output"), c.Serial, c.Lineage)
}

// IsEmpty reports that there is no state, or one with nothing in it.
func (c Content) IsEmpty() bool { return c.Problem == "" && c.Objects+c.Outputs == 0 }

func (c Content) withExample() string {
	if c.example == "" {
		return c.String()
	}
	return fmt.Sprintf("%s, with %s", c, c.example)
}

// unchanged compares two readings of one store. Terraform does not always print a state the same way.
func (c Content) unchanged(now Content, store backend.Store) bool {
	if rewritten(store) {
		c.sum = now.sum
		c.Size = now.Size
	}
	return c == now
}

// sameVersion compares a reading of a store with one of its bytes, which are ciphertext where OpenTofu read it for us.
func (c Content) sameVersion(stored Content, store backend.Store) bool {
	if rewritten(store) {
		return c.header == stored.header
	}
	return c == stored
}

// ByObjects reports that the step goes through Terraform or OpenTofu, so that objects are compared and not bytes.
func (s *Step) ByObjects() bool { return rewritten(s.Source.Store) || rewritten(s.Destination.Store) }

// SameBytes reports that the destination gets the very bytes of the source.
func (s *Step) SameBytes() bool {
	writes := s.Action == Copy || s.Action == Overwrite
	return !s.ByObjects() || (s.sharesKeys && writes)
}

// arrived reports whether the destination holds the source's state.
func (s *Step) arrived(c *txn.Copy) bool {
	if bytes.Equal(c.Source.Stored, c.Destination.Stored) {
		return true
	}
	if !s.ByObjects() || len(c.Destination.Stored) == 0 {
		return false
	}
	source, sourceErr := c.Source.State()
	copied, copiedErr := c.Destination.State()
	if sourceErr != nil || copiedErr != nil {
		return false
	}
	return source.Lineage() == copied.Lineage() && diff.Compare(source, copied).Empty()
}

// isFree reports that replacing the destination can lose nothing.
func (s *Step) isFree(c *txn.Copy) bool {
	found := contentOf(c.Destination)
	switch {
	case found.Size == 0:
		return true
	case found.Problem == statefile.Retired:
		return found.movedTo == c.Source.Target.Store.Location() // The state is coming back.
	case found.Problem != "":
		return tornCopy(c.Destination.Stored, c.Source.Stored)
	}
	return found.IsEmpty() && !s.recordsDestroy()
}

// recordsDestroy reports a destination that is a later, empty version of the source, and so no placeholder.
// The undo of a copy leaves another lineage.
func (s *Step) recordsDestroy() bool {
	found := s.Occupant
	if found == nil || !found.IsEmpty() {
		return false
	}
	source := s.State.header
	return found.Lineage == source.Lineage && found.Serial > source.Serial
}

// tornCopy recognises what a crash leaves of a first write of source. A power cut can leave zeros.
func tornCopy(found, source []byte) bool {
	if found[0] == backend.SpoiledByte && bytes.Equal(found, backend.Interrupted(source)) {
		return true
	}
	if len(found) > len(source) || (found[0] != backend.SpoiledByte && found[0] != 0) {
		return false
	}
	for i := 1; i < len(found); i++ {
		if found[i] != source[i] && found[i] != 0 {
			return false
		}
	}
	return true
}

// OccupiedError refuses to replace what destinations hold.
type OccupiedError struct{ Steps []*Step }

func (e *OccupiedError) Error() string {
	lines := []string{"the destination is occupied:"}
	for _, step := range e.Steps {
		lines = append(lines, fmt.Sprintf("  %s holds %s", step.Destination.Store.Location(), step.Occupancy()))
	}
	return strings.Join(append(lines, "Compare them with `tfsurgeon diff`."), "\n")
}

// Hint implements hint.Hinter.
func (e *OccupiedError) Hint(frontend hint.Frontend) string {
	return hint.Sprintf(frontend, "To back up what is there and replace it, add %s.", hint.Overwrite)
}

// Occupancy says what the destination held, and how that relates to the source.
func (s *Step) Occupancy() string {
	found := s.Occupant
	if found == nil {
		return "nothing"
	}
	kind := "a fork of this state, at the same serial"
	switch {
	case found.Problem != "":
		return found.String()
	case s.recordsDestroy() && !s.State.IsEmpty():
		return fmt.Sprintf("a NEWER version of this state that has been emptied (%s). If a destroy did that, a copy would bring back objects that no longer exist", found)
	case found.Lineage != s.State.Lineage:
		kind = "an unrelated state"
	case found.Serial > s.State.Serial:
		kind = "a NEWER version of this state"
	case found.Serial < s.State.Serial:
		kind = "an older version of this state"
	}
	if found.example != "" {
		kind += " with " + found.example
	}
	return fmt.Sprintf("%s (%s)", kind, found)
}
