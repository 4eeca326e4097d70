package sieve

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestIndexAgreesWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(longest int) string {
		letters := make([]byte, random.IntN(longest+1))
		for i := range letters {
			letters[i] = "abc"[random.IntN(3)]
		}
		return string(letters)
	}
	var s Sieve
	for range 40 {
		for range random.IntN(20) {
			s.Add(word(9))
		}
		for range 2 * scansPerIndex {
			first := word(5)
			second := word(2)
			var want []int
			for i, text := range s.Texts() {
				if strings.Contains(text, first) && strings.Contains(text, second) {
					want = append(want, i)
				}
			}
			if got := s.Holding(first, second); !slices.Equal(got, want) {
				t.Fatalf("%q and %q: got %v, want %v", first, second, got, want)
			}
		}
	}
}
