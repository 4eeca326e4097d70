package cures

import (
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
)

// subject identifies a finding from one pass of a repair to the next, while its line moves.
type subject struct {
	code                 doctor.Code
	address, explanation string
}

func subjectOf(f doctor.Finding) subject { return subject{f.Code, f.Address, f.Explanation} }

// class counts an unfinished transaction as safe: the journal cures it, and not a fix.
func class(f doctor.Finding) doctor.Class {
	if f.Code == crosscheck.Unfinished {
		return doctor.Safe
	}
	return f.Class()
}

// picks are what the user has made of the findings that were shown.
type picks struct {
	ticks   map[subject]bool
	answers map[subject]string // "" leaves the choice open
}

func newPicks(findings []doctor.Finding) picks {
	p := picks{map[subject]bool{}, map[subject]string{}}
	for _, f := range findings {
		if class(f) == doctor.Safe {
			p.ticks[subjectOf(f)] = true
		} else if class(f) == doctor.Choice {
			p.answers[subjectOf(f)] = ""
		}
	}
	return p
}

func (p picks) taken(f doctor.Finding) bool {
	return p.ticks[subjectOf(f)] || p.answers[subjectOf(f)] != ""
}

// tickAll ticks every safe cure, or none if all are ticked.
func (p picks) tickAll() {
	tick := slices.Contains(slices.Collect(maps.Values(p.ticks)), false)
	for s := range p.ticks {
		p.ticks[s] = tick
	}
}

// declined returns a test for safe cures, by the ticks as they are now. Another cure can reword a
// finding, so one that was not shown is left out if any of its code is unticked.
func (p picks) declined() func(doctor.Finding) bool {
	ticks := maps.Clone(p.ticks)
	doubtful := map[doctor.Code]bool{}
	for s, ticked := range ticks {
		doubtful[s.code] = doubtful[s.code] || !ticked
	}
	return func(f doctor.Finding) bool { return doubtful[f.Code] && !ticks[subjectOf(f)] }
}
