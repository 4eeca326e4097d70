package verb

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

// Unset is `unset`.
type Unset struct {
	deposed                  string
	field, sensitive, remove bool
}

// Spec implements Verb.
func (*Unset) Spec() Spec {
	return Spec{
		Command: "unset", Action: "unset", Usage: "ADDR PATH",
		Operands: []Operand{Address, Path}, Required: 2,
		Short: "Clear a stored attribute, field or sensitivity mark",
		Long: `Make an attribute null, or remove a map's key, a list's element or an attribute
that the provider's schema lacks. Sensitivity marks follow their values.`,
		Example: `  tfsurgeon unset aws_instance.web tags.Owner
  tfsurgeon unset aws_security_group.web 'ingress[2]'
  tfsurgeon unset aws_s3_bucket.logs --field identity
  tfsurgeon unset aws_instance.web user_data --sensitive`,
	}
}

// Declare implements Verb.
func (u *Unset) Declare(flags Flags) {
	flags.StringVar(&u.deposed, "deposed", "", deposedUsage)
	flags.BoolVar(&u.field, "field", false, fieldUsage)
	flags.BoolVar(&u.sensitive, "sensitive", false, "remove the sensitivity marks of PATH, and keep its value")
	flags.BoolVar(&u.remove, "remove", false, "take an attribute out instead of making it null")
	cmdline.Exclusive(flags.FlagSet, "field", "sensitive", "remove")
}

// Read implements Verb.
func (u *Unset) Read(operands []string, _ Input) (Edit, error) {
	if _, err := readPath(operands[1]); err != nil {
		return Edit{}, err
	}
	place := op.Place{Address: operands[0], Deposed: u.deposed, Path: operands[1]}
	switch {
	case u.field:
		return editOf(op.UnsetField{Place: place})
	case u.sensitive:
		return editOf(op.Unmark{Place: place})
	}
	return editOf(op.Unset{Place: place, Remove: u.remove})
}

// Spell implements Verb.
func (*Unset) Spell(edit op.Op) (Words, bool) {
	var words Words
	switch edit := edit.(type) {
	case op.Unset:
		words = placeWords(edit.Place)
		words.addSwitch("remove", edit.Remove)
	case op.UnsetField:
		words = placeWords(edit.Place)
		words.addSwitch("field", true)
	case op.Unmark:
		words = placeWords(edit.Place)
		words.addSwitch("sensitive", true)
	default:
		return words, false
	}
	return words, true
}
