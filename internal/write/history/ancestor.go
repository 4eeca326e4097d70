package history

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ancestor is a state that another is known to descend from.
type ancestor struct {
	Copy
	digest func() [sha256.Size]byte
}

// newAncestor keeps only a digest of data, which c can load again.
func newAncestor(c Copy, data []byte) ancestor {
	digest := sha256.Sum256(data)
	c.size = int64(len(data))
	return ancestor{Copy: c, digest: func() [sha256.Size]byte { return digest }}
}

// itself is the first of a state's ancestors. A large state is hashed only if another has its size.
func itself(state Named) ancestor {
	data := state.State.Bytes()
	return ancestor{
		Copy:   Copy{Name: state.Name, size: int64(len(data)), Load: func() ([]byte, error) { return data, nil }},
		digest: func() [sha256.Size]byte { return sha256.Sum256(data) },
	}
}

// CommonAncestor returns a state whose exact bytes are in the history of both sides. Without one, its State is nil.
// Serials prove nothing: two forks count through the same numbers.
func CommonAncestor(ctx context.Context, sess *session.Session, j *journal.Journal, ours, theirs Named) Named {
	if ours.State.Lineage() != theirs.State.Lineage() {
		return Named{}
	}
	records, _ := j.List("") // One that cannot be read only ends a chain sooner.
	ourLine := journalAncestors(j, records, ours)
	theirLine := journalAncestors(j, records, theirs)
	shared := firstShared(theirLine, ourLine)
	if shared == nil {
		theirLine = append(theirLine, storeAncestors(ctx, sess, theirs, nil)...)
		ourLine = append(ourLine, storeAncestors(ctx, sess, ours, theirLine)...)
		shared = firstShared(theirLine, ourLine)
	}
	if shared == nil {
		return Named{}
	}
	base, err := shared.read(theirs, ours)
	if err != nil {
		sess.Warnf("the common ancestor %s cannot be read: %s", shared.Name, sess.Describe(ctx, err))
	}
	return base
}

// read returns one of the known states, if that is what the ancestor is.
func (a ancestor) read(known ...Named) (Named, error) {
	data, err := a.Load()
	if err != nil {
		return Named{}, err
	}
	for _, state := range known {
		if bytes.Equal(data, state.State.Bytes()) {
			return state, nil
		}
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return Named{}, err
	}
	return Named{Name: a.Name, State: state}, nil
}

func firstShared(line, other []ancestor) *ancestor {
	for _, a := range line {
		if slices.ContainsFunc(other, func(b ancestor) bool { return a.size == b.size && a.digest() == b.digest() }) {
			return &a
		}
	}
	return nil
}

// journalAncestors returns a state and then, while a transaction wrote exactly those bytes, the state that it started from.
func journalAncestors(j *journal.Journal, records []*journal.Record, from Named) []ancestor {
	line := []ancestor{itself(from)}
	data := from.State.Bytes()
	for _, record := range records {
		for _, state := range record.States {
			if !ledTo(j, record, state, data) {
				continue
			}
			earlier := Copy{Name: record.ID + ":before", Load: func() ([]byte, error) { return j.Load(record, state.Before) }}
			before, err := earlier.Load()
			if err != nil || len(line) > mostCopiesRead {
				return line
			}
			line = append(line, newAncestor(earlier, before))
			data = before
		}
	}
	return line
}

// ledTo reports whether a transaction made data out of an earlier state of the same lineage.
func ledTo(j *journal.Journal, record *journal.Record, state journal.State, data []byte) bool {
	if record.Status != journal.Committed || state.Before == nil || state.After == nil {
		return false
	}
	descends := state.LineageBefore == "" && state.SerialBefore < state.SerialAfter
	if !descends || state.After.Size != int64(len(data)) {
		return false
	}
	wrote, err := j.Equal(record, state.After, data)
	return err == nil && wrote
}

// storeAncestors returns the store's versions from before a state, as long as the lineage stays and the
// serials fall: a break means that something was forced over it. If wanted is given, only its sizes are of use.
func storeAncestors(ctx context.Context, sess *session.Session, from Named, wanted []ancestor) []ancestor {
	copies := storeCopies(ctx, sess, from.Target)
	copies = copies[:min(len(copies), mostCopiesRead)]
	isWanted := func(c Copy) bool {
		return wanted == nil || slices.ContainsFunc(wanted, func(a ancestor) bool { return a.size == c.size })
	}
	for len(copies) > 0 && !isWanted(copies[len(copies)-1]) {
		copies = copies[:len(copies)-1]
	}

	var line []ancestor
	reached := false
	serial := from.State.Serial()
	for _, c := range copies {
		data, err := c.Load()
		if err != nil {
			break
		}
		if bytes.Equal(data, from.State.Bytes()) {
			reached = true
			continue
		}
		if !reached {
			continue
		}
		state, err := statefile.Parse(data)
		if err != nil || state.Lineage() != from.State.Lineage() || state.Serial() >= serial {
			break
		}
		line = append(line, newAncestor(c, data))
		serial = state.Serial()
	}
	return line
}
