package locate

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// StaleInitError refuses a write in a root module whose backend block is not known to be as init recorded it.
type StaleInitError struct {
	Dir, Problem string
	// Unit means that Dir is a Terragrunt unit.
	Unit bool
}

func (e *StaleInitError) Error() string {
	if e.Unit {
		return fmt.Sprintf("cannot tell which state belongs to %s: %s.\n"+
			"Put its remote_state back, or run `terragrunt init -reconfigure` to use the state that it names now", e.Dir, e.Problem)
	}
	return fmt.Sprintf("cannot tell which state belongs to %s: %s.\n"+
		"Put the backend block or its variables back, or run `init -reconfigure` to use the state that they name now", e.Dir, e.Problem)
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
