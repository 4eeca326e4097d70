package op

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// RootModule stands for the root module as either end of a move.
const RootModule = "."

// Move makes all its pairs at once, so swaps and chains need no order.
type Move struct {
	Pairs []Pair
	// Retype lets an object become one of another resource type.
	Retype bool
}

// Pair moves an instance, a resource or a module. From may be a pattern. To may hold its
// captures, as $1 or *, and an attribute of each object, as ${.PATH}.
type Pair struct {
	From, To string
	// Origin, such as "moves.txt:3", starts the pair's errors.
	Origin string
}

// Apply implements Op.
func (m Move) Apply(d *Draft) error {
	moves, relocations, err := m.Resolve(d)
	if err == nil && m.Retype && slices.ContainsFunc(moves, changesType) {
		moves, relocations = m.withKnownTypes(d, moves, relocations)
		err = d.retype(moves)
	} else if err == nil {
		err = d.Editor.Move(moves...)
	}
	var all problems
	all.add(err)
	if errors.Is(err, statefile.ErrOtherType) {
		return hint.Repeat(all.err(), "To change the type", hint.Retype.On())
	}
	if err != nil {
		return all.err()
	}
	d.Relocations = append(d.Relocations, relocations...)
	d.noteMixedKeys(moves)
	return d.followProviders(moves)
}

// Resolve says where each object would go, and changes nothing.
func (m Move) Resolve(d *Draft) (moves []statefile.Move, relocations []tfconfig.Relocation, err error) {
	moves, relocations, err = m.ResolveAll(d)
	return moves, slices.DeleteFunc(relocations, func(r tfconfig.Relocation) bool { return r.From == r.To }), err
}

// ResolveAll is Resolve with the relocations that keep their address, as those to another state may.
func (m Move) ResolveAll(d *Draft) (moves []statefile.Move, relocations []tfconfig.Relocation, err error) {
	var all problems
	stated := map[tfconfig.Relocation]bool{}
	for _, pair := range m.Pairs {
		err := pair.resolve(d, func(o *statefile.Object, to statefile.Addr, r tfconfig.Relocation) {
			moves = append(moves, statefile.Move{From: o.Ref(), To: statefile.Ref{Addr: to, Deposed: o.Ref().Deposed}})
			if !stated[r] {
				relocations = append(relocations, r)
				stated[r] = true
			}
		})
		if err != nil && pair.Origin != "" {
			err = fmt.Errorf("%s: %w", pair.Origin, err)
		}
		all.add(err)
		if all.full() {
			break
		}
	}
	return moves, relocations, all.err()
}

func (p Pair) resolve(d *Draft, yield func(*statefile.Object, statefile.Addr, tfconfig.Relocation)) error {
	to, err := parseTemplate(p.To)
	if err != nil {
		return err
	}
	found, err := p.sources(d, to)
	if err != nil {
		return err
	}
	placed := false
	// possible holds the moves that are known to take at least one object.
	possible := map[tfconfig.Relocation]bool{}
	for _, m := range found {
		from, captures := p.scopeOf(m, to)
		target, err := to.address(d, m.Object, captures)
		if err != nil {
			return err
		}
		if p.From == RootModule && target.IsModule() && target.Module != "" && target.Contains(m.Object.Addr()) {
			continue // It is there already.
		}
		addr, relocation, ok := place(m.Object.Addr(), from, target)
		if !ok && from.IsModule() && !target.IsModule() {
			return fmt.Errorf("%s is a module, and cannot become the resource %s", m.Scope, target)
		}
		if ok {
			placed = true
			yield(m.Object, addr, relocation)
			continue
		}
		if possible[tfconfig.Relocation{From: from, To: target}] {
			continue
		}
		if err := checkTakesAny(d, from, target); err != nil {
			return err
		}
		possible[tfconfig.Relocation{From: from, To: target}] = true
	}
	if !placed {
		return fmt.Errorf("everything is in %s already", p.To)
	}
	return nil
}

// checkTakesAny refuses a move that would leave every instance alone.
func checkTakesAny(d *Draft, from, target statefile.Addr) error {
	for _, o := range d.Editor.Select(from) {
		if _, _, ok := place(o.Addr(), from, target); ok {
			return nil
		}
	}
	if target == (statefile.Addr{}) {
		return fmt.Errorf("%s has instances with keys, and only one can become the root module; name it", from)
	}
	return fmt.Errorf("%s has instances with keys, so it cannot become the one instance %s; name one of them, or leave out the key", from, target)
}

func (p Pair) sources(d *Draft, to template) ([]selector.Match, error) {
	switch {
	case p.From == RootModule:
		return d.lookUp("*")
	case to.numbered() && strings.Contains(p.From, "*"):
		return d.catalog().addresses().FindPattern(selector.RespellKeys(p.From))
	}
	return d.find(p.From)
}

// scopeOf returns what a match names. A star at the end of a pattern stands for a name, not
// for the key after it, and a destination that reads attributes takes instances one by one.
func (p Pair) scopeOf(m selector.Match, to template) (statefile.Addr, []string) {
	addr := m.Object.Addr()
	captures := m.Captures
	if p.From == RootModule {
		return statefile.Addr{}, nil
	}
	scope, _ := statefile.ParseAddr(m.Scope) // It is the start of a stored address.
	if last := len(captures) - 1; last >= 0 && strings.HasSuffix(p.From, "*") && scope == addr {
		if name, cut := strings.CutSuffix(captures[last], addr.Key.String()); cut {
			scope = addr.Resource()
			captures = append(captures[:last:last], name)
		}
	}
	if to.readsAttributes() {
		scope = addr
	}
	return scope, captures
}

// place returns where the instance at addr goes when from, which contains it, moves to target.
// It is false if the move leaves that instance alone.
func place(addr, from, target statefile.Addr) (statefile.Addr, tfconfig.Relocation, bool) {
	moved := addr
	switch {
	case from.IsModule() && !target.IsModule():
		return addr, tfconfig.Relocation{}, false
	case from.IsModule():
		var ok bool
		if moved.Module, ok = rebase(addr.Module, from.Module, target.Module); !ok {
			return addr, tfconfig.Relocation{}, false
		}
		// A moved block cannot name the root module.
		if from.Module == "" || target.Module == "" {
			return moved, tfconfig.Relocation{From: addr.Resource(), To: moved.Resource()}, true
		}
		return moved, tfconfig.Relocation{From: from, To: target}, true
	case target.IsModule():
		moved.Module = target.Module
		target = from
		target.Module = moved.Module
		return moved, tfconfig.Relocation{From: from, To: target}, true
	case from.Key.IsZero() && target.Key.IsZero():
		moved = target
		moved.Key = addr.Key
		return moved, tfconfig.Relocation{From: from, To: target}, true
	}
	return target, tfconfig.Relocation{From: from, To: target}, addr == from
}

// rebase replaces the start of a module's path. An instance's key can go only to a module call without one.
func rebase(module, from, to statefile.Module) (statefile.Module, bool) {
	rest := strings.TrimPrefix(string(module), string(from))
	if strings.HasPrefix(rest, "[") {
		return to + statefile.Module(rest), to != "" && !strings.HasSuffix(string(to), "]")
	}
	rest = strings.TrimPrefix(rest, ".")
	if rest != "" && to != "" {
		rest = "." + rest
	}
	return to + statefile.Module(rest), true
}

func (d *Draft) noteMixedKeys(moves []statefile.Move) {
	if d.Stepwise {
		return
	}
	arrivals := make([]statefile.Addr, len(moves))
	for i, move := range moves {
		arrivals[i] = move.To.Addr
	}
	d.Notes = append(d.Notes, mixedKeys(arrivals, d.Editor.Select)...)
}
