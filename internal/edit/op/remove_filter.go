package op

import (
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// errNothingPasses quotes no filter, since the value of one may be a secret.
var errNothingPasses = fmt.Errorf("an object that passes the filters is %w", statefile.ErrNotFound)

// addFiltered chooses those of the named objects that pass the filter. With no address, all are named.
func (r Remove) addFiltered(d *Draft, removal *Removal, chosen map[statefile.Ref]bool) error {
	named := d.Editor.Select(statefile.Addr{})
	if len(r.Addresses) > 0 {
		var err error
		named, err = selector.New(named).FindAll(r.Addresses)
		if err != nil {
			return err
		}
	}
	for _, o := range r.Filter.Apply(named) {
		if !r.passesOver(o.Ref()) {
			removal.Objects = append(removal.Objects, o)
			removal.scopes = append(removal.scopes, o.Addr())
			chosen[o.Ref()] = true
		}
	}
	if len(removal.Objects) == 0 {
		return errNothingPasses
	}
	return nil
}

// ByAddress returns a Remove with no filter that forgets the same objects of d, as a script can state it.
func (r Remove) ByAddress(d *Draft) (Remove, error) {
	filtered, err := r.Resolve(d)
	if err != nil {
		return Remove{}, err
	}
	plain := Remove{Deposed: r.Deposed, AllDeposed: r.Deposed == ""}
	wanted := map[statefile.Ref]bool{}
	for _, o := range filtered.Objects {
		wanted[o.Ref()] = true
		plain.Addresses = append(plain.Addresses, o.Addr().String())
		if o.Ref().Deposed == "" {
			plain.AllDeposed = false
		}
	}
	plain.Addresses = slices.Compact(plain.Addresses)
	if plain.AllDeposed && len(filtered.Objects) == 1 {
		plain.AllDeposed = false
		plain.Deposed = filtered.Objects[0].Ref().Deposed
	}

	addressed, err := plain.Resolve(d)
	if err != nil {
		return Remove{}, err
	}
	for _, o := range addressed.Objects {
		if !wanted[o.Ref()] {
			return Remove{}, fmt.Errorf("a script names objects by address, which would also forget %s; forget or promote that first", o.Ref())
		}
	}
	return plain, nil
}
