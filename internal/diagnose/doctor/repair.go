package doctor

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Decide answers a choice with the name of one of its options, or with "" to leave it open.
// It is asked once for each choice. An error ends the repair.
type Decide func(Finding) (option string, err error)

// Step is one cure that was applied. Its line is that of the text at the time.
type Step struct {
	Finding Finding  `json:"finding"`
	Option  string   `json:"option,omitempty"` // "" for a safe cure
	Drops   []string `json:"drops,omitempty"`

	discard *discard
}

// Outcome is what a repair made of a file.
type Outcome struct {
	// Data is the input itself if there are no Steps. Its serial is not raised.
	Data  []byte
	Steps []Step
	// Dropped is the Drops of all the steps.
	Dropped []string
	// Remaining is the examination of Data. While it has an error, Terraform may not load Data.
	Remaining *Report
}

// repair applies the cures in passes, until none is left.
func repair(declined func(Finding) bool, data []byte, decide Decide, extra []Check) (*Outcome, error) {
	const mostPasses = 200
	r := &repairer{decide: decide, declined: declined, answers: map[question]string{}, Outcome: Outcome{Data: data}}
	for range mostPasses {
		r.Remaining = Examine(r.Data, extra...)
		if changed, err := r.pass(); err != nil {
			return nil, err
		} else if !changed {
			return &r.Outcome, nil
		}
	}
	return nil, fmt.Errorf("the cures do not settle after %d passes; the last was for %s", mostPasses, r.Steps[len(r.Steps)-1].Finding)
}

type repairer struct {
	Outcome
	decide   Decide
	declined func(Finding) bool // may be nil
	answers  map[question]string
}

// question identifies a choice from pass to pass, while its line moves.
type question struct {
	code                 Code
	address, explanation string
}

type cure struct {
	Step
	fix Fix
}

// pass applies the cures of the first stage that has any. Safe ones go first, since they can make a choice needless.
func (r *repairer) pass() (changed bool, err error) {
	for _, s := range r.Remaining.stages {
		if s.blocks && declinesAny(r.declined, s.findings) {
			break // One new text cures all of these, so none can be left out alone.
		}
		findings := s.findings
		if i := slices.IndexFunc(findings, func(f Finding) bool { return f.Code == NotUTF8 }); i >= 0 && !s.blocks {
			findings = findings[i : i+1]
			s.blocks = true // Until it is cured, different keys can read as one.
		}
		for _, class := range []Class{Safe, Choice} {
			cures, err := r.cures(findings, class)
			if err != nil {
				return false, err
			}
			if changed, err := r.apply(s, cures); changed || err != nil {
				return changed, err
			}
		}
		if s.blocks {
			break
		}
	}
	return false, nil
}

func declinesAny(declined func(Finding) bool, findings []Finding) bool {
	return declined != nil && slices.ContainsFunc(findings, func(f Finding) bool { return f.Class() == Safe && declined(f) })
}

func (r *repairer) cures(findings []Finding, class Class) (cures []cure, err error) {
	for _, f := range findings {
		if f.Class() != class || (class == Safe && r.declined != nil && r.declined(f)) {
			continue
		}
		if class == Safe {
			cures = append(cures, cure{Step{Finding: f, Drops: f.Fix.Drops, discard: f.Fix.discard}, *f.Fix})
			continue
		}
		q := question{f.Code, f.Address, f.Explanation}
		answer, asked := r.answers[q]
		if !asked && r.decide != nil {
			if answer, err = r.decide(f); err != nil {
				return nil, err
			}
			r.answers[q] = answer
		}
		if i := slices.IndexFunc(f.Options, func(o Option) bool { return o.Name == answer }); i >= 0 {
			fix := f.Options[i].Fix
			cures = append(cures, cure{Step{f, answer, fix.Drops, fix.discard}, fix})
			if fix.Rewrite != nil {
				break // The other questions may not arise in the new text.
			}
		} else if answer != "" {
			return nil, fmt.Errorf("%q is not an option for %s", answer, f)
		}
	}
	return cures, nil
}

// apply takes as many cures as go together. The others come up again in the next pass.
func (r *repairer) apply(s stage, cures []cure) (changed bool, err error) {
	for len(cures) > 0 {
		var text []byte
		taken := cures[:1]
		switch first := cures[0].fix; {
		case first.Rewrite != nil:
			text, err = first.Rewrite()
		case first.Edit != nil:
			text, taken, err = applyEdits(s.state, cures)
		default:
			text, taken = applyPatches(s.text, cures)
		}
		if err != nil {
			return false, fmt.Errorf("curing %s: %w", cures[0].Finding, err)
		}
		if !bytes.Equal(text, s.text) {
			r.Data = text
			for _, c := range taken {
				r.Steps = append(r.Steps, c.Step)
				r.Dropped = append(r.Dropped, c.Drops...)
			}
			return true, nil
		}
		cures = cures[1:]
	}
	return false, nil
}

func applyEdits(state *statefile.State, cures []cure) (text []byte, taken []cure, err error) {
	if state == nil {
		return nil, nil, errors.New("the state does not parse")
	}
	editor, err := state.Edit()
	if err != nil {
		return state.Text(), nil, nil //nolint:nilerr // What is stored twice is a finding of its own, and still open.
	}
	for _, c := range cures {
		if c.fix.Edit == nil {
			continue
		}
		// A later edit can fail because of an earlier one; the next pass looks afresh.
		if err := c.fix.Edit(editor); err != nil && len(taken) == 0 {
			return nil, nil, err
		} else if err != nil {
			break
		}
		taken = append(taken, c)
	}
	text, err = editor.Bytes()
	return text, taken, err
}

func applyPatches(text []byte, cures []cure) (patched []byte, taken []cure) {
	var patches []jsonspan.Patch
	used := make([]bool, len(text)+1)
	claim := func(p jsonspan.Patch) []bool { return used[p.Span.Start:max(p.Span.End, p.Span.Start+1)] }
	for _, c := range cures {
		if len(c.fix.Patches) == 0 || slices.ContainsFunc(c.fix.Patches, func(p jsonspan.Patch) bool { return slices.Contains(claim(p), true) }) {
			continue
		}
		for _, p := range c.fix.Patches {
			claimed := claim(p)
			for i := range claimed {
				claimed[i] = true
			}
		}
		patches = append(patches, c.fix.Patches...)
		taken = append(taken, c)
	}
	return jsonspan.Splice(text, patches...), taken
}
