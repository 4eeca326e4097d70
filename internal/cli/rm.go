package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/write/forget"
)

// extendRemove adds removed blocks, and the list of what is left unmanaged, to the verb's command.
func extendRemove(f *factory, cmd *cobra.Command, flags *writeFlags, v *verb.Remove) {
	emit := addEmitFlags(cmd, f, "removed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return f.write(cmd, flags, func(ctx context.Context, w *write) error {
			unmanaged, err := forget.Propose(ctx, w.Write, v.Op(args), emit.file())
			w.document = struct {
				Unmanaged []op.Unmanaged `json:"unmanaged"`
			}{unmanaged}
			return err
		})
	}
}
