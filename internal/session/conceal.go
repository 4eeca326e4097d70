package session

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Conceal masks a value that the user gave as a secret wherever it is stored, and keeps it out of errors.
func (s *Session) Conceal(value string) {
	s.AddSecret(value)
	s.marked.AddValue(value)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.concealed, value) {
		s.concealed = append(s.concealed, value)
	}
}

// Exposed returns the values that show, after an edit, where the object was masked before it. A copy of a secret
// is masked only while the two are equal, so to change either one exposes a secret.
func Exposed(policy secret.Policy, edit *diff.Result) (values []string) {
	policy.Reveal = false
	for _, change := range edit.Objects {
		if change.Before == nil || change.After == nil || len(change.Attributes) == 0 {
			continue
		}
		values = appendExposed(values, jsonspan.Value(policy.For(change.Before).Attributes()), jsonspan.Value(policy.For(change.After).Attributes()))
	}
	return values
}

// appendExposed compares two masked values.
func appendExposed(values []string, before, after jsonspan.Value) []string {
	switch {
	case before.Str() == secret.Mask, strings.Count(before.Str(), secret.Mask) > strings.Count(after.Str(), secret.Mask):
		return appendShown(values, after)
	case before.Kind() == jsonspan.Object:
		members := maps.Collect(after.Members())
		for key, value := range before.Members() {
			values = appendExposed(values, value, members[key])
		}
	case before.Kind() == jsonspan.Array:
		was := slices.Collect(before.Elements())
		is := slices.Collect(after.Elements())
		for i := range min(len(was), len(is)) {
			values = appendExposed(values, was[i], is[i])
		}
	}
	return values
}

func appendShown(values []string, value jsonspan.Value) []string {
	switch kind := value.Kind(); {
	case kind >= jsonspan.Array && len(jsonspan.Split(value).Pieces()) > 0:
		return append(values, string(value))
	case (kind == jsonspan.Number || kind == jsonspan.String) && value.Scalar() != "" && value.Scalar() != secret.Mask:
		return append(values, value.Scalar())
	}
	return values
}

// recallOldSecrets has Secrets mask the values that earlier edits of a state have replaced.
func (s *Session) recallOldSecrets(state *statefile.State) {
	lineage := state.Lineage()
	if _, recalled := s.recalled.LoadOrStore(lineage, true); recalled {
		return
	}
	s.marked.AddFrom(func() []string {
		j, err := s.Journal()
		if err != nil {
			return nil // Without a home there is no journal.
		}
		return j.OldSecrets(lineage)
	})
}
