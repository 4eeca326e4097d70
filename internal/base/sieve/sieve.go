// Package sieve searches the same texts many times, without a pass over all of them for each search.
package sieve

import (
	"index/suffixarray"
	"slices"
	"strings"
)

// scansPerIndex is about how many passes over some texts cost as much as indexing them.
const scansPerIndex = 50

// Sieve is a list of texts that can grow between searches. The zero Sieve is empty. It is not safe for concurrent use.
type Sieve struct {
	texts []string
	// Each run is more than twice as long as the next, so there are few, and a text is seldom indexed again.
	runs []*run
}

// run is a stretch of a Sieve's texts.
type run struct {
	start, end int
	scans      int
	// index, once it is built, covers the texts joined together. Each begins at one of offsets.
	index   *suffixarray.Index
	offsets []int
}

// Texts returns all the texts, by position. The slice must not be modified.
func (s *Sieve) Texts() []string { return s.texts }

// Add appends texts.
func (s *Sieve) Add(texts ...string) {
	if len(texts) == 0 {
		return
	}
	added := &run{start: len(s.texts), end: len(s.texts) + len(texts)}
	s.texts = append(s.texts, texts...)
	for len(s.runs) > 0 {
		last := s.runs[len(s.runs)-1]
		if last.end-last.start > 2*(added.end-added.start) {
			break
		}
		added.start = last.start
		s.runs = s.runs[:len(s.runs)-1]
	}
	s.runs = append(s.runs, added)
}

// Holding returns, in order, the positions of the texts that hold all the fragments.
func (s *Sieve) Holding(fragments ...string) (positions []int) {
	fragments = slices.DeleteFunc(slices.Clone(fragments), func(fragment string) bool { return fragment == "" })
	keep := func(i int) {
		lacks := func(fragment string) bool { return !strings.Contains(s.texts[i], fragment) }
		if !slices.ContainsFunc(fragments, lacks) {
			positions = append(positions, i)
		}
	}
	for _, r := range s.runs {
		r.scans++
		if r.scans > scansPerIndex && len(fragments) > 0 {
			for _, i := range r.holdersOfRarest(s.texts, fragments) {
				keep(i)
			}
			continue
		}
		for i := r.start; i < r.end; i++ {
			keep(i)
		}
	}
	return positions
}

// holdersOfRarest returns the positions of the texts in which about the rarest of the fragments starts.
func (r *run) holdersOfRarest(texts, fragments []string) []int {
	if r.index == nil {
		var joined []byte
		for _, text := range texts[r.start:r.end] {
			r.offsets = append(r.offsets, len(joined))
			joined = append(joined, text...)
		}
		r.index = suffixarray.New(joined)
	}
	for limit := 4; ; limit *= 4 {
		for _, fragment := range fragments {
			hits := r.index.Lookup([]byte(fragment), limit)
			if len(hits) < limit {
				return r.textsAt(hits)
			}
		}
	}
}

func (r *run) textsAt(offsets []int) []int {
	positions := make([]int, len(offsets))
	for i, offset := range offsets {
		following, _ := slices.BinarySearch(r.offsets, offset+1)
		positions[i] = r.start + following - 1
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}
