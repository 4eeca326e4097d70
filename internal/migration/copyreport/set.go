package copyreport

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/write/setwrite"
)

// InSet words one migration of a set so that alike ones read the same.
func InSet(ctx context.Context, sess *session.Session, m *statecopy.Migration, change *setwrite.Change) {
	var text strings.Builder
	r := New(sess, m, func() io.Writer { return &text }, termtext.Style{})
	r.warned = len(m.Warnings) // They are among the notes.
	r.Intent()
	change.Detail = text.String()

	text.Reset()
	r.protections(&text)
	change.Notes = strings.Split(text.String(), "\n")
	for _, warning := range m.Warnings {
		change.Notes = append(change.Notes, "Warning: "+sess.Scrub(warning))
	}
	if len(change.Transactions) > 0 {
		change.Next = r.nextStepsInSet(ctx)
	}
}

func (r *Report) nextStepsInSet(ctx context.Context) (steps []string) {
	m := r.m
	if LeavesSource(m) {
		steps = append(steps, "The source is still there, and must not be used any more. --retire-source makes Terraform refuse it.")
	}
	switch {
	case m.Backend == nil:
		return steps
	case m.Objection != nil:
		return append(steps, "Do not switch the backend yet: "+r.Objection())
	case m.ConfigTransaction == "" && m.Origin != nil:
		steps = append(steps, "The unit needs new backend settings, which --json prints. In a file that units share, keep each one's own key.")
	case m.ConfigTransaction == "":
		steps = append(steps, "The root module needs a new backend block: --write-config writes it, and --json prints it.")
	}
	if advice := r.Deselect(); advice != "" {
		steps = append(steps, advice)
	}
	if m.Backend.None() {
		return append(steps, ForgetBackend(r.InitCommand(ctx)))
	}
	if stale := staleLocalStates(m); len(stale) > 0 {
		steps = append(steps, moveOut(stale))
	}
	return append(steps, r.thenInit(ctx))
}

func moveOut(stale []string) string {
	return fmt.Sprintf("Move %s out of the root module, or init will try to migrate from there itself.", strings.Join(stale, " and "))
}

func (r *Report) thenInit(ctx context.Context) string {
	if r.m.Backend.IsCloud() {
		return ForgetBackend(r.InitCommand(ctx))
	}
	return fmt.Sprintf("Then run %s (not -migrate-state) in every checkout.", r.InitCommand(ctx))
}
