package op

import (
	"fmt"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Taint marks the current objects at some addresses or patterns for replacement.
type Taint struct{ Addresses []string }

// Untaint clears that mark.
type Untaint struct{ Addresses []string }

// Apply implements Op.
func (t Taint) Apply(d *Draft) error {
	tainted, err := d.setTainted(t.Addresses, true)
	if err != nil {
		return err
	}
	dependants := sync.OnceValue(func() map[statefile.Addr]bool { return d.dependantsOf(tainted) })
	d.expect(func(c tfplan.Change) bool {
		if c.Kind == tfplan.KindOutputOnly || c.Kind == tfplan.KindRead {
			return true // A state does not record what these depend on.
		}
		if c.Kind != tfplan.KindReplace && c.Kind != tfplan.KindUpdate {
			return false
		}
		return tainted[c.StoredAddr] || dependants()[c.StoredAddr.Config()]
	})
	return nil
}

// Apply implements Op.
func (u Untaint) Apply(d *Draft) error {
	_, err := d.setTainted(u.Addresses, false)
	return err
}

// setTainted passes over data sources and deposed objects, unless an argument selects nothing else.
func (d *Draft) setTainted(args []string, tainted bool) (map[statefile.Addr]bool, error) {
	var all problems
	chosen := map[statefile.Addr]bool{}
	for _, arg := range args {
		found, err := d.find(arg)
		fits := false
		for _, m := range found {
			if ref := m.Object.Ref(); ref.Deposed == "" && ref.Addr.Mode == statefile.Managed {
				chosen[ref.Addr] = true
				fits = true
			}
		}
		if err == nil && !fits {
			err = fmt.Errorf("%s selects only data sources or deposed objects, which are never replaced", arg)
		}
		all.add(err)
		if all.full() {
			break
		}
	}
	if err := all.err(); err != nil {
		return nil, err
	}
	for addr := range chosen {
		all.add(d.Editor.SetTainted(statefile.Ref{Addr: addr}, tainted))
	}
	return chosen, all.err()
}

// dependantsOf returns the resources whose dependency records lead, in any number of steps, to one of instances.
func (d *Draft) dependantsOf(instances map[statefile.Addr]bool) map[statefile.Addr]bool {
	users := map[string][]statefile.Addr{}
	for _, o := range d.Editor.Select(statefile.Addr{}) {
		for _, dependency := range o.Dependencies() {
			users[dependency] = append(users[dependency], o.Addr().Config())
		}
	}
	var queue []statefile.Addr
	for addr := range instances {
		queue = append(queue, addr.Config())
	}
	dependants := map[statefile.Addr]bool{}
	reach := func(name string) {
		for _, user := range users[name] {
			if !dependants[user] {
				queue = append(queue, user)
				dependants[user] = true
			}
		}
		delete(users, name)
	}
	for i := 0; i < len(queue); i++ {
		reach(queue[i].String())
		// Old states record a dependency on a whole module.
		for _, module := range callsAround(queue[i]) {
			reach(string(module))
		}
	}
	return dependants
}
