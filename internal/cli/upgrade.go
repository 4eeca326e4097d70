package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/legacyupgrade"
)

func newUpgradeCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "upgrade",
		GroupID: groupChange,
		Short:   "Bring a state from Terraform 0.12 or older up to date, in one step",
		Long: `Convert a state from Terraform 0.3 to 0.12 for current Terraform and OpenTofu.

In a root module, whose configuration must be up to date but need not be initialised,
the result is planned and corrected. It is not written if the plan replaces or
destroys anything that was not tainted or deposed.

With --verify=off, or a state that no root module owns, nothing is planned.`,
		Example: `  tfsurgeon upgrade
  tfsurgeon upgrade --states 'live/**'
  tfsurgeon upgrade --state old.tfstate --out new.tfstate --provider github=integrations/github`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := addWriteFlags(cmd)
	var opts legacyupgrade.Options
	var shared verb.Upgrade
	shared.Declare(verb.Flags{FlagSet: cmd.Flags()})
	cmd.Flags().StringVar(&opts.Out, "out", "", "write the result to `FILE`, and leave the state as it is")
	cmd.Flags().BoolVar(&opts.Overwrite, "overwrite", false, "with --out, back up and replace a file that exists")
	cmdline.Needs(cmd.Flags(), "out", "overwrite")
	addSetWriteFlags(cmd, f, flags, "out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if opts.Out == "-" {
			return cmdline.Errorf("--out needs the name of a file")
		}
		opts.Policy = flags.policy
		opts.KeepFlat = shared.Flat
		opts.Sources, err = shared.Sources()
		if err != nil {
			return err
		}
		if f.NamesSet() {
			return f.upgradeSet(cmd, flags, opts)
		}
		upgrade, err := legacyupgrade.Open(cmd.Context(), f.Session, opts)
		if err != nil {
			return err
		}
		return f.writeTo(cmd, flags, []locate.Target{upgrade.Target}, func(ctx context.Context, w *write) (err error) {
			w.document, err = upgrade.Propose(ctx, w.Write)
			return err
		})
	}
	return cmd
}
