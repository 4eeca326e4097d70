package differential

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

// edit is one command. Its words leave out the program's name.
type edit struct {
	words []string
	op    op.Op
	// emit asks for blocks in place of a write to the state. A script has no such action.
	emit bool
}

func move(addresses ...string) edit {
	var pairs []op.Pair
	for pair := range slices.Chunk(addresses, 2) {
		pairs = append(pairs, op.Pair{From: pair[0], To: pair[1]})
	}
	return edit{words: append([]string{"mv"}, addresses...), op: op.Move{Pairs: pairs}}
}

func forget(address string) edit {
	return edit{words: []string{"rm", address}, op: op.Remove{Addresses: []string{address}}}
}

func taint(address string) edit {
	return edit{words: []string{"taint", address}, op: op.Taint{Addresses: []string{address}}}
}

func untaint(address string) edit {
	return edit{words: []string{"untaint", address}, op: op.Untaint{Addresses: []string{address}}}
}

func set(address, path, value string) edit {
	return edit{words: []string{"set", address, path, value}, op: op.Set{Place: op.Place{Address: address, Path: path}, Value: op.Literal{Text: value}}}
}

// scenario is a situation, and what a user does about it.
type scenario struct {
	name   string
	config config
	// damage, unless nil, is done to the state first.
	damage *edit
	edit   edit
	right  bool
}

// dice makes a scenario from the configuration that was applied and the one that is there now.
type dice struct {
	*rand.Rand
	applied, now config
	workspace    string
	idOf         func(address string) string
}

// pick returns a block that has been applied, as it is now.
func (d *dice) pick(fits func(block) bool) *block {
	for _, i := range d.Perm(len(d.applied)) {
		if fits == nil || fits(d.now[i]) {
			return &d.now[i]
		}
	}
	return nil
}

func (d *dice) instance(b *block) string {
	instances := b.instances(d.workspace)
	return instances[d.IntN(len(instances))]
}

func (d *dice) roll(right bool) scenario {
	kinds := []func(bool) (scenario, bool){d.rename, d.renameTwo, d.rekey, d.deleteBlock, d.mark, d.value}
	for {
		if s, possible := kinds[d.IntN(len(kinds))](right); possible {
			s.config, s.right = d.now, right
			return s
		}
	}
}

func (d *dice) rename(right bool) (scenario, bool) {
	b := d.pick(nil)
	old := b.resource()
	b.name += "_renamed"
	var s scenario
	switch {
	case right:
		s = scenario{name: "rename", edit: move(old, b.resource())}
	case d.IntN(2) == 0:
		return scenario{name: "forget what was renamed", edit: forget(old)}, true
	default:
		s = scenario{name: "move to a typo", edit: move(old, b.resource()+"x")}
	}
	s.edit.emit = d.IntN(4) == 0
	return s, true
}

func (d *dice) renameTwo(right bool) (scenario, bool) {
	a := d.pick(nil)
	b := d.pick(func(b block) bool { return b.role != a.role && b.repeats == a.repeats })
	if b == nil {
		return scenario{}, false
	}
	oldA, oldB := a.resource(), b.resource()
	if !right && d.IntN(2) == 0 {
		return scenario{name: "swap", edit: move(oldA, oldB, oldB, oldA)}, true
	}
	a.name += "_renamed"
	b.name += "_renamed"
	if right {
		return scenario{name: "rename two", edit: move(oldA, a.resource(), oldB, b.resource())}, true
	}
	return scenario{name: "rename two crosswise", edit: move(oldA, b.resource(), oldB, a.resource())}, true
}

func (d *dice) rekey(right bool) (scenario, bool) {
	b := d.pick(func(b block) bool { return b.repeats == byCount })
	if b == nil {
		return scenario{}, false
	}
	from := b.instances(d.workspace)
	b.repeats = byKey
	to := b.instances(d.workspace)
	s := scenario{name: "count to for_each"}
	// Blocks that are right here are wrong in the other workspace, where each index is another key.
	emit := !right && d.IntN(2) == 0
	if emit {
		s.name += ", as blocks"
	} else if !right {
		s.name += ", out of order"
		slices.Reverse(to)
	}
	var addresses []string
	for i := range from {
		addresses = append(addresses, from[i], to[i])
	}
	s.edit = move(addresses...)
	s.edit.emit = emit
	return s, true
}

func (d *dice) deleteBlock(right bool) (scenario, bool) {
	if !right {
		return scenario{name: "forget what is declared", edit: forget(d.instance(d.pick(nil)))}, true
	}
	b := d.pick(func(b block) bool { return !d.now.isUsed(b.role) })
	if b == nil {
		return scenario{}, false
	}
	deleted := *b
	d.now = slices.DeleteFunc(d.now, func(other block) bool { return other.role == deleted.role })
	s := scenario{name: "forget what was deleted", edit: forget(deleted.resource())}
	s.edit.emit = d.IntN(4) == 0
	return s, true
}

func (d *dice) mark(right bool) (scenario, bool) {
	address := d.instance(d.pick(nil))
	switch {
	case !right:
		return scenario{}, false
	case d.IntN(2) == 0:
		return scenario{name: "taint", edit: taint(address)}, true
	}
	return scenario{name: "untaint", damage: new(taint(address)), edit: untaint(address)}, true
}

func (d *dice) value(right bool) (scenario, bool) {
	b := d.pick(nil)
	address := d.instance(b)
	path := []string{"input.role", "output.role"}[d.IntN(2)]
	if right {
		return scenario{name: "correct " + path, damage: new(set(address, path, "damaged")), edit: set(address, path, b.role)}, true
	}
	switch d.IntN(3) {
	case 0:
		other := d.pick(func(other block) bool { return other.role != b.role })
		return scenario{name: "take another's ID", edit: set(address, "id", d.idOf(d.instance(other)))}, true
	case 1:
		return scenario{name: "spoil triggers_replace", edit: set(address, "triggers_replace[0]", "99")}, true
	}
	return scenario{name: "spoil " + path, edit: set(address, path, "wrong")}, true
}

func (e edit) String() string {
	if e.emit {
		return strings.Join(e.words, " ") + " --emit"
	}
	return strings.Join(e.words, " ")
}
