package op

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const outputPrefix = "output."

// Remove forgets objects and outputs. It destroys nothing.
type Remove struct {
	// Addresses are addresses, patterns, or output.NAME.
	Addresses []string
	// Deposed narrows the removal to the one deposed object with this key.
	Deposed string
	// AllDeposed narrows it to all deposed objects.
	AllDeposed bool
	// Filter narrows it to the objects that pass. Unless it is zero, Addresses may be empty, and name no outputs.
	Filter selector.Filter
}

// Removal is a Remove that has been looked up in one draft.
type Removal struct {
	Objects []*statefile.Object
	Outputs []string
	// Unmanaged describes those of Objects that are not data sources.
	Unmanaged []Unmanaged

	scopes        []statefile.Addr    // what the arguments named
	lost          []*statefile.Object // generated values that nothing else holds
	chosenOutputs map[string]bool     // by address
	onlyDeposed   bool
}

// Unmanaged is an object that a state no longer records.
type Unmanaged struct {
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
	ID      string `json:"id,omitempty"` // masked if it is a secret
	// Name is the kind, namespace and name of a Kubernetes manifest, which has no ID.
	Name string `json:"name,omitempty"`
	// SameIDAs is an object that stays, with the same type, provider and ID.
	SameIDAs string `json:"same_id_as,omitempty"`
	// Generated means a value, such as a password, with no real object behind it.
	Generated bool `json:"generated,omitempty"`
}

// Apply implements Op.
func (r Remove) Apply(d *Draft) error {
	removal, err := r.Resolve(d)
	if err != nil {
		return err
	}
	return removal.Apply(d)
}

// Resolve says what would be forgotten, and changes nothing.
func (r Remove) Resolve(d *Draft) (Removal, error) {
	removal := Removal{onlyDeposed: r.Deposed != "" || r.AllDeposed, chosenOutputs: map[string]bool{}}
	var all problems
	chosen := map[statefile.Ref]bool{}
	if r.Filter.IsZero() {
		r.addNamed(d, &removal, chosen, &all)
	} else {
		all.add(r.addFiltered(d, &removal, chosen))
	}
	if r.Deposed != "" && len(removal.Objects) > 1 {
		all.add(fmt.Errorf("%d objects have the deposed key %s; name one instance", len(removal.Objects), r.Deposed))
	}
	if err := all.err(); err != nil {
		return Removal{}, err
	}
	removal.describe(d, chosen)
	return removal, nil
}

func (r Remove) addNamed(d *Draft, removal *Removal, chosen map[statefile.Ref]bool, all *problems) {
	for _, arg := range r.Addresses {
		if strings.HasPrefix(arg, outputPrefix) {
			all.add(removal.addOutputs(d, arg))
		} else {
			all.add(r.addObjects(d, arg, removal, chosen))
		}
		if all.full() {
			break
		}
	}
}

// passesOver reports an object that is left because only deposed ones, or only one of those, are asked for.
func (r Remove) passesOver(ref statefile.Ref) bool {
	if r.Deposed != "" {
		return ref.Deposed != r.Deposed
	}
	return r.AllDeposed && ref.Deposed == ""
}

func (r Remove) addObjects(d *Draft, arg string, removal *Removal, chosen map[statefile.Ref]bool) error {
	found, err := d.find(arg)
	if err != nil {
		return err
	}
	var passedOver []*statefile.Object
	for i, m := range found {
		ref := m.Object.Ref()
		if r.passesOver(ref) {
			passedOver = append(passedOver, m.Object)
			continue
		}
		if i == 0 || m.Scope != found[i-1].Scope {
			scope, _ := statefile.ParseAddr(m.Scope) // It is the start of a stored address.
			removal.scopes = append(removal.scopes, scope)
		}
		if !chosen[ref] {
			removal.Objects = append(removal.Objects, m.Object)
			chosen[ref] = true
		}
	}
	if len(passedOver) == len(found) {
		return errNoSuchDeposed(arg, r.Deposed, passedOver)
	}
	return nil
}

func (r *Removal) addOutputs(d *Draft, arg string) error {
	if r.onlyDeposed {
		return errors.New("an output has no deposed objects")
	}
	outputs := d.catalog().outputs()
	if len(outputs.Names) == 0 {
		return fmt.Errorf("%s is %w, which has no outputs", arg, statefile.ErrNotFound)
	}
	names := outputs.Find(arg)
	if len(names) == 0 {
		return fmt.Errorf("%s is %w, whose outputs are %s", arg, statefile.ErrNotFound, termtext.Some(outputs.Names, mostListed))
	}
	for _, name := range names {
		if !r.chosenOutputs[outputPrefix+name] {
			r.chosenOutputs[outputPrefix+name] = true
			r.Outputs = append(r.Outputs, name)
		}
	}
	return nil
}

// describe says what becomes of the managed objects among those chosen.
func (r *Removal) describe(d *Draft, chosen map[statefile.Ref]bool) {
	r.Unmanaged = []Unmanaged{}
	namesakes := d.catalog().ids.twins(r.Objects, chosen)
	copies := d.catalog().values.twins(r.Objects, chosen)
	for _, o := range r.Objects {
		if identity.Generated(o) && copies[o] == nil {
			r.lost = append(r.lost, o)
		}
		if o.Addr().Mode != statefile.Managed {
			continue
		}
		u := Unmanaged{Address: o.Addr().String(), Deposed: o.Ref().Deposed, ID: d.Secrets.For(o).ID(), Generated: identity.Generated(o)}
		u.Name = manifestName(o, d.Secrets)
		if twin := namesakes[o]; twin != nil {
			u.SameIDAs = twin.Ref().String()
		}
		r.Unmanaged = append(r.Unmanaged, u)
	}
}

// Apply forgets what was looked up in d.
func (r Removal) Apply(d *Draft) error {
	var all problems
	for _, o := range r.Objects {
		all.add(d.Editor.Remove(o.Ref()))
	}
	for _, name := range r.Outputs {
		all.add(d.Editor.RemoveOutput(name))
	}
	if len(r.Outputs) > 0 {
		// While its block is there, the next apply stores an output again.
		d.expect(func(c tfplan.Change) bool { return c.Kind == tfplan.KindOutputOnly && r.chosenOutputs[c.Address] })
	}
	r.noteUnmanaged(d, "Nothing is destroyed. These still exist, and will be unmanaged:")
	return all.err()
}

func (r Removal) noteUnmanaged(d *Draft, heading string) {
	lines := []string{heading}
	for _, u := range r.Unmanaged {
		if u.Generated {
			continue
		}
		id := cmp.Or(u.ID, u.Name, "(no ID)")
		where := u.Address
		if u.Deposed != "" {
			where += ", deposed " + u.Deposed
		}
		if u.SameIDAs != "" {
			where += "; " + u.SameIDAs + " has the same ID, and stays"
		}
		lines = append(lines, termtext.Line("  "+id+"  ("+where+")"))
	}
	if len(lines) > 1 {
		d.note("%s", strings.Join(lines, "\n"))
	}
	d.Notes = append(d.Notes, lostValues(r.lost)...)
}
