package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/movelist"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
)

type moveOptions struct {
	from, keyFrom   string
	to, toWorkspace string
	infer, byName   bool
	ignores, reuse  []string
	emit            *emitFlags
}

func newMoveCommand(f *factory) *cobra.Command {
	var opts moveOptions
	cmd := &cobra.Command{
		Use:     "mv {SRC DST | --from FILE | --infer}",
		GroupID: groupChange,
		Short:   "Move instances, resources or modules to other addresses or states",
		Long: `Move instances, resources or whole modules. Dependency records and check results follow.

"." is the root module, and a resource moved to a module keeps its name. Each * in
SRC is a capture, which DST repeats as * or $1. In DST, ${.PATH} is an attribute
of the object. The pairs of --from all happen at once, so they can swap and shift.

With --to, the objects go to another state, which splits or joins states. Both are
locked and verified, and the destination is written first. Pairs are then taken in
order. If the command is interrupted, repeat it.

After a refactor, --infer pairs the plan's destroys with its creates, and says why
the rest did not match. It exits 2 if a type is still both destroyed and created.`,
		Example: `  tfsurgeon mv aws_instance.old aws_instance.new
  tfsurgeon mv 'aws_iam_*' module.iam
  tfsurgeon mv module.network .
  tfsurgeon mv 'aws_sqs_queue.q["*"]' 'module.queue["$1"].aws_sqs_queue.this'
  tfsurgeon mv aws_subnet.private aws_subnet.private --key-from availability_zone
  tfsurgeon mv --from moves.txt --emit
  tfsurgeon mv module.apps . --to ../apps
  tfsurgeon mv --infer --ignore aws_instance.tags.Name`,
		Args:              arguments(0, 2),
		ValidArgsFunction: f.completeAddresses,
	}
	flags := addWriteFlags(cmd)
	opts.emit = addEmitFlags(cmd, f, "moved")
	cmd.Flags().StringVar(&opts.from, "from", "", "move each pair of SRC and DST that `FILE` lists; - is standard input")
	cmd.Flags().StringVar(&opts.keyFrom, "key-from", "", "key each instance by its attribute at `PATH`")
	cmd.Flags().StringVar(&opts.to, "to", "", "move to the state at `LOCATION`: a root module's directory, a file or a URL")
	cmd.Flags().StringVar(&opts.toWorkspace, "to-workspace", "", "move to the workspace `NAME`, of --to or of this root module")
	cmd.Flags().BoolVar(&opts.infer, "infer", false, "find the moves by pairing the plan's destroys with its creates")
	cmd.Flags().StringArrayVar(&opts.ignores, "ignore", nil, "with --infer, let the attribute `TYPE.PATH` differ; repeatable")
	cmd.Flags().BoolVar(&opts.byName, "by-name", false, "with --infer, settle a tie where name and keys agree")
	cmd.Flags().StringArrayVar(&opts.reuse, "reuse", nil, "with --infer, give the generated secret at `ADDR` to the new block with its settings; repeatable")
	needs(cmd, "infer", "ignore", "by-name", "reuse")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		crossing := opts.to != "" || opts.toWorkspace != ""
		switch {
		case crossing && (opts.infer || opts.emit.emit):
			return usageErrorf("--infer and --emit work within one state, so they take no --to or --to-workspace")
		case opts.to == "-":
			return usageErrorf("--to needs a state that can be written, which - is not")
		case opts.infer:
			return opts.runInfer(cmd, f, flags, args)
		}
		move, err := opts.move(cmd.Context(), f, args)
		if err != nil {
			return err
		}
		if crossing {
			return opts.runTransfer(cmd, f, flags, move.Pairs)
		}
		return f.write(cmd, flags, func(ctx context.Context, w *write) error { return moves.Within(ctx, w.Write, move, opts.emit.file()) })
	}
	return cmd
}

func (opts moveOptions) move(ctx context.Context, f *factory, args []string) (move op.Move, err error) {
	switch {
	case opts.from == "" && len(args) == 2:
		move.Pairs = []op.Pair{{From: args[0], To: args[1]}}
	case opts.from == "" || len(args) > 0:
		return move, usageErrorf("mv takes SRC and DST, --from FILE or --infer")
	default:
		data, err := f.readInput(ctx, opts.from, textenc.MaxText)
		if err != nil {
			return move, err
		}
		if move.Pairs, err = movelist.Read(inputName(opts.from), data); err != nil {
			return move, err
		}
	}
	for i, pair := range move.Pairs {
		if opts.keyFrom != "" {
			move.Pairs[i].To = op.KeyFrom(pair.To, opts.keyFrom)
		}
	}
	return move, nil
}
