package verb

import "github.com/tfsurgeon/tfsurgeon/internal/edit/op"

const taintCovers = " A resource, a module or a pattern covers all its instances,\nbut no data source and no deposed object."

// Taint is `taint`.
type Taint struct{}

// Spec implements Verb.
func (*Taint) Spec() Spec {
	return Spec{
		Command: "taint", Action: "taint", Usage: "ADDR...",
		Operands: []Operand{Address}, Required: 1, Repeats: true,
		Short:   "Mark objects for replacement",
		Long:    "Mark objects for replacement." + taintCovers,
		Example: "  tfsurgeon taint 'aws_instance.web[0]' module.workers",
		Key:     Key{Press: "t", Label: "taint", Meaning: "taint or untaint"},
	}
}

// Declare implements Verb.
func (*Taint) Declare(Flags) {}

// Read implements Verb.
func (*Taint) Read(operands []string, _ Input) (Edit, error) {
	return editOf(op.Taint{Addresses: operands})
}

// Spell implements Verb.
func (*Taint) Spell(edit op.Op) (Words, bool) {
	taint, ok := edit.(op.Taint)
	return Words{Operands: taint.Addresses}, ok
}

// Untaint is `untaint`. In the TUI it shares the key of Taint.
type Untaint struct{}

// Spec implements Verb.
func (*Untaint) Spec() Spec {
	return Spec{
		Command: "untaint", Action: "untaint", Usage: "ADDR...",
		Operands: []Operand{Address}, Required: 1, Repeats: true,
		Short:   "Clear the mark for replacement",
		Long:    "Clear the mark for replacement." + taintCovers,
		Example: "  tfsurgeon untaint 'aws_instance.web[0]' module.workers",
	}
}

// Declare implements Verb.
func (*Untaint) Declare(Flags) {}

// Read implements Verb.
func (*Untaint) Read(operands []string, _ Input) (Edit, error) {
	return editOf(op.Untaint{Addresses: operands})
}

// Spell implements Verb.
func (*Untaint) Spell(edit op.Op) (Words, bool) {
	untaint, ok := edit.(op.Untaint)
	return Words{Operands: untaint.Addresses}, ok
}
