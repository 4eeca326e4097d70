package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// importByOtherNames gives a second try to the requests whose ID imported nothing, and is the ARN, name or URL of exactly one object.
func (b *batch) importByOtherNames(ctx context.Context) error {
	byKind := map[ownerScope][]*object{}
	for _, o := range b.objects {
		mayBeName := o.unfound && o.ID != "" && o.identity == nil && !o.hasImport && !o.stateOnly() && !b.ExactIDs
		if mayBeName && !o.secrets.holds(attr.Top("id"), o.ID) && b.providerAtRoot(o) {
			byKind[o.importScope()] = append(byKind[o.importScope()], o)
		}
	}
	var resolved []*object
	for _, alike := range byKind {
		listing, _ := cloudlist.List(ctx, b.runner, cloudlist.Options{ // Without one, the import's own error stands.
			Types: []string{cmp.Or(known.Of(alike[0].addr.Type).ListedAs, alike[0].addr.Type)}, Provider: alike[0].provider.Ref.String(),
			State: tfrun.StateToPlan(b.base), Inferred: true,
		})
		for _, o := range alike {
			if o.resolveTo(b.objectsCalled(ctx, o, listing)) {
				resolved = append(resolved, o)
			}
		}
	}
	if len(resolved) == 0 {
		return ctx.Err()
	}
	return b.importAll(ctx)
}

// objectsCalled finds the objects that go by the request's ID. Unless a listing has all of the type, only an ARN or a URL is sure to name one alone.
func (b *batch) objectsCalled(ctx context.Context, o *object, listing *cloudlist.Listing) (called []cloudlist.Object) {
	isLocator := strings.HasPrefix(o.ID, "arn:") || strings.Contains(o.ID, "://")
	if listing != nil && (isLocator || len(listing.Complete()) > 0) {
		called = slices.DeleteFunc(slices.Clone(listing.Objects), func(listed cloudlist.Object) bool { return !listed.IsCalled(o.ID) })
	}
	if len(called) > 0 || !isLocator {
		return called
	}
	provider, err := b.runner.Connect(ctx, tfrun.StateToPlan(b.base), o.provider.Ref.String())
	if err != nil {
		return nil
	}
	for _, id := range importid.Within(o.ID) {
		found, err := provider.Find(ctx, o.addr.Type, id)
		if candidate := (cloudlist.Object{Type: o.addr.Type, ID: id, Values: found.Attributes}); err == nil && candidate.IsCalled(o.ID) {
			return []cloudlist.Object{candidate}
		}
	}
	return nil
}

// resolveTo makes the request one for the only object that its ID names, and reports whether there is such a one.
func (o *object) resolveTo(called []cloudlist.Object) bool {
	names := make([]string, len(called))
	for i, listed := range called {
		names[i] = cmp.Or(listed.ID, string(listed.Row().Identity))
	}
	if len(called) > 1 {
		o.report.Err = fmt.Errorf("%w: that is no import ID, and it is the name of %d objects; give one of %s", report.ErrNotFound, len(called), termtext.Some(names, 10))
	}
	if len(called) != 1 || called[0].ID == o.ID {
		return false
	}
	o.report.Warnings = append(o.report.Warnings, fmt.Sprintf("%s is no import ID, and names only %s", o.ID, names[0]))
	o.ID = called[0].ID
	o.Identity = called[0].Row().Identity
	o.unfound = false
	o.report.Err = o.readIdentity()
	return true
}
