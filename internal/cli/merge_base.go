package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ancestryDepth bounds how many earlier states are read from each source.
const ancestryDepth = 20

// ancestor is a state that another is known to descend from.
type ancestor struct {
	name   string
	size   int64
	digest func() [sha256.Size]byte
	load   func() ([]byte, error)
}

func newAncestor(name string, data []byte, load func() ([]byte, error)) ancestor {
	digest := sha256.Sum256(data)
	return ancestor{name, int64(len(data)), func() [sha256.Size]byte { return digest }, load}
}

// commonAncestor returns a state whose exact bytes are in the history of both sides, or no state.
// Serials prove nothing: two forks count through the same numbers.
func (w *write) commonAncestor(ctx context.Context, ours, theirs namedState) namedState {
	if ours.state.Lineage() != theirs.state.Lineage() {
		return namedState{}
	}
	records, _ := w.Journal().List("") // One that cannot be read only ends a chain sooner.
	ourLine, theirLine := journalAncestors(w.Journal(), records, ours), journalAncestors(w.Journal(), records, theirs)
	found := firstShared(theirLine, ourLine)
	if found == nil {
		theirLine = append(theirLine, w.f.storeAncestors(ctx, theirs, nil)...)
		found = firstShared(theirLine, append(ourLine, w.f.storeAncestors(ctx, ours, theirLine)...))
	}
	if found == nil {
		return namedState{}
	}
	data, err := found.load()
	var state *statefile.State
	switch {
	case err != nil:
	case bytes.Equal(data, theirs.state.Bytes()):
		return theirs
	case bytes.Equal(data, ours.state.Bytes()):
		return ours
	default:
		state, err = statefile.Parse(data)
	}
	if err != nil {
		w.f.Warnf("the common ancestor %s cannot be read: %s", found.name, w.f.Describe(ctx, err))
		return namedState{}
	}
	return namedState{name: found.name, state: state}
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
func journalAncestors(j *journal.Journal, records []*journal.Record, from namedState) []ancestor {
	own := from.state.Bytes()
	line := []ancestor{{from.name, int64(len(own)), func() [sha256.Size]byte { return sha256.Sum256(own) }, func() ([]byte, error) { return own, nil }}}
	data := own
	for _, r := range records {
		for _, s := range r.States {
			if r.Status != journal.Committed || s.Before == nil || s.After == nil || s.After.Size != int64(len(data)) || s.LineageBefore != "" || s.SerialBefore >= s.SerialAfter {
				continue
			}
			if wrote, err := j.Equal(r, s.After, data); err != nil || !wrote {
				continue
			}
			load := func() ([]byte, error) { return j.Load(r, s.Before) }
			before, err := load()
			if err != nil || len(line) > ancestryDepth {
				return line
			}
			line, data = append(line, newAncestor(r.ID+":before", before, load)), before
		}
	}
	return line
}

// storeAncestors returns the store's versions from before a state, as long as the lineage stays and the
// serials fall: a break means that something was forced over it. If wanted is given, only its sizes are of use.
func (f *factory) storeAncestors(ctx context.Context, from namedState, wanted []ancestor) (line []ancestor) {
	historian, ok := from.target.Store.(backend.Historian)
	if !ok {
		return nil
	}
	versions := f.versions(ctx, from.target)
	slices.SortStableFunc(versions, func(a, b backend.Version) int { return b.Time.Compare(a.Time) })
	versions = versions[:min(len(versions), ancestryDepth)]
	for wanted != nil && len(versions) > 0 && !slices.ContainsFunc(wanted, func(a ancestor) bool { return a.size == versions[len(versions)-1].Size }) {
		versions = versions[:len(versions)-1]
	}
	reached, serial := false, from.state.Serial()
	for _, version := range versions {
		load := func() ([]byte, error) { return historian.ReadVersion(ctx, version.ID) }
		data, err := load()
		if err != nil {
			break
		}
		if own := bytes.Equal(data, from.state.Bytes()); own || !reached {
			reached = reached || own
			continue
		}
		state, err := statefile.Parse(data)
		if err != nil || state.Lineage() != from.state.Lineage() || state.Serial() >= serial {
			break
		}
		line, serial = append(line, newAncestor(versionPrefix+version.ID, data, load)), state.Serial()
	}
	return line
}
