package verb

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

// Promote is `promote`.
type Promote struct {
	deposed string
	// needsKey is set in a script. A command goes on without one, so that its error can list the keys.
	needsKey bool
}

// Spec implements Verb.
func (*Promote) Spec() Spec {
	return Spec{
		Command: "promote", Action: "promote", Usage: "ADDR --deposed KEY",
		Operands: []Operand{Address}, Required: 1,
		Short:   "Make a deposed object the current one",
		Long:    "Make a deposed object its instance's current one. The current one becomes deposed, under the same key.",
		Example: "  tfsurgeon promote aws_instance.web --deposed 1a2b3c4d",
	}
}

// Declare implements Verb.
func (p *Promote) Declare(flags Flags) {
	flags.StringVar(&p.deposed, "deposed", "", "promote the deposed object with this `KEY`")
	p.needsKey = flags.InScript
}

// Read implements Verb.
func (p *Promote) Read(operands []string, _ Input) (Edit, error) {
	if p.needsKey && p.deposed == "" {
		return Edit{}, cmdline.Errorf("promote needs --deposed KEY")
	}
	return editOf(op.Promote{Address: operands[0], Deposed: p.deposed})
}

// Spell implements Verb.
func (*Promote) Spell(edit op.Op) (Words, bool) {
	promote, ok := edit.(op.Promote)
	words := Words{Operands: []string{promote.Address}}
	words.addValue("deposed", promote.Deposed)
	return words, ok
}
