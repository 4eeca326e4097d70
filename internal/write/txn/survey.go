package txn

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

// holding is what a state holds, as seen from an unfinished transaction.
type holding string

const (
	holdsOld     holding = "was not written"
	holdsNew     holding = "was written"
	holdsTorn    holding = "is half written, and no tool can read it"
	holdsForeign holding = "was since written by someone else"
)

type finding struct {
	state journal.State
	holds holding
}

// survey has a finding for each state that a transaction set out to write.
type survey []finding

func (t *Txn) takeSurvey(ctx context.Context, r *journal.Record, read func(location string) ([]byte, error)) (survey, error) {
	var s survey
	for _, state := range r.States {
		if side := t.side(state.Location); side != nil && state.Digest != nil {
			holds, err := side.classifyDigest(ctx, *state.Digest)
			if err != nil {
				return nil, err
			}
			s = append(s, finding{state, holds})
		}
		if state.After == nil {
			continue
		}
		stored, err := read(state.Location)
		if err != nil {
			return nil, err
		}
		holds, err := t.classify(r, state, stored)
		if err != nil {
			return nil, err
		}
		s = append(s, finding{state, holds})
	}
	return s, nil
}

func (t *Txn) classify(r *journal.Record, state journal.State, stored []byte) (holding, error) {
	if t.side(state.Location).rewriter != nil {
		return t.classifyRewritten(r, state, stored)
	}
	holds, err := t.classifyBytes(r, state, stored)
	if err == nil && holds == holdsForeign && t.side(state.Location).isSealed() {
		return t.classifySealed(r, state, stored)
	}
	return holds, err
}

func (t *Txn) classifyBytes(r *journal.Record, state journal.State, stored []byte) (holding, error) {
	j := t.Journal()
	if same, err := j.Equal(r, state.After, stored); same || err != nil {
		return holdsNew, err
	}
	if same, err := j.Equal(r, state.Before, stored); same || err != nil {
		return holdsOld, err
	}
	if stored == nil || stored[0] != backend.SpoiledByte {
		return holdsForeign, nil
	}
	before, err := j.Load(r, state.Before)
	if err != nil {
		return "", err
	}
	after, err := j.Load(r, state.After)
	if err != nil {
		return "", err
	}
	// Restoring over a later write that some other journal knows of would lose
	// all that happened in between.
	isOurs := bytes.Equal(stored, backend.Interrupted(after)) || bytes.Equal(stored, backend.Interrupted(before))
	if !isOurs && !isMixtureOf(stored, before, after) {
		return holdsForeign, nil
	}
	return holdsTorn, nil
}

// isMixtureOf reports whether each byte after the first is one that before or after has in that place. A power cut can leave zeros.
func isMixtureOf(stored, before, after []byte) bool {
	for i := 1; i < len(stored); i++ {
		isOld := i < len(before) && stored[i] == before[i]
		isNew := i < len(after) && stored[i] == after[i]
		if !isOld && !isNew && stored[i] != 0 {
			return false
		}
	}
	return true
}

func (s survey) has(holds holding) bool {
	return slices.ContainsFunc(s, func(f finding) bool { return f.holds == holds })
}

// needsRepair reports whether only another write can make the states consistent.
func (s survey) needsRepair() bool {
	return s.has(holdsTorn) || (s.has(holdsNew) && s.has(holdsOld))
}

func (s survey) String() string {
	var parts []string
	for _, f := range s {
		parts = append(parts, fmt.Sprintf("%s %s", f.state.Location, f.holds))
	}
	return strings.Join(parts, ", ")
}

// ending is how a transaction that needs no repair has ended.
type ending struct {
	status journal.Status
	// why is set unless it was aborted.
	why string
	// The files of an aborted one were restored, or kept because someone else had edited them.
	restored, kept []string
}

func (e ending) String() string {
	return cmp.Or(e.why, "no state was written"+e.files())
}

// files says, as the end of a sentence, what became of the files.
func (e ending) files() (text string) {
	if len(e.restored) > 0 {
		text += "; put back as before: " + strings.Join(e.restored, ", ")
	}
	if len(e.kept) > 0 {
		text += "; edited by someone else, so left alone: " + strings.Join(e.kept, ", ")
	}
	return text
}

// conclude decides how a transaction ended, and puts the transaction's files back if no state was written.
func conclude(j *journal.Journal, r *journal.Record, found survey) (ending, error) {
	switch {
	case found.has(holdsForeign):
		why := fmt.Sprintf("%s, so whether this change took effect is unknown, and all was left as it is. Compare it with the copies in %s", found, j.Dir(r.ID))
		return ending{status: journal.Superseded, why: why}, nil
	case found.has(holdsNew):
		return ending{status: journal.Committed, why: "the whole change was written"}, nil
	}
	restored, kept, err := rollBackFiles(j, r)
	return ending{status: journal.Aborted, restored: restored, kept: kept}, err
}
