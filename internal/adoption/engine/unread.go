package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// unreadValue is a value that adoption would go by although nobody read it from the object.
type unreadValue struct {
	path statefile.Path
	risk risk
}

// risk says what could come of that. It has a place for the names of the arguments.
type risk string

const (
	riskStored    risk = "the provider does not read %s, so the state would take your block's value as fact, and no plan would show that the object has another"
	riskMissing   risk = "the provider does not read %s, so a generated block cannot hold it, and the first update could empty it or fail. Give the real value with --set, or write the block yourself"
	riskMasked    risk = "the provider reads %s as a mask, which the first update could send in place of the real value. Give the real value with --set, or in your own block"
	riskWriteOnly risk = "nothing can compare the write-only %s with the object, so a later update could replace the real value with your block's"
	riskUnheld    risk = "the provider has no argument for %s, so the first update of the pods would remove it. A kubernetes_manifest can hold it"
	riskZero      risk = "the provider reads %s as 0 or false even if it is unset, and data.kubernetes_resource could not tell which; the first update would set it to that"
)

// checkUnread runs once a plan leaves every object alone. It returns those that it fails for a value that nobody read.
func (b *batch) checkUnread(ctx context.Context, in tfrun.Input, plan *tfplan.Plan) (failed []*object, err error) {
	objects := b.where(func(o *object) bool { return !o.unreadChecked && !o.stateOnly() })
	if err := b.checkStoredPayloads(ctx, objects, plan); err != nil {
		return nil, err
	}
	if err := b.checkGeneratedBlocks(ctx, objects, in); err != nil {
		return nil, err
	}
	changes := changesOf(plan)
	for _, o := range objects {
		o.unreadChecked = true
		planned := changes[o.at.String()].Change.After
		o.checkMasks(planned)
		o.checkWriteOnly(plan.Block(o.at), planned)
		o.checkZeros()
		o.checkUnheld()
		if err := b.getConsent(ctx, o); err != nil {
			return nil, err
		}
		if o.report.Err != nil {
			failed = append(failed, o)
		}
	}
	return failed, nil
}

// getConsent fails the object unless the settings or a person accept each of its unread values.
func (b *batch) getConsent(ctx context.Context, o *object) error {
	inPlay := o.report.Err == nil
	if !inPlay || len(o.unreadValues) == 0 {
		return nil
	}
	allowed := slices.Concat(b.AllowUnread, o.AllowUnread)
	open := slices.DeleteFunc(slices.Clone(o.unreadValues), func(u unreadValue) bool { return o.namedIn(allowed, u.path) })
	accepted := len(open) == 0
	if !accepted && b.ConfirmUnread != nil {
		var err error
		accepted, err = b.ConfirmUnread(ctx, o.report.Address, describeRisks(open))
		if err != nil {
			return err
		}
	}
	if accepted {
		o.report.Unread = pathsOf(o.unreadValues)
		o.report.Warnings = append(o.report.Warnings, "accepted unread: "+describeRisks(o.unreadValues))
		return nil
	}
	o.report.Unread = pathsOf(open)
	o.fail(fmt.Errorf("%w: %s. To accept that, pass --allow-unread-value %s", report.ErrUnread, describeRisks(open), strings.Join(argumentsOf(open), " --allow-unread-value ")))
	return nil
}

// namedIn reports whether a flag's values name the path, or an argument around it, of every object or of this one.
func (o *object) namedIn(names []string, path statefile.Path) bool {
	for depth := range path {
		outer := path[:depth+1].String()
		if slices.Contains(names, outer) || slices.Contains(names, o.report.Address+"."+outer) {
			return true
		}
	}
	return slices.Contains(names, "*")
}

func describeRisks(values []unreadValue) string {
	var sentences []string
	for _, r := range []risk{riskStored, riskMissing, riskMasked, riskWriteOnly, riskUnheld, riskZero} {
		alike := slices.DeleteFunc(slices.Clone(values), func(u unreadValue) bool { return u.risk != r })
		if len(alike) > 0 {
			sentences = append(sentences, fmt.Sprintf(string(r), strings.Join(pathsOf(alike), " or ")))
		}
	}
	return strings.Join(sentences, "; and ")
}

func pathsOf(values []unreadValue) []string {
	var paths []string
	for _, u := range values {
		paths = append(paths, u.path.String())
	}
	return paths
}

// argumentsOf gives the first step of each path, which a shell takes without quotes.
func argumentsOf(values []unreadValue) []string {
	var names []string
	for _, u := range values {
		if !slices.Contains(names, attr.Name(u.path[0])) {
			names = append(names, attr.Name(u.path[0]))
		}
	}
	return names
}
