package testenv

import (
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
)

// WithHints is an error's message and its hints, as a command that took every flag would print them.
func WithHints(err error) string {
	return strings.TrimSuffix(fmt.Sprint(err)+"\n"+hint.Text(everyFlag{}, err), "\n")
}

type everyFlag struct{}

func (everyFlag) Spell(choices ...hint.Choice) string { return hint.Flags(choices...) }

func (everyFlag) Repeat(choices ...hint.Choice) string {
	return "tfsurgeon ... " + hint.Flags(choices...)
}
