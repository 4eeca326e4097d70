package revert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Restored is a state with some earlier objects back in it.
type Restored struct {
	// State has the next serial. It is nil if the objects are all there as they were.
	State *statefile.State
	// Places are where the objects are in it.
	Places []statefile.Ref
	// Twins say, in a sentence each, which objects may now be in it twice.
	Twins []string
	Notes []string
}

// restorer brings objects of an earlier state into the present one.
type restorer struct {
	earlier, current *statefile.State
	// changes are by the earlier place of each object that differs.
	changes map[statefile.Ref]diff.ObjectChange
	// newcomers are the objects that were not at their places then. One that was may share an ID by right.
	newcomers map[kinship][]*statefile.Object
	result    Restored
}

// kinship is what two records of one real object share, even under two types.
type kinship struct{ family, mark string }

func kinshipOf(o *statefile.Object) kinship {
	return kinship{typefacts.Family(o.Addr().Type), identity.Telling(o)}
}

// Objects puts the objects that args select into current as earlier has them, deposed ones included, and changes no other.
// One that has moved since stays at its new address, and may be named by that. Whatever else is at an
// object's address gives way, so the caller must ask about the losses.
func Objects(earlier, current *statefile.State, args []string) (Restored, error) {
	r := &restorer{current: current, changes: map[statefile.Ref]diff.ObjectChange{}, newcomers: map[kinship][]*statefile.Object{}}
	if err := r.takeFormat(earlier); err != nil {
		return Restored{}, err
	}
	r.compare()
	objects, err := r.find(args)
	if err != nil {
		return Restored{}, err
	}
	if err := r.store(objects, r.places(objects)); err != nil {
		return Restored{}, err
	}
	return r.result, nil
}

// takeFormat upgrades the earlier state if the present one has been upgraded since.
func (r *restorer) takeFormat(earlier *statefile.State) error {
	r.earlier = earlier
	if r.current.Version() < 4 {
		return nil
	}
	upToDate, _, _ := statefile.Upgrade(r.current, statefile.UpgradeOptions{})
	if earlier.Version() == 4 && upToDate != r.current {
		return nil // Both may be Terraform 0.12's.
	}
	upgraded, _, err := statefile.Upgrade(earlier, statefile.UpgradeOptions{})
	if err != nil {
		return fmt.Errorf("that copy has an older format, and cannot be upgraded: %w", err)
	}
	if upgraded != earlier {
		r.notef("That copy has an older format, so its objects are upgraded.")
	}
	r.earlier = upgraded
	return nil
}

func (r *restorer) notef(format string, args ...any) {
	r.result.Notes = append(r.result.Notes, fmt.Sprintf(format, args...))
}

func (r *restorer) compare() {
	for _, change := range diff.Compare(r.earlier, r.current).Objects {
		if change.Before != nil {
			r.changes[change.Before.Ref()] = change
		}
		if change.After == nil || identity.Telling(change.After) == "" {
			continue
		}
		kin := kinshipOf(change.After)
		if change.Kind != diff.Changed || kinshipOf(change.Before) != kin {
			r.newcomers[kin] = append(r.newcomers[kin], change.After)
		}
	}
}

// find returns the earlier objects that args select, by their addresses then or, failing that, now.
func (r *restorer) find(args []string) ([]*statefile.Object, error) {
	then := selector.New(r.earlier.Objects())
	var objects []*statefile.Object
	for _, arg := range args {
		found, err := then.FindAll([]string{arg})
		if errors.Is(err, statefile.ErrNotFound) {
			found = r.movedTo(arg)
		}
		if len(found) == 0 {
			return nil, err
		}
		objects = append(objects, found...)
	}
	slices.SortFunc(objects, func(a, b *statefile.Object) int { return a.Ref().Compare(b.Ref()) })
	return slices.Compact(objects), nil
}

// movedTo returns the earlier objects that have moved to what arg selects.
func (r *restorer) movedTo(arg string) (objects []*statefile.Object) {
	selected := map[*statefile.Object]bool{}
	for _, match := range selector.New(r.current.Objects()).Matches(arg) {
		selected[match.Object] = true
	}
	for _, change := range r.changes {
		if selected[change.After] && hasMoved(change) {
			objects = append(objects, change.Before)
		}
	}
	return objects
}

// hasMoved asks for more than a diff does, since one ID can stand for two objects, in two regions or buckets.
func hasMoved(change diff.ObjectChange) bool {
	if change.Kind != diff.Moved {
		return false
	}
	isUnchanged := len(change.Attributes) == 0 && identity.Provider(change.Before) == identity.Provider(change.After)
	isSameValue := identity.Generated(change.Before) && identity.Telling(change.Before) != ""
	return isUnchanged || isSameValue || identity.OneObject(change.Before, change.After)
}

// places decides where each object goes.
func (r *restorer) places(objects []*statefile.Object) map[*statefile.Object]statefile.Ref {
	places := map[*statefile.Object]statefile.Ref{}
	movedInto := map[statefile.Ref]*statefile.Object{}
	for _, o := range objects {
		places[o] = r.placeOf(o)
		if places[o] != o.Ref() {
			movedInto[places[o]] = o
		}
	}
	// Where an object needs its address back, as after a shift of count indexes, the one that took it returns to its own.
	for _, o := range objects {
		for places[o] == o.Ref() && movedInto[o.Ref()] != nil {
			taker := movedInto[o.Ref()]
			delete(movedInto, o.Ref())
			places[taker] = taker.Ref()
			o = taker
		}
	}
	return places
}

// placeOf returns where the present state has an object, or else its earlier place.
func (r *restorer) placeOf(o *statefile.Object) statefile.Ref {
	change, differs := r.changes[o.Ref()]
	isInPlace := change.Kind == diff.Changed && identity.Compare(o, change.After) != identity.Distinct
	if !differs || isInPlace {
		return o.Ref()
	}
	if hasMoved(change) {
		return change.After.Ref()
	}
	kin := r.newcomers[kinshipOf(o)]
	for _, other := range kin {
		if identity.OneObject(o, other) {
			return other.Ref()
		}
	}
	for _, other := range kin {
		if other.Ref() != o.Ref() && !identity.NamedApart(o, other) {
			r.result.Twins = append(r.result.Twins, fmt.Sprintf("%s has the ID that %s had", other.Ref(), o.Ref()))
		}
	}
	return o.Ref()
}
