package locate

import (
	"cmp"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// StaleInitError refuses a write in a root module that is not set up as its files say now.
type StaleInitError struct {
	Dir, Problem string
	// Cure is what to do about a Terragrunt unit. It is "" for another root module.
	Cure string
	// Unready means that the backend is not known to have changed, but that Terragrunt has yet to make some of the unit's files.
	Unready bool
}

func (e *StaleInitError) Error() string {
	cure := cmp.Or(e.Cure, "Put the backend block or its variables back, or run `init -reconfigure` to use the state that they name now")
	return fmt.Sprintf("cannot tell which state belongs to %s: %s.\n%s", e.Dir, e.Problem, cure)
}

// Hint implements hint.Hinter.
func (e *StaleInitError) Hint(frontend hint.Frontend) string { return hint.NameTheState(frontend) }

// noteDoubts gives a root module's target what is doubtful about the choice of its backend.
func (t *Target) noteDoubts(dir string, chosen choice, rec *record, opts Options) {
	t.Warnings = append(chosen.warnings, t.Warnings...)
	// A recorded place is found by its location, and a stand-in has only just been initialised.
	if opts.asInitialised || opts.StandIns[dir] != nil {
		return
	}
	problem := chosen.stale
	if chosen.computedIn != "" {
		problem = computedProblem(dir, chosen.computedIn, t.Workspace, rec, opts)
	}
	if problem == "" {
		return
	}
	t.Stale = &StaleInitError{Dir: dir, Problem: problem}
	if chosen.computedIn != "" {
		t.Warnings = append(t.Warnings, readingOnly(problem))
	}
}

func readingOnly(problem string) string {
	return problem + "; reading the state that init set up"
}

// computedProblem leaves variables, locals and functions to OpenTofu, which alone allows them in a backend block.
func computedProblem(dir, file, workspace string, rec *record, opts Options) string {
	root := opts.root(dir).PreferOpenTofu()
	root.Workspace = workspace
	same, err := tfrun.BackendIsAsInitialised(opts.context(), root, rec.Hash.String())
	switch {
	case err != nil:
		return fmt.Sprintf("the backend block in %s cannot be evaluated (%v)", file, err)
	case !same:
		return fmt.Sprintf("with the present variables, the backend block in %s differs from the last init", file)
	}
	return ""
}
