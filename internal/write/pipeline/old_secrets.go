package pipeline

import (
	"bytes"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// mostOldSecrets bounds those that one write remembers, since each costs a search of the stored bytes.
const mostOldSecrets = 100

// noteOldSecrets tells the journal where its backups hold the secrets that the write has replaced.
func (w *Write) noteOldSecrets() error {
	var places []journal.OldSecret
	for _, side := range w.Sides {
		i := slices.IndexFunc(w.Record.States, func(s journal.State) bool { return s.Location == side.Target.Store.Location() })
		if i < 0 || w.Record.States[i].Before == nil || side.Candidate == nil || side.Target.Encrypted() {
			continue
		}
		for _, value := range w.replacedSecrets(side) {
			quoted := jsonspan.Quote(value)
			spelled := quoted[1 : len(quoted)-1]
			if offset := bytes.Index(side.Stored, spelled); offset >= 0 {
				places = append(places, journal.OldSecret{
					Lineage: side.Candidate.Lineage(), Copy: w.Record.States[i].Before.Name,
					Offset: int64(offset), Length: int64(len(spelled)),
				})
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	j, err := w.Session.Journal()
	if err != nil {
		return err
	}
	return j.NoteOldSecrets(w.Record, places)
}

// replacedSecrets leaves out a value that has only lost its mark: the user has said that it is no secret.
func (w *Write) replacedSecrets(side *txn.Side) []string {
	policy := w.Session.Secrets(side.Target)
	policy.Reveal = false
	var replaced []string
	changes := side.Difference()
	for _, change := range changes.Objects {
		if change.Before != nil && change.After != nil && len(change.Attributes) > 0 && len(replaced) < mostOldSecrets {
			replaced = append(replaced, lostSecrets(policy.For(change.Before), policy.For(change.After))...)
		}
	}
	for _, change := range changes.Outputs {
		if hasLostValue(change) && len(replaced) < mostOldSecrets {
			replaced = append(replaced, policy.ForOutput(*change.Before).Secrets()...)
		}
	}
	return replaced[:min(len(replaced), mostOldSecrets)]
}

func lostSecrets(before, after *secret.Masker) []string {
	kept := after.Secrets()
	return slices.DeleteFunc(before.Secrets(), func(value string) bool {
		_, found := slices.BinarySearch(kept, value)
		return found
	})
}

func hasLostValue(change diff.OutputChange) bool {
	if change.Before == nil {
		return false
	}
	return change.After == nil || !jsonspan.Equal(jsonspan.Value(change.Before.Value), jsonspan.Value(change.After.Value))
}
