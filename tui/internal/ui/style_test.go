package ui

import (
	"slices"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestWrapKeepsFlagsWholeAndIndents(t *testing.T) {
	got := Wrap("  run repair with --restore-this 本番ネットワーク\nshort", 24)
	if want := []string{"  run repair with", "    --restore-this", "    本番ネットワーク", "short"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFitIsExactWithWideCharacters(t *testing.T) {
	for width := range 12 {
		if got := ansi.StringWidth(Fit(Red.Render("本番a本番"), width)); got != width {
			t.Errorf("%d cells, want %d", got, width)
		}
	}
}

func TestCursorStaysInItsWindow(t *testing.T) {
	var c Cursor
	for _, count := range []int{100, 3, 0, 100} {
		for _, index := range []int{0, 99, 50, 49, 2} {
			c.Index = index
			if from, to := c.Window(count, 10); to-from != min(count, 10) || count > 0 && (c.Index < from || c.Index >= to) {
				t.Errorf("row %d of %d is not in [%d, %d)", c.Index, count, from, to)
			}
		}
	}
}
