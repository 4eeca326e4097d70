package setcheck

import (
	"cmp"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/digest"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
)

// reportLineages compares each copy of a state with the one that is furthest ahead.
func (c Checker) reportLineages(states []*summary) error {
	leaders := map[string]*summary{}
	for _, s := range states {
		if leader := leaders[s.lineage]; leader == nil || s.serial > leader.serial {
			leaders[s.lineage] = s
		}
	}
	for _, s := range states {
		leader := leaders[s.lineage]
		if s == leader || s.lineage == "" {
			continue
		}
		compare := s.command("diff", cmp.Or(leader.Target.URL, leader.Target.Store.Location()))
		finding := crosscheck.Copied(crosscheck.Copy{Name: s.Name(), Serial: s.serial}, crosscheck.Copy{Name: leader.Name(), Serial: leader.serial}, compare)
		shared, own := overlap(s, leader)
		finding.Explanation += fmt.Sprintf(" They have %s in common, and %s has %d that the other lacks.", termtext.Count(shared, "ID"), s.Name(), own)
		if err := c.report(s.Member, Finding{Finding: finding, OtherState: leader.Name()}); err != nil {
			return err
		}
	}
	return nil
}

// overlap counts the named objects of s that other has too, and those that it lacks.
func overlap(s, other *summary) (shared, own int) {
	held := map[digest.Sum]bool{}
	for _, key := range other.objects.Keys {
		held[key] = true
	}
	for _, key := range s.objects.Keys {
		switch {
		case key == 0:
		case held[key]:
			shared++
		default:
			own++
		}
	}
	return shared, own
}
