package verb

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

// Remove is `rm`.
type Remove struct {
	deposed    string
	allDeposed bool
}

// Spec implements Verb.
func (*Remove) Spec() Spec {
	return Spec{
		Command: "rm", Action: "forget", Usage: "[ADDR...]", ActionUsage: "ADDR...",
		Operands: []Operand{Address}, Required: 1, Repeats: true,
		Short: "Forget objects or outputs, without destroying anything",
		Long: `Forget instances, resources, modules or outputs. The real objects go on existing,
so their IDs are listed. Delete their blocks from the configuration first.

The filters are those of 'list'. They narrow the addresses, or with none the whole
state. It is an error if nothing passes.`,
		Example: `  tfsurgeon rm aws_instance.old 'module.legacy_*' output.password
  tfsurgeon rm aws_instance.web --deposed 1a2b3c4d
  tfsurgeon rm --provider kubernetes.old
  tfsurgeon rm module.app --type 'aws_iam_*' --where tags.team=web
  tfsurgeon rm module.network --emit`,
		Key: Key{Press: "d", Label: "forget", Meaning: "forget; the real object stays"},
	}
}

// Declare implements Verb.
func (r *Remove) Declare(flags Flags) {
	flags.StringVar(&r.deposed, "deposed", "", "forget only the deposed object with this `KEY`")
	flags.BoolVar(&r.allDeposed, "all-deposed", false, "forget only deposed objects")
	cmdline.Exclusive(flags.FlagSet, "deposed", "all-deposed")
}

// Read implements Verb.
func (r *Remove) Read(operands []string, _ Input) (Edit, error) { return editOf(r.Op(operands)) }

// Op is the op that Read makes.
func (r *Remove) Op(addresses []string) op.Remove {
	return op.Remove{Addresses: addresses, Deposed: r.deposed, AllDeposed: r.allDeposed}
}

// Spell implements Verb.
func (*Remove) Spell(edit op.Op) (Words, bool) {
	remove, ok := edit.(op.Remove)
	words := Words{Operands: remove.Addresses}
	words.addValue("deposed", remove.Deposed)
	words.addSwitch("all-deposed", remove.AllDeposed)
	return words, ok && remove.Filter.IsZero()
}
