package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Outage is the objects of one provider configuration that a plan cannot read.
type Outage struct {
	Provider  string   `json:"provider"`
	Addresses []string `json:"addresses"`
	Reason
	// Caution says what forgetting the objects would cost.
	Caution string `json:"caution"`
}

// The causes of an Outage.
const (
	Unreachable    Cause = "unreachable"
	Denied         Cause = "denied"
	ProviderFailed Cause = "provider-failed"
)

var outageTexts = map[Cause]string{
	Unreachable:    "The server does not answer. It may be gone, or only down, out of reach from here, or named wrongly in the provider's settings.",
	Denied:         "The provider is refused. The account may be gone, or the credentials may only be missing, expired or lacking a permission.",
	ProviderFailed: "The provider cannot be configured. Its cluster or account may be gone, or only its settings or credentials may be wrong or expired.",
}

// failedPlan is a state that Terraform refused to plan.
type failedPlan struct {
	sess    *session.Session
	target  locate.Target
	state   *statefile.State
	failure *tfrun.Error
	// unfinished is as far as the plan got. It may be nil.
	unfinished *tfplan.Plan
}

// Advise adds the ways out to the error of a plan of state, where the error shows some.
func Advise(ctx context.Context, sess *session.Session, target locate.Target, state *statefile.State, err error) error {
	failure, failed := errors.AsType[*tfrun.Error](err)
	if !failed || ctx.Err() != nil {
		return err
	}
	plan := failedPlan{sess: sess, target: target, state: state, failure: failure}
	if len(plan.blames()) > 0 {
		plan.unfinished, _ = sess.Runner(target).Unfinished(ctx, tfrun.Input{State: state.Text()}) // Old versions save none.
	}
	for _, outage := range plan.outages(ctx) {
		err = hint.With(err, "%s", strings.TrimSpace(outage.text(termtext.Style{})))
	}
	return plan.pointToDoctor(err)
}

// pointToDoctor is for a plan that fails on what is stored.
func (p failedPlan) pointToDoctor(err error) error {
	if !errtext.RefusesState(p.failure.Error()) {
		return err
	}
	return hint.With(err, "The state does not fit the providers or their configurations. For the cause and its cure, run: %s", p.sess.Command(p.target, "doctor"))
}

// blames are the errors that may mean that something is gone.
func (p failedPlan) blames() []tfplan.Blame {
	return slices.DeleteFunc(p.failure.Blames(p.state), func(b tfplan.Blame) bool { return causeOf(b) == "" })
}

func causeOf(blame tfplan.Blame) Cause {
	text := blame.Summary + "\n" + blame.Detail
	switch {
	case errtext.RefusesState(text):
		return ""
	case errtext.NoAnswer(text):
		return Unreachable
	case errtext.NotAdmitted(text):
		return Denied
	case blame.Object == nil:
		return ProviderFailed
	}
	return ""
}

func (p failedPlan) outages(ctx context.Context) (outages []Outage) {
	blames := p.blames()
	seen := map[string]bool{}
	for _, blame := range blames {
		if seen[blame.Provider] {
			continue
		}
		seen[blame.Provider] = true
		objects, whole := p.affected(blame.Provider, blames)
		outage := Outage{Provider: blame.Provider, Reason: Reason{Cause: causeOf(blame), Text: outageTexts[causeOf(blame)]}}
		for _, o := range objects {
			if o.Addr().Mode == statefile.Managed {
				outage.Addresses = append(outage.Addresses, o.Addr().String())
			}
		}
		outage.Addresses = slices.Compact(outage.Addresses)
		if len(outage.Addresses) == 0 {
			continue
		}
		selection := outage.Addresses
		if whole {
			selection = []string{"--provider", blame.Provider}
			losses := loss.OfForgetting(p.state, objects, p.sess.Secrets(p.target))
			selection = append(selection, hint.Words(loss.Answers(losses)...)...)
		}
		flags, outcome := p.tryForgetting(ctx, objects)
		outage.Caution = "Forgetting destroys nothing: whatever still exists is left unmanaged, and values that only the state holds go with it. " + outcome
		outage.Cures = []Cure{
			{"First check that, and then plan again", p.sess.Command(p.target, "explain")},
			{"Only if they are gone for good, forget them", p.sess.Command(p.target, slices.Concat([]string{"rm"}, selection, flags)...)},
		}
		outages = append(outages, outage)
	}
	return outages
}

// affected returns all of a provider's objects if the plan read none of them, since it does not try
// those that depend on one that failed. Otherwise the server is there, and only those that failed count.
func (p failedPlan) affected(provider string, blames []tfplan.Blame) (objects []*statefile.Object, whole bool) {
	failed := map[statefile.Addr]bool{}
	for _, blame := range blames {
		if blame.Object != nil && blame.Object.Addr().Mode == statefile.Managed {
			failed[blame.Object.Addr()] = true
		}
	}
	read := map[string]bool{}
	if p.unfinished != nil && p.unfinished.JSON != nil {
		for _, change := range p.unfinished.JSON.ResourceChanges {
			read[change.Address] = true
			read[change.PreviousAddress] = true
		}
	}
	objects = slices.DeleteFunc(slices.Clone(p.state.Objects()), func(o *statefile.Object) bool { return o.Provider() != provider })
	if !slices.ContainsFunc(objects, func(o *statefile.Object) bool { return read[o.Addr().String()] && !failed[o.Addr()] }) {
		return objects, true
	}
	return slices.DeleteFunc(objects, func(o *statefile.Object) bool { return !failed[o.Addr()] }), false
}

// tryForgetting verifies the removal as rm would. It returns the flags that rm then needs, and a sentence on what follows.
func (p failedPlan) tryForgetting(ctx context.Context, objects []*statefile.Object) (flags []string, outcome string) {
	verdict, err := verifyWithout(ctx, p.sess.Runner(p.target), p.state, objects, p.failure)
	unverified := hint.Words(hint.AllowUnverified.On())
	switch {
	case err != nil || verdict.Plan == nil:
		return unverified, "The plan fails without them too, so nothing can verify it. Delete their blocks as well, and whatever else uses this provider."
	case verdict.Failed():
		return hint.Words(hint.Verify.To(string(verify.Off))), fmt.Sprintf("The plan then has changes that may do harm, to %s. Read it before you apply.", some(objected(verdict)))
	case verdict.Level == verify.NotVerified:
		return unverified, "The plan then has other changes, and no plan before to compare them with. Read it before you apply."
	case len(destroyedBy(verdict)) > 0:
		return nil, fmt.Sprintf("The plan then succeeds, and destroys or replaces %s. Read it before you apply.", some(destroyedBy(verdict)))
	case verdict.Level == verify.Expected:
		return nil, "The next apply creates them again, unless you delete their blocks."
	}
	return nil, "The plan then succeeds."
}

func (o Outage) text(style termtext.Style) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: the plan cannot read %s\n", style.Bold(termtext.Line(o.Provider)), termtext.Line(some(o.Addresses)))
	o.write(&text, style)
	fmt.Fprintf(&text, "  %s\n", style.Yellow(termtext.Line(o.Caution)))
	return text.String()
}
