package op

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// compose joins each relocation to one of an earlier step that ends where it starts, and drops round trips.
// Those of one step are made at once, so they never join each other.
func compose(steps [][]tfconfig.Relocation) (direct []tfconfig.Relocation) {
	for _, step := range steps {
		onward := routesOf(step)
		joined := map[statefile.Addr]bool{}
		for i, r := range direct {
			if to, goesOn := onward[r.To]; goesOn {
				joined[r.To] = true
				direct[i].To = to
			}
		}
		for _, r := range step {
			if !joined[r.From] {
				direct = append(direct, r)
			}
		}
		direct = slices.DeleteFunc(direct, func(r tfconfig.Relocation) bool { return r.From == r.To })
	}
	return direct
}

// leadAlike reports whether direct takes every object where the steps do. It may not where
// an address on the way held other objects too, or meant one instance and now means all.
func leadAlike(state *statefile.State, direct []tfconfig.Relocation, steps [][]tfconfig.Relocation) bool {
	atOnce := routesOf(direct)
	inTurn := make([]routes, len(steps))
	for i, step := range steps {
		inTurn[i] = routesOf(step)
	}
	return !slices.ContainsFunc(state.Objects(), func(o *statefile.Object) bool {
		want := o.Addr()
		for _, step := range inTurn {
			want, _ = step.follow(want)
		}
		got, _ := atOnce.follow(o.Addr())
		return got != want
	})
}

func routesOf(relocations []tfconfig.Relocation) routes {
	all := routes{}
	for _, r := range relocations {
		all[r.From] = r.To
	}
	return all
}
