package op

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/sieve"
)

// shortestContained keeps a short word that happens to occur in another attribute from counting as a copy.
const shortestContained = 6

// tracesOfOldValues returns what an attribute would hold if it were made from a string that the edit
// replaced: that string, its base64, or one of its usual checksums. This works for any provider.
func tracesOfOldValues(changes []diff.ValueChange) []string {
	var traces []string
	for _, change := range changes {
		old := jsonspan.Value(change.Before)
		if old.Kind() != jsonspan.String || old.Str() == "" {
			continue
		}
		data := []byte(old.Str())
		traces = append(traces, old.Str(), base64.StdEncoding.EncodeToString(data))
		traces = append(traces, checksums(data)...)
		if decoded, err := base64.StdEncoding.DecodeString(old.Str()); err == nil {
			traces = append(traces, checksums(decoded)...)
		}
	}
	return traces
}

func checksums(data []byte) []string {
	md5Sum := md5.Sum(data)
	sha1Sum := sha1.Sum(data)
	sha256Sum := sha256.Sum256(data)
	sha512Sum := sha512.Sum512(data)
	var spellings []string
	for _, sum := range [][]byte{md5Sum[:], sha1Sum[:], sha256Sum[:], sha512Sum[:]} {
		spellings = append(spellings, hex.EncodeToString(sum), base64.StdEncoding.EncodeToString(sum))
	}
	return spellings
}

// holdsTrace reports whether any string in value is, or contains, one of traces.
func holdsTrace(value jsonspan.Value, traces []string) bool {
	if len(traces) == 0 {
		return false
	}
	var texts sieve.Sieve
	texts.Add(appendStrings(nil, value)...)
	short := map[string]bool{}
	for _, text := range texts.Texts() {
		if len(text) < shortestContained {
			short[text] = true
		}
	}
	return slices.ContainsFunc(traces, func(trace string) bool {
		return short[trace] || (len(trace) >= shortestContained && len(texts.Holding(trace)) > 0)
	})
}

func appendStrings(texts []string, value jsonspan.Value) []string {
	if value.Kind() == jsonspan.String {
		return append(texts, value.Str())
	}
	for item := range jsonspan.Items(value, jsonspan.Span{End: len(value)}) {
		texts = appendStrings(texts, item.Value.Of(value))
	}
	return texts
}
