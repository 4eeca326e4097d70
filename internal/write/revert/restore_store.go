package revert

import (
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// store makes the result, with each object at its place.
func (r *restorer) store(objects []*statefile.Object, places map[*statefile.Object]statefile.Ref) error {
	editor, err := r.current.Edit()
	if err != nil {
		return err
	}
	var changed []*statefile.Object
	for _, o := range objects {
		place := places[o]
		r.result.Places = append(r.result.Places, place)
		r.noteMove(o, place)
		if r.isAsItWas(o, place) {
			continue
		}
		if err := put(editor, o, place); err != nil {
			return err
		}
		changed = append(changed, o)
	}
	providers := r.presentProviders()
	resources := r.presentResources(editor)
	for _, o := range changed {
		if err := r.rebind(editor, o, places[o], providers); err != nil {
			return err
		}
		if err := r.relink(editor, o, places[o], resources); err != nil {
			return err
		}
	}
	return r.finish(editor)
}

func (r *restorer) noteMove(o *statefile.Object, place statefile.Ref) {
	switch {
	case place == o.Ref():
	case place.Deposed != "":
		r.notef("%s is now %s, and stays there. `tfsurgeon promote` makes it the current object again.", o.Ref(), place)
	default:
		r.notef("%s is now %s, and stays there. `tfsurgeon mv` moves it back.", o.Ref(), place)
	}
}

func (r *restorer) isAsItWas(o *statefile.Object, place statefile.Ref) bool {
	change, differs := r.changes[o.Ref()]
	if !differs {
		return true
	}
	return change.After != nil && change.After.Ref() == place && len(change.Attributes)+len(change.Fields) == 0
}

// put stores o in place of whatever is there.
func put(editor *statefile.Editor, o *statefile.Object, place statefile.Ref) error {
	if editor.Object(place) != nil {
		if err := editor.Remove(place); err != nil {
			return err
		}
	}
	return editor.Add(place, o)
}

// presentProviders returns the addresses that the present state has for each provider configuration.
func (r *restorer) presentProviders() map[string][]string {
	addresses := map[string][]string{}
	seen := map[string]bool{}
	for _, o := range r.current.Objects() {
		if !seen[o.Provider()] {
			seen[o.Provider()] = true
			name := identity.Provider(o)
			addresses[name] = append(addresses[name], o.Provider())
		}
	}
	return addresses
}

// rebind keeps a later change of provider, since the earlier one may no longer be installed or configured.
func (r *restorer) rebind(editor *statefile.Editor, o *statefile.Object, place statefile.Ref, providers map[string][]string) error {
	provider := o.Provider()
	spellings := providers[identity.Provider(o)]
	now := r.current.Object(place)
	switch {
	case now != nil && identity.Compare(o, now) != identity.Distinct:
		provider = now.Provider()
	case len(spellings) == 1:
		provider = spellings[0]
	}
	if provider == o.Provider() {
		return nil
	}
	r.notef("%s takes the provider that the state has now, %s.", place, provider)
	return editor.SetProvider(place, provider)
}

// presentResources maps each earlier resource that is no longer stored to the one that it has moved to, or to "".
func (r *restorer) presentResources(editor *statefile.Editor) map[string]string {
	stored := map[statefile.Addr]bool{}
	for _, o := range editor.Select(statefile.Addr{}) {
		stored[o.Addr().Config()] = true
	}
	resources := map[string]string{}
	for _, o := range r.earlier.Objects() {
		resource := o.Addr().Config()
		if stored[resource] || resources[resource.String()] != "" {
			continue
		}
		resources[resource.String()] = ""
		if change := r.changes[o.Ref()]; hasMoved(change) {
			resources[resource.String()] = change.After.Addr().Config().String()
		}
	}
	return resources
}

// relink makes an object's dependencies follow the moves and removals since.
func (r *restorer) relink(editor *statefile.Editor, o *statefile.Object, place statefile.Ref, resources map[string]string) error {
	if r.current.Version() < 4 { // Those records are relative to a module, and Terraform passes over stale ones.
		return nil
	}
	var dependencies []string
	for _, dependency := range o.Dependencies() {
		present, differs := resources[dependency]
		if !differs {
			present = dependency
		}
		if present != "" && present != place.Addr.Config().String() {
			dependencies = append(dependencies, present)
		}
	}
	if slices.Equal(dependencies, o.Dependencies()) {
		return nil
	}
	slices.Sort(dependencies)
	list := jsonspan.NewStrings(slices.Compact(dependencies))
	return editor.SetField(place, statefile.Path{statefile.StringKey("dependencies")}, []byte(list))
}

func (r *restorer) finish(editor *statefile.Editor) error {
	serial, err := r.current.NextSerial()
	if err != nil {
		return err
	}
	editor.SetSerial(serial)
	data, err := editor.Bytes()
	if err != nil {
		return fmt.Errorf("those objects do not fit the present state: %w", err)
	}
	state, err := r.current.Reparse(data)
	if err != nil {
		return err
	}
	if !diff.Compare(r.current, state).Empty() {
		r.result.State = state
	}
	return nil
}
