package explain

import (
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const builtIn = "terraform.io/builtin/terraform"

func (e *engine) explain(s *subject) Explanation {
	shown := e.masked(s)
	x := Explanation{Address: s.ref.Addr.String(), Deposed: s.ref.Deposed, Action: s.Kind}
	if s.Kind == "" {
		x.Action = NoAction
	}
	for _, side := range []int{actual, recorded} {
		if id, ok := e.scrubbed(child(shown[side], statefile.StringKey("id"))).(string); ok {
			x.ID = id
		}
	}
	f := e.compare(s, shown)
	for _, r := range f.shown {
		x.Attributes = append(x.Attributes, e.attribute(s, r))
	}
	x.Noise, x.Reasons = f.noise, slices.Concat(e.standing(s), e.differences(s, f))
	if len(x.Reasons) == 0 {
		x.Reasons = []Reason{e.remainder(s, x.ID)}
	}
	if f.keepable && s.Kind == tfrun.KindUpdate && s.provider != builtIn {
		x.Notes = append(x.Notes, "Where an update leaves such values as they are, the provider could keep them in the plan with the UseStateForUnknown plan modifier.")
	}
	if s.ScratchPath {
		x.Notes = append(x.Notes, "A planned value holds the scratch copy's path, through abspath or path.cwd, so your own plan may not have this change.")
	}
	return x
}

func (e *engine) terraform(when string, words ...string) Cure {
	start := e.Terraform
	if len(start) == 0 {
		start = []string{"terraform"}
	}
	return Cure{when, render.Command(slices.Concat(start, words)...)}
}

func (e *engine) apply(when string) Cure { return e.terraform(when, "apply") }

func (e *engine) surgeon(when string, words ...string) Cure {
	return Cure{when, render.Command(slices.Concat([]string{"tfsurgeon"}, words, e.Flags)...)}
}

func reason(cause Cause, text string, cures ...Cure) Reason {
	return Reason{Cause: cause, Text: text, Cures: cures}
}

func some(items []string) string { return render.Some(items, 4) }

// standing gives the causes that concern an object as a whole.
func (e *engine) standing(s *subject) (reasons []Reason) {
	stored := s.storedAt.Addr.String()
	if s.storedAt != s.ref {
		moved := reason(Moved, "The configuration moves it from "+stored+". The move itself changes only the state.", e.apply("To record the move"))
		moved.Related = []string{stored}
		reasons = append(reasons, moved)
	}
	if s.Importing {
		reasons = append(reasons, reason(Imported, "An import block binds an existing object to this address.", e.apply("To import it")))
	}
	switch why := tfjson.ActionReason(s.Reason); {
	case s.ref.Deposed != "" && s.planned:
		return append(reasons, reason(Deposed, "A create_before_destroy replacement set this old object aside, and did not get to destroy it.",
			e.apply("To finish the replacement"), e.surgeon("To forget it and leave the real object alone", "rm", stored, "--deposed", s.ref.Deposed)))
	case s.gone():
		return append(reasons, e.deleted(s))
	case s.renamed != nil:
		from, to := s.renamed.From, s.renamed.To
		renamed := reason(Renamed, fmt.Sprintf("This looks like a rename: the plan destroys %s and creates %s with the same known values.", from, to),
			e.surgeon("To keep the object", "mv", e.at(from).storedAt.Addr.String(), to))
		renamed.Related = slices.DeleteFunc([]string{from, to}, func(address string) bool { return address == s.ref.Addr.String() })
		return append(reasons, renamed)
	case s.Kind == tfrun.KindCreate:
		return append(reasons, e.orRenamed(s, "destroys", reason(New, "The configuration has this instance and the state does not. Terraform does not look for an existing object.",
			e.apply("To create it"), e.surgeon("If it exists already, fill in its ID", "adopt", stored, "ID"))))
	case s.Kind == tfrun.KindDestroy:
		return append(reasons, e.destroyed(s))
	case s.Kind == tfrun.KindForget:
		return append(reasons, reason(Forgotten, "The configuration drops it from the state, and leaves the real object alone.", e.apply("To forget it")))
	case s.Kind == tfrun.KindRead:
		return append(reasons, reason(Read, "This data source is read during the apply, because it depends on something that has yet to change, or belongs to a check.", e.apply("To read it")))
	case s.Kind == tfrun.KindSensitivityOnly:
		return append(reasons, reason(Sensitivity, "Only the sensitivity mark changes, on "+some(s.Paths)+". The values stay, and the real object is not touched.", e.apply("To record the mark")))
	case s.Kind != tfrun.KindReplace:
	case why == tfjson.ActionReasonReplaceBecauseTainted || s.prior != nil && s.prior.Tainted:
		return append(reasons, reason(Tainted, "It is marked tainted, by a create that failed midway or by hand, so Terraform replaces it.",
			e.surgeon("If the object is sound", "untaint", stored), e.apply("To replace it")))
	case why == tfjson.ActionReasonReplaceByRequest:
		return append(reasons, reason(Requested, "The plan was made with -replace for this address.", e.terraform("To keep it, plan without that", "plan")))
	case why == tfjson.ActionReasonReplaceByTriggers:
		return append(reasons, reason(Triggered, "Something in its replace_triggered_by changes.", e.apply("To replace it")))
	}
	return reasons
}

func (e *engine) deleted(s *subject) Reason {
	r := reason(Deleted, "The state has it, but the provider no longer finds it: it was deleted outside Terraform, or the provider looks in another account or region.")
	if s.Kind != tfrun.KindCreate {
		r.Cures = []Cure{e.terraform("To drop it from the state", "apply", "-refresh-only")}
		return r
	}
	r.Cures = []Cure{e.apply("To create it again"), e.surgeon("If it should stay gone, remove it from the configuration, then", "rm", s.storedAt.Addr.String())}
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
		if e.block(s.ref.Addr) != nil {
			return reason(Requested, "Its block is still there, and the plan gives no reason, as when it is made with -destroy.", e.terraform("To compare with an ordinary plan", "plan"))
		}
	}
	return e.orRenamed(s, "creates", reason(Removed, text,
		e.apply("To destroy it"), e.surgeon("To keep the real object, unmanaged", "rm", s.storedAt.Addr.String())))
}

func (e *engine) orRenamed(s *subject, verb string, r Reason) Reason {
	if len(s.lookalikes) > 0 {
		r.Text += fmt.Sprintf(" The plan also %s %s, of the same type, but the values do not show a rename.", verb, some(s.lookalikes))
		r.Cures = append(r.Cures, e.surgeon("If it was renamed, see why it was not paired", "mv", "--infer", "--dry-run"))
	}
	return r
}

// differences gives the causes that concern attributes.
func (e *engine) differences(s *subject, f findings) (reasons []Reason) {
	if len(f.configured) > 0 {
		reasons = append(reasons, reason(Configuration, "The configuration, or a variable, data source or default that it uses, asks for a new value of "+some(f.configured)+".",
			e.apply("To make the change")))
	}
	if len(f.reverted) > 0 {
		reasons = append(reasons, reason(Drift, "The real object was changed outside Terraform, at "+some(f.reverted)+". The plan overwrites that.",
			e.apply("To overwrite it"), e.terraform("To keep it, put the real value in the configuration, then", "apply", "-refresh-only")))
	}
	if len(f.kept) > 0 {
		reasons = append(reasons, reason(Drift, "The real object differs from the state at "+some(f.kept)+". The plan does not set that back.",
			e.terraform("To record it", "apply", "-refresh-only")))
	}
	if len(f.following) > 0 {
		reasons = append(reasons, e.follows(f))
	}
	if len(f.forcing) > 0 {
		reasons = append(reasons, reason(Forced, "The provider cannot change "+some(f.forcing)+" in place, which forces replacement.",
			e.apply("To replace it"), e.surgeon("To keep it, restore the value or list it in lifecycle ignore_changes, then check", "explain", s.ref.Addr.String())))
	}
	return reasons
}

func (e *engine) follows(f findings) Reason {
	sources, locals := slices.Compact(slices.Sorted(slices.Values(f.trail.sources))), slices.Compact(slices.Sorted(slices.Values(f.trail.locals)))
	if len(sources) == 0 {
		return reason(Follows, "The value of "+some(f.following)+" is not known until apply, and the plan does not show why. It comes from another change, or from a function such as timestamp().",
			e.surgeon("To see the other changes", "explain"))
	}
	text := fmt.Sprintf("The change to %s follows from that of %s.", some(f.following), some(sources))
	if len(locals) > 0 {
		text = fmt.Sprintf("The change to %s probably follows from that of %s, by way of %s.", some(f.following), some(sources), some(locals))
	}
	return Reason{Cause: Follows, Text: text, Related: sources, Cures: []Cure{e.surgeon("To see that cause", "explain", sources[0])}}
}

// remainder explains an object for which no cause was found.
func (e *engine) remainder(s *subject, id string) Reason {
	switch {
	case s.Kind != "":
		return reason(Provider, "The provider plans this although the plan shows no argument that changes.", e.apply("To go ahead"))
	case s.ref.Addr.Mode == statefile.Data:
		return reason(InSync, "Nothing to do: a data source is only read.")
	case !s.planned:
		return reason(NotPlanned, "The plan does not consider it, as when it is made with -target or -refresh-only.", e.surgeon("To explain it from a full plan", "explain", s.ref.Addr.String()))
	}
	object := "one existing object"
	if id != "" {
		object = "the object with ID " + render.String(id)
	}
	return reason(InSync, "Nothing to do: this address is bound to "+object+", and configuration, state and the real object agree, apart from any ignore_changes. "+
		"A block describes an object, so applying again makes no second one.",
		e.apply("To get another, add a block with a new name, or use count or for_each, then"),
		e.terraform("To destroy this one and make it anew", "apply", "-replace="+s.ref.Addr.String()))
}
