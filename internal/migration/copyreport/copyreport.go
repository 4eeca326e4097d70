// Package copyreport tells the story of a migration between backends: what it will do, what it did, and what is left to do.
package copyreport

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
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Report is the story of one migration.
type Report struct {
	sess   *session.Session
	m      *statecopy.Migration
	screen func() io.Writer
	style  termtext.Style
	warned int
}

// New returns a Report that prints to what screen returns, and warns through sess.
func New(sess *session.Session, m *statecopy.Migration, screen func() io.Writer, style termtext.Style) *Report {
	return &Report{sess: sess, m: m, screen: screen, style: style}
}

func (r *Report) place(target locate.Target) string {
	return termtext.Line(r.sess.ShortPath(target.Store.Location()))
}

// Warn gives the migration's warnings that have not been given yet.
func (r *Report) Warn() {
	for _, warning := range r.m.Warnings[r.warned:] {
		r.sess.Warnf("%s", r.sess.Scrub(warning))
	}
	r.warned = len(r.m.Warnings)
}

// Intent shows what the check found.
func (r *Report) Intent() {
	r.Warn()
	out := r.screen()
	style := r.style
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
			_ = planreport.Verdict(out, style, step.Before) // the screen keeps the error
		}
	}
	r.protections(out)
	if r.m.Config != nil && r.m.Backend.None() {
		fmt.Fprintln(out, style.Bold(termtext.Line(r.sess.ShortPath(r.m.Config.Path))+" loses its backend block."))
	} else if r.m.Config != nil {
		fmt.Fprintln(out, style.Bold(termtext.Line(r.sess.ShortPath(r.m.Config.Path))+" gets this backend block, in place of any that it has:"))
		r.Block(out)
	}
}

func (r *Report) protections(out io.Writer) {
	if !slices.ContainsFunc(r.m.Steps, func(step *statecopy.Step) bool { return step.Action != "" && !step.CopiedEarlier() }) {
		return
	}
	if len(r.m.Carried) > 0 {
		fmt.Fprintf(out, "To be protected as the source is, the destination gets %s.\n", termtext.Line(strings.Join(r.m.Carried, ", ")))
	}
	if len(r.m.SwitchedOff) > 0 {
		fmt.Fprintln(out, r.style.Yellow("By its own settings, the destination does without the source's "+strings.Join(r.m.SwitchedOff, ", ")+"."))
	}
	var dropped []string
	for _, protection := range r.m.Dropped {
		dropped = append(dropped, protection.Name)
	}
	if len(dropped) > 0 {
		fmt.Fprintln(out, r.style.Yellow("The destination lacks the source's "+strings.Join(dropped, ", ")+"."))
	}
}

func stepIntent(step *statecopy.Step) string {
	switch step.Action {
	case statecopy.NoState:
		return "Skip: this workspace has no state."
	case statecopy.Present:
		return fmt.Sprintf("Already there: %s.", step.State)
	case statecopy.Ahead:
		if step.Occupant.IsEmpty() {
			return "Copied earlier, and both sides are empty."
		}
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

// Block prints the new backend block.
func (r *Report) Block(out io.Writer) {
	fmt.Fprintln(out)
	for line := range strings.Lines(r.m.Backend.String()) {
		fmt.Fprintln(out, strings.TrimRight("  "+termtext.Line(strings.TrimSuffix(line, "\n")), " "))
	}
	fmt.Fprintln(out)
}

// Outcome shows what a run wrote, however far it came.
func (r *Report) Outcome() {
	r.Warn()
	out := r.screen()
	style := r.style
	for _, step := range r.m.Steps {
		if step.Transaction == "" {
			continue
		}
		proof := "the same bytes were read back"
		if !step.Done {
			proof = "but it does not match the source now"
		} else if !step.SameBytes() {
			proof = "the same objects and lineage were read back; the bytes are Terraform's own"
		}
		fmt.Fprintf(out, "%s %s: %s (transaction %s).\n", style.Green("Copied to"), r.place(step.Destination), proof, step.Transaction)
		if step.Backup != "" {
			fmt.Fprintln(out, "  What it held is kept in", termtext.Line(step.Backup))
		}
		if step.After != nil && step.After.Plan != nil {
			fmt.Fprint(out, "  After: ")
			_ = planreport.Verdict(out, style, step.After) // the screen keeps the error
		}
	}
	for _, step := range r.m.Steps {
		if step.Retirement != "" {
			fmt.Fprintf(out, "%s %s. To take that back: tfsurgeon undo %s\n", style.Green("Retired"), r.place(step.Source), step.Retirement)
		}
	}
}

// NextSteps ends a migration that is complete.
func (r *Report) NextSteps(ctx context.Context) {
	out := r.screen()
	style := r.style
	m := r.m
	if m.InPlace {
		fmt.Fprintln(out, "Nothing to do: the root module keeps its state at the destination already.")
		return
	}
	if !m.Changes() {
		fmt.Fprintln(out, "Nothing to do: the destination holds the source's state.")
	}
	if LeavesSource(m) {
		fmt.Fprintln(out, style.Yellow("The source is still there, and must not be used any more: an apply to it would fork the state."))
		fmt.Fprintln(out, "To make Terraform refuse it on every machine, repeat this command with --retire-source: now, or after `init` with the new backend.")
	}
	if m.Successor != "" {
		fmt.Fprintln(out, r.SuccessorNote())
	}
	if m.Backend == nil {
		return
	}
	if m.Objection != nil {
		fmt.Fprintln(out, style.Yellow("Do not switch the backend yet: "+r.Objection()+" The steps below come after that."))
	}
	switch {
	case m.ConfigTransaction != "":
		fmt.Fprintf(out, "Wrote %s. To take that back: tfsurgeon undo %s\n", termtext.Line(r.sess.ShortPath(m.Config.Path)), m.ConfigTransaction)
	case m.Backend.None():
		fmt.Fprintln(out, "The root module must have no backend block now (--write-config removes it).")
	case m.Origin != nil:
		fmt.Fprintln(out, r.PlaceInUnit())
		r.Block(out)
	default:
		fmt.Fprintln(out, "The root module needs this backend block, in place of any that it has (--write-config writes it):")
		r.Block(out)
	}
	if advice := r.Deselect(); advice != "" {
		fmt.Fprintln(out, advice)
	}
	if m.Backend.None() {
		fmt.Fprintln(out, ForgetBackend(r.InitCommand(ctx)))
		return
	}
	if len(m.Backend.Omitted) > 0 {
		fmt.Fprintf(out, "Credentials are left out of %s; supply them through the environment or -backend-config.\n", termtext.Line(strings.Join(m.Backend.Omitted, ", ")))
	}
	if stale := staleLocalStates(m); len(stale) > 0 {
		fmt.Fprintln(out, moveOut(stale))
	}
	fmt.Fprintln(out, r.thenInit(ctx))
}

// Objection says in one line why the backend must not be switched yet, and what to do.
func (r *Report) Objection() string {
	m := r.m
	text := m.Objection.Error() + ". " + hint.Text(r.sess.Frontend, m.Objection)
	return termtext.Line(r.sess.Scrub(strings.TrimSpace(text)))
}

// LeavesSource reports a state that a plain apply could still fork.
func LeavesSource(m *statecopy.Migration) bool {
	return slices.ContainsFunc(m.Steps, func(step *statecopy.Step) bool {
		return step.Action != statecopy.NoState && step.Action != statecopy.Retired && !m.Retires(step)
	})
}

// PlaceInUnit introduces a Terragrunt unit's new block. That names one state, so it must reach no other unit.
func (r *Report) PlaceInUnit() string {
	m := r.m
	origin := m.Origin
	var text string
	switch {
	case origin.Own == "":
		text = fmt.Sprintf("The unit needs the settings below. A stack generates it from %s.\n"+
			"Other units may come from there too, and each needs a state of its own, so pass what differs through the unit's values. "+
			"Then run `terragrunt stack generate`.", terragrunt.TemplateOf(m.RootDir()))
	case origin.Shared:
		text = r.placeBesideShared()
	default:
		text = fmt.Sprintf("The unit needs the block below, in place of %s in %s.", replacedBlock(m), r.sess.ShortPath(origin.Own))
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
func (r *Report) placeBesideShared() string {
	m := r.m
	origin := m.Origin
	own := r.sess.ShortPath(origin.Own)
	text := fmt.Sprintf("Add the block below to %s, where it takes precedence.", own)
	switch {
	case origin.Block == statecopy.RemoteState && !m.Backend.IsRemoteState():
		text = fmt.Sprintf("Add the block below to %s, as the contents of a generate block, and stop including remote_state there.", own)
	case origin.Block != statecopy.RemoteState && origin.Block != "":
		text = fmt.Sprintf("Copy %s to %s, where it takes precedence, and put the block below in place of the backend block in its contents.", origin.Block, own)
	}
	shared := "the unit's source"
	if origin.File != "" {
		shared = r.sess.ShortPath(origin.File)
	}
	return fmt.Sprintf("%s\nDo not put it in %s: other units may read that, and would all use this unit's state.", text, shared)
}

// SuccessorNote is for a destination that needs no new block.
func (r *Report) SuccessorNote() string {
	m := r.m
	return termtext.Line(fmt.Sprintf("%s leads to the copy already, so nothing needs editing. Work there from now on, and no longer in %s.",
		r.sess.ShortPath(m.Successor), r.sess.ShortPath(m.RootDir())))
}

// InitCommand is in the words of the tool that the source's root module is planned with.
func (r *Report) InitCommand(ctx context.Context) string {
	m := r.m
	command := "init -reconfigure"
	if m.Backend != nil && m.Backend.IsCloud() { // init refuses that option for a cloud block.
		command = "init"
	}
	if m.Origin != nil {
		return "`terragrunt " + command + "`"
	}
	binary, err := r.sess.Runner(locate.Target{RootDir: m.RootDir()}).Binary(ctx)
	if binary.OpenTofu || (err != nil && tfrun.BelongsToOpenTofu(m.RootDir())) {
		return "`tofu " + command + "`"
	}
	return "`terraform " + command + "`"
}

// Deselect is for checkouts that still select the old block's workspace. It is "" if they need not.
func (r *Report) Deselect() string {
	if r.m.StaleSelection() == "" {
		return ""
	}
	return "In every checkout, delete .terraform/environment and unset TF_WORKSPACE: they may still select the old workspace."
}

// ForgetBackend is for a module with no block left or with a cloud block, where init -reconfigure does not drop its record of the old one.
func ForgetBackend(initCommand string) string {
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
