package explain

import (
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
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
		if id, ok := e.scrubbed(attr.Child(shown[side], statefile.StringKey("id"))).(string); ok {
			x.ID = id
		}
	}
	f := e.compare(s, shown)
	for _, r := range f.shown {
		x.Attributes = append(x.Attributes, e.attribute(s, r))
	}
	x.Noise = f.noise
	x.Reasons = slices.Concat(e.standing(s, f), e.differences(s, f))
	if len(x.Reasons) == 0 {
		x.Reasons = []Reason{e.remainder(s, x.ID)}
	}
	if f.keepable && s.Kind == tfplan.KindUpdate && s.provider != builtIn {
		x.Notes = append(x.Notes, "Where an update leaves such values as they are, the provider could keep them in the plan with the UseStateForUnknown plan modifier.")
	}
	if s.ScratchPath {
		x.Notes = append(x.Notes, "A planned value holds the scratch copy's path, so your own plan may not have this change.")
	}
	return x
}

func reason(cause Cause, text string, cures ...Cure) Reason {
	return Reason{Cause: cause, Text: text, Cures: cures}
}

func some(items []string) string { return termtext.Some(items, 4) }

// differences gives the causes that concern attributes.
func (e *engine) differences(s *subject, f findings) (reasons []Reason) {
	if len(f.configured) > 0 {
		reasons = append(reasons, reason(Configuration, "The configuration, or a variable, data source or default that it uses, asks for a new value of "+some(f.configured)+".",
			e.apply("To make the change")))
	}
	if len(f.reverted) > 0 {
		reasons = append(reasons, reason(Drift, "The real object was changed outside Terraform, at "+some(f.reverted)+". The plan overwrites that.",
			e.apply("To overwrite it"), e.record("To keep it, put the real value in the configuration, then")))
	}
	if len(f.kept) > 0 {
		reasons = append(reasons, reason(Drift, "The real object differs from the state at "+some(f.kept)+". The plan does not set that back.",
			e.record("To record it")))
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
	sources := slices.Compact(slices.Sorted(slices.Values(f.trail.sources)))
	omitted := slices.Compact(slices.Sorted(slices.Values(f.trail.omitted)))
	if len(sources) == 0 {
		return reason(Follows, "The value of "+some(f.following)+" is not known until apply, and the plan does not show why. It comes from another change, or from a function such as timestamp().",
			e.surgeon("To see the other changes", "explain"))
	}
	text := fmt.Sprintf("The change to %s follows from that of %s.", some(f.following), some(sources))
	if len(omitted) > 0 {
		text = fmt.Sprintf("The change to %s probably follows from that of %s, by way of %s.", some(f.following), some(sources), some(omitted))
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
		return reason(NotPlanned, "The plan does not consider it, as when it fails midway, or is made with -target or -refresh-only.", e.surgeon("To explain it from a full plan", "explain", s.ref.Addr.String()))
	}
	object := "one existing object"
	if id != "" {
		object = "the object with ID " + display.String(id)
	}
	return reason(InSync, "Nothing to do: this address is bound to "+object+", and configuration, state and the real object agree, apart from any ignore_changes. "+
		"A block describes an object, so applying again makes no second one.",
		e.apply("To get another, add a block with a new name, or use count or for_each, then"),
		e.terraform("To destroy this one and make it anew", "apply", "-replace="+s.ref.Addr.String()))
}
