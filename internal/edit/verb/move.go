package verb

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

// Move is `mv`. The command adds other ways to give the pairs, and other states to move to.
type Move struct {
	keyFrom string
	retype  bool
}

// Spec implements Verb.
func (*Move) Spec() Spec {
	return Spec{
		Command: "mv", Action: "move",
		Usage: "{SRC DST | --from FILE | --infer}", ActionUsage: "SRC DST [SRC DST...]",
		Operands: []Operand{Address, Address}, Required: 2, Repeats: true,
		Short: "Move instances, resources or modules to other addresses or states",
		Long: `Move instances, resources or whole modules. Dependency records and check results follow.

"." is the root module, and a resource moved to a module keeps its name. Each * in
SRC is a capture, which DST repeats as * or $1. In DST, ${.PATH} is an attribute
of the object. The pairs of --from all happen at once, so they can swap and shift.

With --retype, an object can change its type. With --write-config, the blocks and all
references to them follow, in the same transaction.

With --to, the objects go to another state, which splits or joins states. Both are
locked and verified, and the destination is written first. Pairs are then taken in
order. If the command is interrupted, repeat it. With --write-config too, the root
module is split: DIR may be new, and references that cross go through outputs.

After a refactor, --infer pairs the plan's destroys with its creates, and says why
the rest did not match. It exits 2 if a type is still both destroyed and created.`,
		Example: `  tfsurgeon mv aws_instance.old aws_instance.new
  tfsurgeon mv 'aws_iam_*' module.iam
  tfsurgeon mv module.network .
  tfsurgeon mv 'aws_sqs_queue.q["*"]' 'module.queue["$1"].aws_sqs_queue.this'
  tfsurgeon mv aws_subnet.private aws_subnet.private --key-from availability_zone
  tfsurgeon mv --from moves.txt --emit
  tfsurgeon mv 'kubernetes_*.*' 'kubernetes_${1}_v1.$2' --retype --write-config
  tfsurgeon mv module.apps . --to ../apps
  tfsurgeon mv module.network module.network --to ../network --write-config
  tfsurgeon mv --infer --ignore aws_instance.tags.Name`,
		Key: Key{Press: "m", Label: "move", Meaning: "move or rename, also by a pattern"},
	}
}

// Declare implements Verb.
func (m *Move) Declare(flags Flags) {
	flags.StringVar(&m.keyFrom, "key-from", "", "key each instance by its attribute at `PATH`")
	flags.BoolVar(&m.retype, "retype", false, "let the objects change their resource type")
}

// Read implements Verb.
func (m *Move) Read(operands []string, _ Input) (Edit, error) {
	if len(operands)%2 != 0 {
		return Edit{}, cmdline.Errorf("the last source has no destination")
	}
	var pairs []op.Pair
	for pair := range slices.Chunk(operands, 2) {
		pairs = append(pairs, op.Pair{From: pair[0], To: pair[1]})
	}
	return editOf(m.Op(pairs))
}

// Op is the op that Read makes. It takes the pairs over.
func (m *Move) Op(pairs []op.Pair) op.Move {
	if m.keyFrom != "" {
		for i, pair := range pairs {
			pairs[i].To = op.KeyFrom(pair.To, m.keyFrom)
		}
	}
	return op.Move{Pairs: pairs, Retype: m.retype}
}

// Spell implements Verb.
func (*Move) Spell(edit op.Op) (Words, bool) {
	move, ok := edit.(op.Move)
	var words Words
	words.addSwitch("retype", move.Retype)
	for _, pair := range move.Pairs {
		words.Operands = append(words.Operands, pair.From, pair.To)
	}
	return words, ok
}
