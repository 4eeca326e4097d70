package op

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func parseState(t *testing.T, text string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func draftOf(t *testing.T, state *statefile.State) *Draft {
	t.Helper()
	editor, err := state.Edit()
	if err != nil {
		t.Fatal(err)
	}
	return &Draft{Editor: editor}
}

// stateOf returns the state as the draft would store it.
func stateOf(t *testing.T, d *Draft) *statefile.State {
	t.Helper()
	state, err := edited(d.Editor)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// pairsOf takes sources and destinations in turn.
func pairsOf(words string) (pairs []Pair) {
	for ends := range slices.Chunk(strings.Fields(words), 2) {
		pairs = append(pairs, Pair{From: ends[0], To: ends[1]})
	}
	return pairs
}
