package cures

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// repair takes the next step. The digest and unfinished transactions go first, since no other write can start before them.
func (s *screen) repair() {
	for _, code := range []doctor.Code{crosscheck.StaleDigest, crosscheck.Unfinished} {
		first := slices.DeleteFunc(slices.Clone(s.listed), func(f doctor.Finding) bool { return f.Code != code })
		switch {
		case len(first) == 0:
			continue
		case slices.ContainsFunc(first, func(f doctor.Finding) bool { return !s.picks.taken(f) }):
			s.host.Refuse("Nothing else can be cured before " + string(code) + ".")
		case code == crosscheck.StaleDigest:
			s.cureDigest(first[0])
		default:
			s.settle()
		}
		return
	}
	if !slices.ContainsFunc(s.listed, s.picks.taken) {
		s.host.Refuse("No cure is ticked or chosen.")
		return
	}
	r := &request{stored: s.examined.Stored, declined: s.picks.declined(), answers: maps.Clone(s.picks.answers)}
	// Cures that were picked for one state are not tried on the next: the screen examines that anew.
	review.Open(s.host, review.Request{Title: "Repair", Command: "repair", Propose: r.propose, Changed: func() {}})
}

// request is the repair under review.
type request struct {
	stored   []byte
	declined func(doctor.Finding) bool

	mu      sync.Mutex // a cancelled try may still be running
	answers map[subject]string
}

func (r *request) propose(ctx context.Context, job *ui.Job, s *stage.Stage, w *pipeline.Write) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !bytes.Equal(w.Sides[0].Stored, r.stored) {
		return backend.ErrChanged
	}
	_, statErr := os.Stat(s.Target.Store.Location())
	cures, err := repair.FindCures(ctx, w, repair.Options{
		Decide:   func(f doctor.Finding) (string, error) { return r.decide(ctx, job, f) },
		Declined: r.declined, FileExists: statErr == nil,
	})
	if err != nil {
		return err
	}
	cures.Print(w.Screen(), w.Style, repair.OptionName)
	return repair.ProposeCures(ctx, w, cures)
}

// decide asks about a choice that the screen did not show, and keeps the answer for the next try.
func (r *request) decide(ctx context.Context, job *ui.Job, f doctor.Finding) (string, error) {
	if option, shown := r.answers[subjectOf(f)]; shown {
		return option, nil
	}
	title, text, choices := question(f)
	i, err := job.Ask(ctx, title, text, choices)
	if i >= 0 {
		r.answers[subjectOf(f)] = answer(f, i)
	}
	return answer(f, i), err
}
