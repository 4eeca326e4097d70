// Package setcheck runs doctor on each state of a set, and finds what only the whole set shows.
//
// No state is kept. Of each object a few digests remain, and the states that turn out to share one are read
// a second time for its address. Findings are handed on as they are made.
package setcheck

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// NotCompared keeps a damaged or encrypted state from passing for one that shares nothing.
var NotCompared = doctor.Register("not-compared", "A state of the set could not be compared with the others.")

// SharedState is what a copied backend block leads to.
var SharedState = doctor.Register("shared-state", "Two root modules use one state.")

// Finding is one thing that is wrong with a state of the set.
type Finding struct {
	doctor.Finding
	Repair doctor.Class `json:"repair"`
	// OtherState names the second state of a finding that is about two.
	OtherState string `json:"other_state,omitempty"`
	// Command is the next step, where the cure gives none.
	Command string `json:"command,omitempty"`
}

// Reading is what came of reading a state. Parsed is nil unless Data is a sound one.
type Reading struct {
	Data   []byte
	Err    error
	Parsed *statefile.State
}

// Checker checks the set that a session names.
type Checker struct {
	// Examine runs the checks of a single state, in parallel with others.
	Examine func(ctx context.Context, sess *session.Session, m stateset.Member, r Reading) ([]doctor.Finding, error)
	// RunsTerraform means that Examine does, so that fewer run at once.
	RunsTerraform bool
	NoNotes       bool
	// Report is given the findings, some of one state at a time. Its error ends the check.
	Report func(stateset.Member, []Finding) error
}

// summary is what is remembered of a state.
type summary struct {
	stateset.Member
	// flags select it in a command.
	flags     []string
	lineage   string
	serial    uint64
	managed   int
	objects   identity.Fingerprints
	providers providerAges
}

func (s *summary) command(words ...string) string { return commandWith(s.flags, words...) }

// examined is one state's own findings, and its summary if it parses.
type examined struct {
	findings []Finding
	summary  *summary
}

// Run checks the set. The caller must also act on the Coverage's Err.
func (c Checker) Run(ctx context.Context, sess *session.Session) (session.Coverage, error) {
	set, err := sess.FindSet(ctx)
	if err != nil {
		return session.Coverage{}, err
	}
	var states []*summary
	var turns stateset.Turns
	coverage, err := session.Visit(ctx, sess, set, session.Visitor[examined]{
		AtOnce: c.atOnce(set),
		Work: func(ctx context.Context, sess *session.Session, m stateset.Member) (examined, error) {
			defer turns.Wait(m)()
			return c.examine(ctx, sess, m)
		},
		Take: func(m stateset.Member, e examined) error {
			if e.summary != nil {
				states = append(states, e.summary)
			}
			return c.report(m, e.findings...)
		},
	})
	if err != nil {
		return coverage, err
	}
	if err := c.reportLineages(states); err != nil {
		return coverage, err
	}
	if err := c.reportOldProviders(states); err != nil {
		return coverage, err
	}
	if err := c.reportUnused(ctx, sess, set, states); err != nil {
		return coverage, err
	}
	unread, err := c.reportRepeats(ctx, sess, states)
	coverage.States -= len(unread)
	coverage.Problems = append(coverage.Problems, unread...)
	return coverage, err
}

// atOnce is lower where each state starts a program.
func (c Checker) atOnce(set stateset.Set) int {
	hasUnits := slices.ContainsFunc(set.Members, func(m stateset.Member) bool { return m.Target.Unit != nil })
	if hasUnits || c.RunsTerraform {
		return runtime.GOMAXPROCS(0)
	}
	return 0
}

func (c Checker) report(m stateset.Member, findings ...Finding) error {
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return c.NoNotes && f.Severity == doctor.Note })
	if len(findings) == 0 {
		return nil
	}
	for i := range findings {
		findings[i].Repair = findings[i].Class()
	}
	return c.Report(m, findings)
}

func (c Checker) examine(ctx context.Context, sess *session.Session, m stateset.Member) (examined, error) {
	var r Reading
	r.Data, r.Err = m.Read(ctx)
	problem := r.Err
	if problem == nil {
		r.Parsed, problem = sess.Parse(r.Data)
	}
	if stateset.IsOtherFile(m, problem) {
		return examined{}, problem
	}
	if problem == nil {
		sess.Protect(m.Target, r.Parsed)
	} else {
		r.Parsed = nil
	}
	own, err := c.Examine(ctx, sess, m, r)
	if err != nil && !errors.Is(err, backend.ErrNoState) {
		return examined{}, err
	}
	flags := sess.Flags(m.Target)
	e := examined{findings: staleLocks(ctx, sess, m, flags)}
	if err != nil && len(e.findings) == 0 { // A first apply can leave a lock, and no state.
		return examined{}, err
	}
	if r.Parsed != nil {
		e.summary = summarise(sess, m, r.Parsed, flags)
	} else if !errors.Is(problem, backend.ErrNoState) {
		own = append(own, doctor.Finding{
			Code: NotCompared, Severity: doctor.Warning,
			Explanation: "Its objects cannot be read, so they were not compared with those of the other states.",
			Cure:        "Make it readable, and check the set again. To see why it is not: " + commandWith(flags, "doctor"),
		})
	}
	e.findings = append(e.findings, sharedState(m)...)
	for _, finding := range own {
		e.findings = append(e.findings, withCommand(finding, flags))
	}
	return e, nil
}

func sharedState(m stateset.Member) (findings []Finding) {
	for _, other := range m.SharedWith {
		findings = append(findings, Finding{OtherState: other.Name(), Finding: doctor.Finding{
			Code: SharedState, Severity: doctor.Warning,
			Explanation: "Its state is also that of " + other.Name() + ", so an apply in either destroys what only the other has blocks for.",
			Cure:        "Give one of them a key or path of its own, and run `terraform init -reconfigure` there.",
		}})
	}
	return findings
}

func summarise(sess *session.Session, m stateset.Member, state *statefile.State, flags []string) *summary {
	s := &summary{
		Member: m, flags: flags, serial: state.Serial(),
		lineage: strings.Clone(state.Lineage()), // It must not hold on to the state's text.
		objects: identity.FingerprintsOf(state), providers: agesOf(sess, m, state),
	}
	for _, o := range state.Objects() {
		if o.Addr().Mode == statefile.Managed {
			s.managed++
		}
	}
	return s
}
