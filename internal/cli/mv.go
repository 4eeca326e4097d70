package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/movelist"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
)

type moveOptions struct {
	verb            *verb.Move
	from            string
	to, toWorkspace string
	infer, byName   bool
	writeConfig     bool
	ignores, reuse  []string
	emit            *emitFlags
}

// extendMove adds lists, inferred moves, other states and moved blocks to the verb's command.
func extendMove(f *factory, cmd *cobra.Command, flags *writeFlags, v *verb.Move) {
	opts := moveOptions{verb: v}
	cmd.Args = arguments(0, 2)
	opts.emit = addEmitFlags(cmd, f, "moved")
	cmd.Flags().StringVar(&opts.from, "from", "", "move each pair of SRC and DST that `FILE` lists; - is standard input")
	cmd.Flags().StringVar(&opts.to, "to", "", "move to the state at `LOCATION`: a root module's directory, a file or a URL")
	cmd.Flags().StringVar(&opts.toWorkspace, "to-workspace", "", "move to the workspace `NAME`, of --to or of this root module")
	cmd.Flags().BoolVar(&opts.writeConfig, "write-config", false, "move or rename the blocks too, with every reference to them; with --to, split the root module")
	cmd.Flags().BoolVar(&opts.infer, "infer", false, "find the moves by pairing the plan's destroys with its creates")
	cmd.Flags().StringArrayVar(&opts.ignores, "ignore", nil, "with --infer, let the attribute `TYPE.PATH` differ; repeatable")
	cmd.Flags().BoolVar(&opts.byName, "by-name", false, "with --infer, settle a tie where name and keys agree")
	cmd.Flags().StringArrayVar(&opts.reuse, "reuse", nil, "with --infer, give the generated secret at `ADDR` to the new block with its settings; repeatable")
	cmdline.Needs(cmd.Flags(), "infer", "ignore", "by-name", "reuse")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		crossing := opts.to != "" || opts.toWorkspace != ""
		switch {
		case crossing && (opts.infer || (opts.emit.emit && !opts.writeConfig)):
			return cmdline.Errorf("--infer, and --emit without --write-config, work within one state, so they take no --to or --to-workspace")
		case crossing && cmdline.Given(cmd.Flags(), "retype"):
			return cmdline.Errorf("--retype works within one state; change the type first, and then move the objects")
		case opts.writeConfig && opts.toWorkspace != "" && opts.to == "":
			return cmdline.Errorf("workspaces share their configuration, so --write-config needs another root module in --to")
		case opts.to == "-":
			return cmdline.Errorf("--to needs a state that can be written, which - is not")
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
		return f.write(cmd, flags, func(ctx context.Context, w *write) error {
			return moves.Within(ctx, w.Write, move, moves.Options{BlocksFile: opts.emit.file(), WriteConfig: opts.writeConfig})
		})
	}
}

func (opts moveOptions) move(ctx context.Context, f *factory, args []string) (op.Move, error) {
	if opts.from == "" && len(args) == 2 {
		return opts.verb.Op([]op.Pair{{From: args[0], To: args[1]}}), nil
	}
	if opts.from == "" || len(args) > 0 {
		return op.Move{}, cmdline.Errorf("mv takes SRC and DST, --from FILE or --infer")
	}
	pairs, err := f.readMoves(ctx, opts.from)
	return opts.verb.Op(pairs), err
}

func (f *factory) readMoves(ctx context.Context, file string) ([]op.Pair, error) {
	data, err := f.readInput(ctx, file, textenc.MaxText)
	if err != nil {
		return nil, err
	}
	return movelist.Read(inputName(file), data)
}
