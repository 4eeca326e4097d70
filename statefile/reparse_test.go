package statefile_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reading spells all that was read, and what an edit of every object makes of it.
func reading(state *statefile.State, err error) (lines []string) {
	if err != nil {
		return []string{err.Error()}
	}
	lines = []string{fmt.Sprint(state.Version(), state.Serial(), state.Lineage())}
	var moves []statefile.Move
	for _, o := range state.Objects() {
		lines = append(lines, fmt.Sprint(o.Ref(), o.Provider(), o.Tainted(), o.IsFlat(), o.Dependencies(), string(o.Attributes()), string(o.JSON())))
		to := o.Ref()
		to.Addr.Name += "x"
		moves = append(moves, statefile.Move{From: o.Ref(), To: to})
	}
	if e, err := state.Edit(); err == nil && e.Move(moves...) == nil {
		data, _ := e.Bytes()
		lines = append(lines, string(data))
	}
	return lines
}

func TestReparseAgreesWithParse(t *testing.T) {
	names := []string{"damaged/clean.tfstate", "states/tofu.tfstate", "states/v1.tfstate", "legacy/local-012/terraform.tfstate"}
	rapid.Check(t, func(r *rapid.T) {
		before := parse(r, fixture(t, rapid.SampledFrom(names).Draw(r, "source")))
		e, model := editor(r, before.Bytes()), idsByInstance(before)
		for range rapid.IntRange(0, 3).Draw(r, "edits") {
			randomEdit(r, e, model)
		}
		data, err := e.Bytes()
		if err != nil {
			return
		}
		equal(r, reading(before.Reparse(data)), reading(statefile.Parse(data)))
		for range 20 {
			at := rapid.IntRange(0, len(data)-1).Draw(r, "offset")
			damage := rapid.SampledFrom([]string{"", `"`, ",", "}", "]", "{", "x", " "}).Draw(r, "damage")
			damaged := slices.Concat(data[:at], []byte(damage), data[at+1:])
			equal(r, reading(before.Reparse(damaged)), reading(statefile.Parse(damaged)))
		}
	})
}
