package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Source is the file that the user has named for a restore.
type Source struct {
	salvage.Backup
	// Path is where the file lies, or "" for standard input.
	Path string
	// Backend is that of a saved plan, and otherwise zero.
	Backend tfrun.SavedBackend
	// Shown means the output of `show -json`, which has no lineage and no serial of its own.
	Shown bool
	// Others are the states of the root module's other workspaces, and of the repository's other root modules and units.
	Others []salvage.Backup
	// AllowOtherState is the user's word that it belongs here, whatever speaks against that.
	AllowOtherState bool
}

// ConsentToRestore asks, all at once, about what no plan shows: that the source is of another state, and what
// a newer copy holds that the cured state lacks. Unchosen are the losses of the damaged file itself.
func ConsentToRestore(ctx context.Context, w *pipeline.Write, r *Result, source Source, unchosen []loss.Loss, discards loss.Discards) error {
	target := w.Sides[0].Target
	copies := history.Backups(ctx, w.Session, target)
	action := "This repair"
	reverted := source.revertedInDamaged(w, r)
	losses := discards.Unnamed(loss.InOrder(slices.Concat(unchosen, reverted)))
	if newer := source.newerCopy(copies); newer != nil {
		w.Session.Protect(target, newer.State)
		policy := w.Session.Secrets(target)
		missed := slices.Concat(loss.Between(newer.State, r.cured, policy), loss.OtherIDs(newer.State, r.cured, policy))
		missed = discards.Unnamed(missed)
		age := source.describeAge(newer)
		w.Notes = append(w.Notes, age)
		if len(missed) > 0 {
			action = age + "\n" + action
			losses = loss.InOrder(slices.Concat(losses, missed))
		}
	}
	if source.AllowOtherState {
		return w.ConsentToLose(ctx, action, losses)
	}
	signs := source.signsOfAnotherState(ctx, w, copies)
	if len(signs) == 0 {
		return w.ConsentToLose(ctx, action, losses)
	}
	choice := consent.Choice{
		Stake: source.Name + " seems to be of another state, whose objects an apply here could then change or destroy:\n  " +
			strings.Join(signs, "\n  "),
		Question: "Restore it here all the same?",
		Answers:  []hint.Choice{hint.AllowOtherState.On()},
	}
	if len(losses) > 0 {
		choice.Stake += "\n" + loss.Choice(action, losses).Stake
		choice.Answers = append(choice.Answers, loss.Answers(losses)...)
	}
	return w.Ask.Get(ctx, choice)
}

// revertedInDamaged lists the objects to which the cured state gives another ID than what is left of a later version does.
func (s Source) revertedInDamaged(w *pipeline.Write, r *Result) (losses []loss.Loss) {
	side := w.Sides[0]
	reading, err := salvage.Read(side.Stored)
	if err != nil {
		return nil
	}
	for _, legible := range loss.Legible(reading) {
		if s.mayBeOlderThan(legible) {
			losses = append(losses, loss.OtherIDs(legible, r.cured, w.Session.Secrets(side.Target))...)
		}
	}
	return losses
}

// mayBeOlderThan is always true of what `show -json` printed, which has no serial.
func (s Source) mayBeOlderThan(state *statefile.State) bool {
	return s.Shown || state.Serial() > s.State.Serial()
}

// newerCopy returns a later copy of the source's state, or nil.
func (s Source) newerCopy(copies []salvage.Backup) *salvage.Backup {
	own := s.ownCopy(copies)
	if own == nil {
		return nil
	}
	if s.mayBeOlderThan(own.State) {
		return own
	}
	return nil
}

// ownCopy returns the latest copy that has the source's lineage, or nil.
func (s Source) ownCopy(copies []salvage.Backup) *salvage.Backup {
	var latest *salvage.Backup
	for i, c := range copies {
		isLater := latest == nil || c.State.Serial() > latest.State.Serial()
		if isLater && s.sharesLineage(c.State) {
			latest = &copies[i]
		}
	}
	return latest
}

func (s Source) sharesLineage(state *statefile.State) bool {
	return state.Lineage() != "" && state.Lineage() == s.State.Lineage()
}

func (s Source) describeAge(newer *salvage.Backup) string {
	if s.Shown {
		return fmt.Sprintf("%s (serial %d) is a copy of this state, and may be newer than %s, which has no serial.", newer.Name, newer.State.Serial(), s.Name)
	}
	return fmt.Sprintf("%s (serial %d) is a newer copy of this state than %s (serial %d).", newer.Name, newer.State.Serial(), s.Name, s.State.Serial())
}
