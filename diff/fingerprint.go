package diff

import (
	"errors"
	"hash/maphash"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

var seed = maphash.MakeSeed()

// fingerprint is the same for equal values, and seldom for others. It is zero for what a flatmap cannot tell from nothing.
func (v values) fingerprint(value jsonspan.Value) (sum uint64) {
	switch value.Kind() {
	case jsonspan.Object:
		for _, member := range value.SortedMembers() {
			sum += labelled(member.Key, v.fingerprint(member.Value))
		}
	case jsonspan.Array:
		position := 0
		for element := range value.Elements() {
			sum += labelled(position, v.fingerprint(element))
			if !v.loose {
				position++
			}
		}
	default:
		sum = scalarFingerprint(value.Scalar())
	}
	return sum
}

func labelled[Label comparable](label Label, fingerprint uint64) uint64 {
	if fingerprint == 0 {
		return 0
	}
	return maphash.Comparable(seed, [2]uint64{maphash.Comparable(seed, label), fingerprint})
}

// scalarFingerprint gives all the spellings of a number one fingerprint, in a string too.
func scalarFingerprint(text string) uint64 {
	if text == "" {
		return 0
	}
	startsLikeNumber := text[0] == '-' || ('0' <= text[0] && text[0] <= '9')
	if startsLikeNumber {
		if number, err := strconv.ParseFloat(text, 64); err == nil || errors.Is(err, strconv.ErrRange) {
			return maphash.Comparable(seed, number)
		}
	}
	return maphash.String(seed, text)
}
