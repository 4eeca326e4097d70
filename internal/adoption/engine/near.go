package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/kube"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// A near match is an object that the next apply would update in place. It counts as settled until all others are,
// so that its children can be judged too, and one question covers them all.

// nearlyMatches reports whether differences that nothing corrects can be left to the next apply.
func (b *batch) nearlyMatches(o *object, change *tfjson.Change) bool {
	hasCause := !o.generated() || b.byImportBlock(o) || len(o.unsetFields()) > 0 || slices.ContainsFunc(o.differences, o.replacesMask)
	return hasCause && change.Actions.Update() && len(o.differences) > 0
}

// leavesToUpdate reports a difference that is not worth trying in the state: the user expects an update there, or it is in the tags.
func (b *batch) leavesToUpdate(o *object, d schema.Difference) bool {
	named := slices.DeleteFunc(slices.Concat(b.AllowUpdate, o.AllowUpdate), func(name string) bool { return name == "*" })
	isTag := o.schema.Mirrors(attr.Name(d.Path[0]) + "_all")
	isOtherManifest := o.isManifest(d) && !kube.Describes(d.After, o.observed["object"])
	return !o.generated() && (isTag || isOtherManifest || o.lacksInAPI(d) || o.namedIn(named, o.asConfigured(d.Path)))
}

// asConfigured turns a path in the provider's merged copy of a map, such as tags_all, into that in the argument.
func (o *object) asConfigured(path statefile.Path) statefile.Path {
	name := attr.Name(path[0])
	if !o.schema.Mirrors(name) {
		return path
	}
	return slices.Concat(attr.Top(strings.TrimPrefix(strings.TrimSuffix(name, "_all"), "effective_")), path[1:])
}

// checkUpdates returns the near matches that it fails, because neither the settings nor a person accept their updates.
func (b *batch) checkUpdates(ctx context.Context, plan *tfplan.Plan) (failed []*object, err error) {
	changing := map[string][]string{}
	for _, change := range plan.Changes {
		if change.Deposed == "" {
			changing[change.Address] = change.Paths
		}
	}
	var questions []string
	askedAlike := map[string][]*object{}
	for _, o := range b.active() {
		o.report.Updates = nil
		o.report.Changing = nil
		if !o.updating {
			continue
		}
		o.report.Updates = o.shownDifferences()
		o.report.Changing = changing[o.at.String()]
		open := strings.Join(b.unaccepted(o), " ")
		if open != "" && askedAlike[open] == nil {
			questions = append(questions, open)
		}
		askedAlike[open] = append(askedAlike[open], o)
	}
	for _, open := range questions {
		refused, err := b.askAboutUpdates(ctx, askedAlike[open])
		if err != nil {
			return nil, err
		}
		failed = append(failed, refused...)
	}
	return failed, nil
}

// unaccepted lists the paths of the object's updates that nobody has agreed to.
func (b *batch) unaccepted(o *object) (paths []string) {
	allowed := slices.Concat(b.AllowUpdate, o.AllowUpdate)
	for _, d := range o.differences {
		if path := o.asConfigured(d.Path); !o.namedIn(allowed, path) && !o.namedIn(allowed, d.Path) {
			paths = append(paths, path.String())
		}
	}
	return paths
}

// askAboutUpdates asks once about objects that differ in the same paths, and returns them if they are refused.
func (b *batch) askAboutUpdates(ctx context.Context, alike []*object) (refused []*object, err error) {
	accepted := false
	if b.ConfirmUpdate != nil {
		reports := make([]report.Object, len(alike))
		for i, o := range alike {
			reports[i] = o.report
		}
		if accepted, err = b.ConfirmUpdate(ctx, reports); err != nil {
			return nil, err
		}
	}
	for _, o := range alike {
		open := b.unaccepted(o)
		if accepted {
			o.AllowUpdate = slices.Concat(o.AllowUpdate, open)
			continue
		}
		o.report.Unaccepted = open
		o.report.Updates = nil
		o.failWithDifferences(fmt.Errorf("%w: %s", report.ErrNearMatch, o.causeOfUpdate()))
		refused = append(refused, o)
	}
	return refused, nil
}

func (o *object) causeOfUpdate() string {
	switch {
	case len(o.unsetFields()) > 0:
		return describeUnset(o.unsetFields())
	case slices.ContainsFunc(o.differences, o.replacesMask):
		return "the provider reads a mask in place of the value that you gave, so each apply would send that value again"
	case o.generated():
		return "an import block leaves out values that the provider does not read, so the apply would set them in place"
	}
	return o.disagreement()
}
