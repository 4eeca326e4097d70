package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// blockedMove is a moved block that Terraform did not carry out, since the state has something at its destination.
type blockedMove struct {
	from *subject
	to   statefile.Addr
	// obstacles are what is there: in the instance, or else in the resource or module that the block names.
	obstacles []*subject
}

// findBlockedMoves goes by the configuration, since a saved plan does not keep Terraform's warning.
func (e *engine) findBlockedMoves(ctx context.Context) {
	destroyed := slices.DeleteFunc(slices.Clone(e.subjects), func(s *subject) bool { return s.Kind != tfplan.KindDestroy || s.ref.Deposed != "" })
	if len(destroyed) == 0 || e.Config == nil {
		return
	}
	e.config = e.Config(ctx)
	if e.config == nil {
		return
	}
	for _, s := range destroyed {
		to, err := e.config.Destined(s.ref.Addr)
		if err != nil || to == s.ref.Addr {
			continue
		}
		obstacles := e.obstacles(s.ref.Addr, to)
		if len(obstacles) == 0 {
			continue // The block is newer than the plan.
		}
		s.blocked = &blockedMove{from: s, to: to, obstacles: obstacles}
		if created := e.byRef[statefile.Ref{Addr: to}]; created != nil && created.Kind == tfplan.KindCreate {
			created.blocked = s.blocked
		}
	}
}

// obstacles looks at ever wider surroundings of to, for as long as they do not hold from as well.
func (e *engine) obstacles(from, to statefile.Addr) []*subject {
	if s := e.byRef[statefile.Ref{Addr: to}]; s != nil && s.values[recorded] != nil {
		return []*subject{s}
	}
	scopes := []statefile.Addr{to.Resource()}
	var module statefile.Module
	for _, step := range to.Module.Steps() {
		module = module.Child(step.Name, step.Key)
		call := statefile.Addr{Module: module}
		scopes = slices.Insert(scopes, 1, call)
	}
	if len(scopes) > 1 {
		scopes = append(scopes, statefile.Addr{Module: to.Module.Config()})
	}
	for _, scope := range scopes {
		if scope.Contains(from) {
			break
		}
		if found := e.storedWithin(scope); len(found) > 0 {
			return found
		}
	}
	return nil
}

// storedWithin remembers its answers, since all the objects of a module have the same obstacles.
func (e *engine) storedWithin(scope statefile.Addr) []*subject {
	found, known := e.within[scope]
	if known {
		return found
	}
	for _, s := range e.subjects {
		if scope.Contains(s.ref.Addr) && e.State.Object(s.storedAt) != nil {
			found = append(found, s)
		}
	}
	e.within[scope] = found
	return found
}

func (e *engine) blockedReason(move *blockedMove) Reason {
	from := move.from.storedAt.Addr
	var obstacles []string
	for _, s := range move.obstacles {
		obstacles = append(obstacles, s.ref.Addr.String())
	}
	r := reason(MoveBlocked, fmt.Sprintf("A moved block sends %s to %s, but Terraform could not move it, because the state already has %s. An apply would destroy it.",
		from, move.to, some(obstacles)))
	r.Related = append([]string{from.String()}, obstacles[:min(len(obstacles), mostRelated)]...)

	occupant := move.obstacles[0]
	if occupant.ref != (statefile.Ref{Addr: move.to}) {
		r.Cures = []Cure{e.surgeon("To make this move yourself", "mv", from.String(), move.to.String())}
		if e.movesWithItsModule(from, move.to) {
			r.Cures = append(r.Cures, e.surgeon("Or for all of its module", "mv", string(from.Module)+".*", string(move.to.Module)+".*"))
		}
		return r
	}
	old := e.State.Object(move.from.storedAt)
	other := e.State.Object(occupant.storedAt)
	if old != nil && other != nil && identity.OneObject(old, other) {
		r.Text += " Both addresses record one real object."
		r.Cures = e.forget("To keep it, forget the old record", move.from)
		return r
	}
	r.Text += " Only one of the two can have that address."
	r.Cures = append(e.forget("To keep the one that is there, and leave this one unmanaged", move.from), e.apply("To keep the one that is there, and destroy this one"))
	if len(e.storedWithin(move.to.Resource())) == 1 && from.Module == move.to.Module {
		r.Cures = append(r.Cures, e.makeWay(other)...)
	}
	return r
}

// makeWay offers to forget the object at a move's destination. The one that takes its place may not fit
// the block, or what refers to it, so only a trial can tell what the command needs.
func (e *engine) makeWay(occupant *statefile.Object) []Cure {
	if e.VerifyWithout == nil || occupant == nil {
		return nil
	}
	verdict, err := e.VerifyWithout(e.State, occupant)
	if err != nil || verdict.Plan == nil {
		return nil
	}
	when := "To let this one move, and leave the other unmanaged"
	words := []string{"rm", occupant.Addr().String()}
	switch {
	case verdict.Failed():
		when += ", although the next apply then changes " + some(objected(verdict))
		words = append(words, hint.Words(hint.Verify.To(string(verify.Off)))...)
	case !verdict.Allows():
		when += ", although no plan can tell what follows"
		words = append(words, hint.Words(hint.AllowUnverified.On())...)
	}
	return []Cure{e.surgeon(when, words...)}
}

// mostRelated bounds a list that each object of a large module repeats.
const mostRelated = 10

// movesWithItsModule reports that one pattern can move several objects, each to the free address that the moved blocks give it.
func (e *engine) movesWithItsModule(from, to statefile.Addr) bool {
	modules := tfconfig.Move{From: string(from.Module), To: string(to.Module)}
	if modules.From == "" || modules.To == "" || strings.ContainsAny(modules.From+modules.To, `*$\`) {
		return false
	}
	fits, known := e.wholeModules[modules]
	if known {
		return fits
	}
	objects := e.State.Select(statefile.Addr{Module: from.Module})
	fits = len(objects) > 1
	for _, o := range objects {
		rest, inside := strings.CutPrefix(o.Addr().String(), modules.From+".")
		destined, err := e.config.Destined(o.Addr())
		if !inside || err != nil || destined.String() != modules.To+"."+rest || len(e.State.Select(destined)) > 0 {
			fits = false
			break
		}
	}
	e.wholeModules[modules] = fits
	return fits
}
