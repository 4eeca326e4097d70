package explain

import (
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// standing gives the causes that concern an object as a whole.
func (e *engine) standing(s *subject, f findings) (reasons []Reason) {
	stored := s.storedAt.Addr.String()
	if s.storedAt != s.ref {
		moved := reason(Moved, "The configuration moves it from "+stored+". The move itself changes only the state.", e.apply("To record the move"))
		if s.Kind != tfplan.KindMove { // an apply would do more, and may destroy it
			moved.Cures = []Cure{e.surgeon("To record only the move", "mv", stored, s.ref.Addr.String())}
		}
		if s.Kind == tfplan.KindDestroy || s.Kind == tfplan.KindForget { // nothing is at the new address
			moved.Cures = nil
		}
		moved.Related = []string{stored}
		reasons = append(reasons, moved)
	}
	if s.Importing {
		reasons = append(reasons, e.imported(s))
	}
	switch why := tfjson.ActionReason(s.Reason); {
	case s.skipped:
		return append(reasons, reason(Skipped, "The state has it, and the plan never mentions it: Terraform cannot read its provider, or did not find the object. Its next write drops the record.",
			e.surgeon("To look for damage first", "doctor")))
	case s.ref.Deposed != "" && s.planned:
		return append(reasons, e.deposed(s))
	case s.gone():
		return append(reasons, e.deleted(s))
	case s.blocked != nil:
		return append(reasons, e.blockedReason(s.blocked))
	case s.renamed != nil:
		from := s.renamed.From
		to := s.renamed.To
		renamed := reason(Renamed, fmt.Sprintf("This looks like a rename: the plan destroys %s and creates %s with the same known values.", from, to),
			e.surgeon("To keep the object", "mv", e.at(from).storedAt.Addr.String(), to))
		renamed.Related = slices.DeleteFunc([]string{from, to}, func(address string) bool { return address == s.ref.Addr.String() })
		return append(reasons, renamed)
	case s.Kind == tfplan.KindCreate:
		return append(reasons, e.orRenamed(s, "destroys", reason(New, "The configuration has this instance and the state does not. Terraform does not look for an existing object.",
			e.apply("To create it"), e.surgeon("If it exists already, fill in its ID", "adopt", stored, "ID"))))
	case s.Kind == tfplan.KindDestroy:
		return append(reasons, e.destroyed(s))
	case s.Kind == tfplan.KindForget:
		return append(reasons, reason(Forgotten, "The configuration drops it from the state, and leaves the real object alone.", e.apply("To forget it")))
	case s.Kind == tfplan.KindRead:
		return append(reasons, reason(Read, "This data source is read during the apply, because it depends on something that has yet to change, or belongs to a check.", e.apply("To read it")))
	case s.Kind == tfplan.KindSensitivityOnly:
		return append(reasons, reason(Sensitivity, "Only the sensitivity mark changes, on "+some(s.Paths)+". The values stay, and the real object is not touched.", e.apply("To record the mark")))
	case s.Kind != tfplan.KindReplace:
	case why == tfjson.ActionReasonReplaceBecauseTainted || (s.prior != nil && s.prior.Tainted):
		return append(reasons, e.tainted(s, f))
	case why == tfjson.ActionReasonReplaceByRequest:
		return append(reasons, reason(Requested, "The plan was made with -replace for this address.", e.terraform("To keep it, plan without that", "plan")))
	case why == tfjson.ActionReasonReplaceByTriggers:
		return append(reasons, e.triggered(s))
	}
	return reasons
}

func (e *engine) imported(s *subject) Reason {
	const text = "An import block binds an existing object to this address."
	switch s.Kind {
	case tfplan.KindReplace:
		return reason(Imported, text+" The same apply would then destroy that object, and create another.")
	case tfplan.KindUpdate:
		return reason(Imported, text+" The same apply would then change that object.", e.apply("To import it and change it"))
	default:
		return reason(Imported, text, e.apply("To import it"))
	}
}

func (e *engine) deposed(s *subject) Reason {
	stored := s.storedAt.Addr.String()
	r := reason(Deposed, "A create_before_destroy replacement set this old object aside, and did not get to destroy it.")
	current := e.byRef[statefile.Ref{Addr: s.ref.Addr}]
	if current != nil && !s.gone() && (current.Kind == tfplan.KindCreate || (current.Kind == tfplan.KindReplace && current.prior != nil && current.prior.Tainted)) {
		r.Text += " Its successor is tainted or missing, so this may be the only one that works."
		r.Cures = []Cure{e.surgeon("To go back to it", "promote", stored, "--deposed", s.ref.Deposed)}
	}
	r.Cures = append(r.Cures, e.apply("To finish the replacement"), e.surgeon("To forget it and leave the real object alone", "rm", stored, "--deposed", s.ref.Deposed))
	return r
}

func (e *engine) tainted(s *subject, f findings) Reason {
	text := "It is marked tainted, by a create that failed midway or by hand, so Terraform replaces it."
	if len(f.configured)+len(f.following)+len(f.reverted) > 0 {
		text += " Its values change too, and the plan does not say whether that would replace it even without the mark."
	}
	return reason(Tainted, text, e.surgeon("If the object is sound", "untaint", s.storedAt.Addr.String()), e.apply("To replace it"))
}

// triggered picks among the object's dependencies, because a plan omits lifecycle blocks.
func (e *engine) triggered(s *subject) Reason {
	r := reason(Triggered, "Something in its replace_triggered_by changes.", e.apply("To replace it"))
	for _, addr := range s.dependencies() {
		for _, source := range e.byBlock[addr.Config()] {
			if source.Kind == tfplan.KindCreate || source.Kind == tfplan.KindUpdate || source.Kind == tfplan.KindReplace {
				r.Related = append(r.Related, source.ref.Addr.String())
			}
		}
	}
	if len(r.Related) > 0 {
		r.Text += " It is probably among the dependencies that change: " + some(r.Related) + "."
		r.Cures = append(r.Cures, e.surgeon("To see that cause", "explain", r.Related[0]))
	}
	return r
}

func (e *engine) deleted(s *subject) Reason {
	r := reason(Deleted, "The state has it, but the provider no longer finds it: it was deleted outside Terraform, or the provider looks in another account or region.")
	if s.Kind != tfplan.KindCreate {
		r.Cures = []Cure{e.record("To drop it from the state")}
		return r
	}
	r.Cures = append([]Cure{e.apply("To create it again")}, e.forget("If it should stay gone, remove it from the configuration, then", s)...)
	return r
}

func (e *engine) destroyed(s *subject) Reason {
	text := "Its block is no longer in the configuration."
	switch tfjson.ActionReason(s.Reason) {
	case tfjson.ActionReasonDeleteBecauseCountIndex:
		text = "Its index is beyond the block's count."
	case tfjson.ActionReasonDeleteBecauseEachKey:
		text = "Its key is no longer in the block's for_each."
	case tfjson.ActionReasonDeleteBecauseWrongRepetition:
		text = "Its block has gained or lost count or for_each, so its key no longer fits."
	case tfjson.ActionReasonDeleteBecauseNoModule:
		text = "Its module instance is no longer in the configuration."
	case tfjson.ActionReasonDeleteBecauseNoMoveTarget:
		text = "A moved block sends it to an address that the configuration does not have."
	case tfjson.ActionReasonNone:
		if e.Plan.Block(s.ref.Addr) != nil {
			return reason(Requested, "Its block is still there, and the plan gives no reason, as when it is made with -destroy.", e.terraform("To compare with an ordinary plan", "plan"))
		}
	}
	cures := append([]Cure{e.apply("To destroy it")}, e.forget("To keep the real object, unmanaged", s)...)
	return e.orRenamed(s, "creates", reason(Removed, text, cures...))
}

func (e *engine) orRenamed(s *subject, verb string, r Reason) Reason {
	if len(s.lookalikes) > 0 {
		r.Text += fmt.Sprintf(" The plan also %s %s, of the same type, but the values do not show a rename.", verb, some(s.lookalikes))
		r.Cures = append(r.Cures, e.surgeon("If it was renamed, see why it was not paired", "mv", "--infer", "--dry-run"))
	}
	return r
}
