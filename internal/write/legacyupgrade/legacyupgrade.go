// Package legacyupgrade makes a write of an upgrade: where its result goes, which root module plans it, and what is said of it.
package legacyupgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/upgrade"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options are the user's choices.
type Options struct {
	// Sources has the registry source of each provider that is not hashicorp's.
	Sources  map[string]string
	KeepFlat bool
	// Out, unless it is "", is a file that takes the result. The state is then only read, without a lock.
	Out       string
	Overwrite bool
	Policy    verify.Policy
}

// Upgrade is ready to be proposed, in a write on Target.
type Upgrade struct {
	Target locate.Target

	opts Options
	// module is the root module that plans the result.
	module locate.Target
	// old and source are set if the result goes elsewhere.
	old    *statefile.State
	source string
}

// Report is the JSON of an upgrade.
type Report struct {
	VersionBefore int                     `json:"version_before"`
	Corrections   []statefile.UpgradeNote `json:"corrections"`
}

// Open finds the state to upgrade, and the place for its result.
func Open(ctx context.Context, sess *session.Session, opts Options) (*Upgrade, error) {
	source, err := sess.Target(ctx)
	if err != nil {
		return nil, err
	}
	return OpenAt(ctx, sess, source, opts)
}

// OpenAt is Open for a state that has been found.
func OpenAt(ctx context.Context, sess *session.Session, source locate.Target, opts Options) (*Upgrade, error) {
	u := &Upgrade{opts: opts}
	if opts.Out == "" {
		u.Target = u.withOwner(ctx, sess, source)
		u.module = u.Target
	} else if err := u.openOut(ctx, sess, source); err != nil {
		return nil, err
	}
	if u.plans() && opts.KeepFlat {
		err := errors.New("a planned upgrade chooses the form of each object, so it cannot keep them all flat")
		return nil, hint.With(err, "%s needs %s here.", hint.Flat, hint.Verify.To(string(verify.Off)))
	}
	return u, nil
}

func (u *Upgrade) openOut(ctx context.Context, sess *session.Session, source locate.Target) (err error) {
	u.source = source.Store.Location()
	u.old, err = sess.ReadState(ctx, source)
	if err != nil {
		return err
	}
	u.Target, err = sess.Locate(ctx, locate.Options{State: u.opts.Out, Create: true})
	switch {
	case err != nil:
		return err
	case u.Target.Workspaces != nil:
		return fmt.Errorf("the result needs the name of a file, and %s is a directory", u.opts.Out)
	case u.Target.Store.Location() == u.source:
		return hint.With(fmt.Errorf("%s is the state itself", u.opts.Out), "Leave out %s to upgrade in place.", hint.Out)
	}
	// The result is planned where it will live or, if no root module owns it, with the one that was named.
	u.module = u.withOwner(ctx, sess, u.Target)
	if u.module.RootDir == "" {
		u.module = source
	}
	return nil
}

// withOwner leaves a file alone when nothing is planned, so that a configuration for Terraform 0.11 beside it is not read.
func (u *Upgrade) withOwner(ctx context.Context, sess *session.Session, target locate.Target) locate.Target {
	if u.opts.Policy == verify.Off {
		return target
	}
	return sess.WithOwner(ctx, target)
}

func (u *Upgrade) plans() bool {
	return u.opts.Policy != verify.Off && (u.module.RootDir != "" || u.opts.Policy != "")
}

// Propose converts the state, and proposes the result.
func (u *Upgrade) Propose(ctx context.Context, w *pipeline.Write) (*Report, error) {
	side := w.Sides[0]
	old, err := u.oldState(w)
	if err != nil {
		return nil, err
	}
	opts := upgrade.Options{Sources: u.opts.Sources, KeepFlat: u.opts.KeepFlat, RootDir: u.module.ModuleDir()}
	if u.plans() {
		opts.Runner = w.Session.Runner(u.module)
		opts.RootDir = cmp.Or(opts.RootDir, opts.Runner.Root().Dir)
	}
	result, err := upgrade.Run(ctx, old, opts)
	if err != nil {
		return nil, err
	}
	w.Condensed = true // Every object would appear in the difference, so the corrections take its place.
	report := &Report{VersionBefore: old.Version()}
	if result.State == old {
		w.Note("The state is up to date.")
		return report, nil
	}
	report.Corrections = result.Notes
	w.Notes = append(w.Notes, report.notes()...)

	side.Purpose.Upgrades = true
	if u.plans() {
		side.Module = &u.module
		w.Advise = func(verdict *verify.Verdict) string { return advice(w, verdict) }
	} else {
		w.Note("Plan before any apply: it may replace or destroy objects, since new defaults and count = 1 are not corrected without a plan.",
			"`tfsurgeon upgrade` in the root module, with verification on, corrects and checks that.")
	}
	proposal := txn.Proposal{Parsed: result.State}
	if u.old != nil {
		proposal.Exception = "upgraded from " + u.source
	}
	return report, side.Propose(proposal)
}

func (u *Upgrade) oldState(w *pipeline.Write) (*statefile.State, error) {
	side := w.Sides[0]
	exists := side.Stored != nil
	switch {
	case u.old == nil && !exists:
		return nil, session.NoStateAt(side.Target)
	case u.old == nil:
		return w.State(side)
	case exists && !u.opts.Overwrite:
		return nil, hint.With(fmt.Errorf("%s exists", u.opts.Out), "Choose another name, or add %s", hint.Overwrite)
	}
	return u.old, nil
}

func advice(w *pipeline.Write, verdict *verify.Verdict) string {
	var lines []string
	if verdict.Plan != nil {
		lines = upgrade.Advice(w.Sides[0].Candidate, verdict.Objections())
	}
	last := "Correct the configuration or the old state, and try again. " + w.Session.Hintf(
		"%s does not write the state that was planned: it leaves out the corrections that need a plan, so more may be replaced.", hint.Verify.To(string(verify.Off)))
	return strings.Join(append(lines, last), "\n")
}

// notes say each kind of correction once, with all that it was made to.
func (r *Report) notes() []string {
	var texts []string
	subjects := map[string][]string{}
	for _, note := range r.Corrections {
		if subjects[note.Text] == nil {
			texts = append(texts, note.Text)
		}
		subjects[note.Text] = append(subjects[note.Text], note.Subject)
	}
	for i, text := range texts {
		if list := slices.Compact(subjects[text]); list[0] != "" {
			texts[i] += ":\n  " + strings.Join(list, "\n  ")
		}
	}
	return texts
}
