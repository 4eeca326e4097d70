package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// migrationReport tells one migration's story.
type migrationReport struct {
	f      *factory
	m      *statecopy.Migration
	warned int
}

func (r *migrationReport) place(target locate.Target) string {
	return termtext.Line(r.f.ShortPath(target.Store.Location()))
}

func (r *migrationReport) warn() {
	for _, warning := range r.m.Warnings[r.warned:] {
		r.f.Warnf("%s", r.f.Scrub(warning))
	}
	r.warned = len(r.m.Warnings)
}

// intent shows what the check found.
func (r *migrationReport) intent() {
	r.warn()
	out := r.f.screen()
	style := r.f.screenStyle()
	for _, step := range r.m.Steps {
		if step.Action == "" {
			continue
		}
		fmt.Fprintln(out, style.Bold(r.place(step.Source)+" -> "+r.place(step.Destination)))
		fmt.Fprintln(out, " ", termtext.Line(stepIntent(step)))
		if r.m.Retires(step) {
			fmt.Fprintln(out, "  Back up and RETIRE the source: Terraform and OpenTofu will refuse to load it.")
		}
		if step.Action != statecopy.NoState && step.Before != nil {
			fmt.Fprint(out, "  Before: ")
			_ = planreport.Verdict(out, style, step.Before) // f.out keeps the error
		}
	}
	r.protections(out)
	if r.m.Config != nil && r.m.Backend.None() {
		fmt.Fprintln(out, style.Bold(termtext.Line(r.f.ShortPath(r.m.Config.Path))+" loses its backend block."))
	} else if r.m.Config != nil {
		fmt.Fprintln(out, style.Bold(termtext.Line(r.f.ShortPath(r.m.Config.Path))+" gets this backend block, in place of any that it has:"))
		r.block(out)
	}
}

func (r *migrationReport) protections(out io.Writer) {
	if !slices.ContainsFunc(r.m.Steps, func(step *statecopy.Step) bool { return step.Action != "" && !step.CopiedEarlier() }) {
		return
	}
	if len(r.m.Carried) > 0 {
		fmt.Fprintf(out, "To be protected as the source is, the destination gets %s.\n", termtext.Line(strings.Join(r.m.Carried, ", ")))
	}
	if len(r.m.SwitchedOff) > 0 {
		fmt.Fprintln(out, r.f.screenStyle().Yellow("By its own settings, the destination does without the source's "+strings.Join(r.m.SwitchedOff, ", ")+"."))
	}
	var dropped []string
	for _, protection := range r.m.Dropped {
		dropped = append(dropped, protection.Name)
	}
	if len(dropped) > 0 {
		fmt.Fprintln(out, r.f.screenStyle().Yellow("The destination lacks the source's "+strings.Join(dropped, ", ")+"."))
	}
}

func stepIntent(step *statecopy.Step) string {
	switch step.Action {
	case statecopy.NoState:
		return "Skip: this workspace has no state."
	case statecopy.Present:
		return fmt.Sprintf("Already there: %s.", step.State)
	case statecopy.Ahead:
		return fmt.Sprintf("Copied earlier, and in use there: %s.", step.Occupant)
	case statecopy.Retired:
		return "Copied earlier, and the source is retired."
	case statecopy.Overwrite:
		return fmt.Sprintf("Copy %s, and back up and REPLACE %s.", step.State, step.Occupancy())
	case statecopy.Refuse:
		return fmt.Sprintf("Cannot copy %s: the destination is occupied.", step.State)
	}
	return fmt.Sprintf("Copy %s.", step.State)
}

func (r *migrationReport) block(out io.Writer) {
	fmt.Fprintln(out)
	for line := range strings.Lines(r.m.Backend.String()) {
		fmt.Fprintln(out, strings.TrimRight("  "+termtext.Line(strings.TrimSuffix(line, "\n")), " "))
	}
	fmt.Fprintln(out)
}

// outcome shows what a run wrote, however far it came.
func (r *migrationReport) outcome() {
	r.warn()
	out := r.f.screen()
	style := r.f.screenStyle()
	for _, step := range r.m.Steps {
		if step.Transaction == "" {
			continue
		}
		proof := "the same bytes were read back"
		if !step.Done {
			proof = "but it does not match the source now"
		} else if step.ByObjects() {
			proof = "the same objects and lineage were read back; the bytes are Terraform's own"
		}
		fmt.Fprintf(out, "%s %s: %s (transaction %s).\n", style.Green("Copied to"), r.place(step.Destination), proof, step.Transaction)
		if step.Backup != "" {
			fmt.Fprintln(out, "  What it held is kept in", termtext.Line(step.Backup))
		}
		if step.After != nil && step.After.Plan != nil {
			fmt.Fprint(out, "  After: ")
			_ = planreport.Verdict(out, style, step.After) // f.out keeps the error
		}
	}
	for _, step := range r.m.Steps {
		if step.Retirement != "" {
			fmt.Fprintf(out, "%s %s. To take that back: tfsurgeon undo %s\n", style.Green("Retired"), r.place(step.Source), step.Retirement)
		}
	}
}

// nextSteps ends a migration that is complete.
func (r *migrationReport) nextSteps(ctx context.Context) {
	out := r.f.screen()
	style := r.f.screenStyle()
	m := r.m
	if m.InPlace {
		fmt.Fprintln(out, "Nothing to do: the root module keeps its state at the destination already.")
		return
	}
	if !m.Changes() {
		fmt.Fprintln(out, "Nothing to do: the destination holds the source's state.")
	}
	if leavesSource(m) {
		fmt.Fprintln(out, style.Yellow("The source is still there, and must not be used any more: an apply to it would fork the state."))
		fmt.Fprintln(out, "To make Terraform refuse it on every machine, repeat this command with --retire-source: now, or after `init` with the new backend.")
	}
	if m.Successor != "" {
		fmt.Fprintln(out, r.f.successorNote(m))
	}
	if m.Backend == nil {
		return
	}
	if m.Objection != nil {
		fmt.Fprintln(out, style.Yellow("Do not switch the backend yet: "+r.f.objection(m)+" The steps below come after that."))
	}
	switch {
	case m.ConfigTransaction != "":
		fmt.Fprintf(out, "Wrote %s. To take that back: tfsurgeon undo %s\n", termtext.Line(r.f.ShortPath(m.Config.Path)), m.ConfigTransaction)
	case m.Backend.None():
		fmt.Fprintln(out, "The root module must have no backend block now (--write-config removes it).")
	case m.Origin != nil:
		fmt.Fprintln(out, r.f.placeInUnit(m))
		r.block(out)
	default:
		fmt.Fprintln(out, "The root module needs this backend block, in place of any that it has (--write-config writes it):")
		r.block(out)
	}
	if m.Backend.None() {
		fmt.Fprintln(out, forgetBackend(r.f.initCommand(ctx, m)))
		return
	}
	if len(m.Backend.Omitted) > 0 {
		fmt.Fprintf(out, "Credentials are left out of %s; supply them through the environment or -backend-config.\n", termtext.Line(strings.Join(m.Backend.Omitted, ", ")))
	}
	if stale := staleLocalStates(m); len(stale) > 0 {
		fmt.Fprintf(out, "Move %s out of the root module, or init will try to migrate from there itself.\n", strings.Join(stale, " and "))
	}
	fmt.Fprintf(out, "Then run %s (not -migrate-state) in every checkout.\n", r.f.initCommand(ctx, m))
}

// objection says in one line why the backend must not be switched yet, and what to do.
func (f *factory) objection(m *statecopy.Migration) string {
	text := m.Objection.Error() + ". " + hint.Text(f, m.Objection)
	return termtext.Line(f.Scrub(strings.TrimSpace(text)))
}

// leavesSource reports a state that a plain apply could still fork.
func leavesSource(m *statecopy.Migration) bool {
	return slices.ContainsFunc(m.Steps, func(step *statecopy.Step) bool {
		return step.Action != statecopy.NoState && step.Action != statecopy.Retired && !m.Retires(step)
	})
}

// placeInUnit introduces a Terragrunt unit's new block. That names one state, so it must reach no other unit.
func (f *factory) placeInUnit(m *statecopy.Migration) string {
	origin := m.Origin
	var text string
	switch {
	case origin.Own == "":
		text = fmt.Sprintf("The unit needs the settings below. A stack generates it from %s.\n"+
			"Other units may come from there too, and each needs a state of its own, so pass what differs through the unit's values. "+
			"Then run `terragrunt stack generate`.", terragrunt.TemplateOf(m.RootDir()))
	case origin.Shared:
		text = f.placeBesideShared(m)
	default:
		text = fmt.Sprintf("The unit needs the block below, in place of %s in %s.", replacedBlock(m), f.ShortPath(origin.Own))
	}
	if origin.Arguments {
		text += "\nAlso drop each -backend-config of its extra_arguments that names the old backend."
	}
	return termtext.Text(text)
}

func replacedBlock(m *statecopy.Migration) string {
	switch {
	case m.Backend.IsRemoteState():
		return "the present one"
	case m.Origin.Block == statecopy.RemoteState:
		return "remote_state, as the contents of a generate block,"
	case m.Origin.Block != "":
		return "the backend block in the contents of " + m.Origin.Block
	}
	return "its backend block"
}

// placeBesideShared is for a unit whose present block is in a file that others may read.
func (f *factory) placeBesideShared(m *statecopy.Migration) string {
	origin := m.Origin
	own := f.ShortPath(origin.Own)
	text := fmt.Sprintf("Add the block below to %s, where it takes precedence.", own)
	switch {
	case origin.Block == statecopy.RemoteState && !m.Backend.IsRemoteState():
		text = fmt.Sprintf("Add the block below to %s, as the contents of a generate block, and stop including remote_state there.", own)
	case origin.Block != statecopy.RemoteState && origin.Block != "":
		text = fmt.Sprintf("Copy %s to %s, where it takes precedence, and put the block below in place of the backend block in its contents.", origin.Block, own)
	}
	shared := "the unit's source"
	if origin.File != "" {
		shared = f.ShortPath(origin.File)
	}
	return fmt.Sprintf("%s\nDo not put it in %s: other units may read that, and would all use this unit's state.", text, shared)
}

// successorNote is for a destination that needs no new block.
func (f *factory) successorNote(m *statecopy.Migration) string {
	return termtext.Line(fmt.Sprintf("%s leads to the copy already, so nothing needs editing. Work there from now on, and no longer in %s.",
		f.ShortPath(m.Successor), f.ShortPath(m.RootDir())))
}

// initCommand is in the words of the tool that the source's root module is planned with.
func (f *factory) initCommand(ctx context.Context, m *statecopy.Migration) string {
	if m.Origin != nil {
		return "`terragrunt init -reconfigure`"
	}
	binary, err := f.Runner(locate.Target{RootDir: m.RootDir()}).Binary(ctx)
	if binary.OpenTofu || (err != nil && tfrun.BelongsToOpenTofu(m.RootDir())) {
		return "`tofu init -reconfigure`"
	}
	return "`terraform init -reconfigure`"
}

// forgetBackend is for a module with no block left, where even init -reconfigure keeps its record of the old one.
func forgetBackend(initCommand string) string {
	return "Then delete .terraform/terraform.tfstate, which is init's record of the old backend, and run " + initCommand + "."
}

// staleLocalStates names the sources that lie where init looks for a state to migrate.
func staleLocalStates(m *statecopy.Migration) (names []string) {
	for _, name := range []string{"terraform.tfstate", "terraform.tfstate.d"} {
		path, err := filepath.EvalSymlinks(filepath.Join(m.RootDir(), name))
		if err == nil && slices.ContainsFunc(m.Steps, func(step *statecopy.Step) bool {
			location := step.Source.Store.Location()
			return location == path || strings.HasPrefix(location, path+string(os.PathSeparator))
		}) {
			names = append(names, name)
		}
	}
	return names
}
