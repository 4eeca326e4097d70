package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func (opts moveOptions) runInfer(cmd *cobra.Command, f *factory, flags *writeFlags, args []string) error {
	if len(args) > 0 || opts.from != "" || slices.ContainsFunc([]string{"key-from", "retype", "write-config"}, cmd.Flags().Changed) {
		return cmdline.Errorf("--infer finds the addresses itself, so it takes no SRC, DST, --from, --key-from, --retype or --write-config")
	}
	request := movefinder.Request{ByName: opts.byName}
	for _, text := range opts.reuse {
		addr, err := statefile.ParseAddr(text)
		if err != nil {
			return cmdline.Errorf("--reuse: %v", err)
		}
		request.Reuse = append(request.Reuse, addr)
	}
	for _, text := range opts.ignores {
		ignore, err := movefinder.ParseIgnore(text)
		if err != nil {
			return cmdline.Errorf("--ignore: %v", err)
		}
		request.Ignores = append(request.Ignores, ignore)
	}
	var result *movefinder.Result
	err := f.write(cmd, flags, func(ctx context.Context, w *write) (err error) {
		result, err = moves.Infer(ctx, w.Write, request, opts.emit.file())
		w.document = result
		return err
	})
	if err == nil && result.Incomplete() {
		return errFindings
	}
	return err
}
