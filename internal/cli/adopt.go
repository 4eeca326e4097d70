package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
)

func newAdoptCommand(f *factory) *cobra.Command {
	shared := verb.Adopt{Mode: engine.ModeAuto, MaxRounds: engine.DefaultMaxRounds}
	var emit, fold bool
	var b batch
	var sources []adoptSource
	var source *adoptSource
	cmd := &cobra.Command{
		Use:     "adopt {ADDR [ID] | --from FILE | --discover | --planned}",
		GroupID: groupChange,
		Short:   "Bring objects that already exist under management",
		Long: `Bring an object that already exists under Terraform's management: by import or,
for a type with no importer, by a skeleton entry that is then refreshed. With no
resource block for ADDR, one is generated. Your own blocks are never rewritten.

ID may also be an ARN, a name or a URL that only one object has. Without it, the
object is looked for by the arguments of your block.

Nothing is written until a real plan shows no change for the object, or only the
updates that --allow-update names. It exits 2 if the object disagrees with its
block, could not be shown to exist, or has content or a secret that could not be read.

--from, --discover and --planned adopt many objects in one transaction. Those
that fail are listed and left out, and it then exits 2.`,
		Example: `  tfsurgeon adopt aws_iam_role.app app
  tfsurgeon adopt 'module.net["eu"].aws_subnet.private[1]' subnet-0a1b2c3d
  tfsurgeon adopt aws_iam_policy_attachment.read read --dry-run
  tfsurgeon adopt kubernetes_namespace_v1.shop
  tfsurgeon adopt --planned --allow-update tags
  tfsurgeon adopt --discover --emit --markdown --yes > pull-request.md
  tfsurgeon adopt --from inventory.csv --strict`,
		Args: func(cmd *cobra.Command, args []string) (err error) {
			if source, err = selectSource(cmd, sources); err != nil {
				return err
			}
			if source == nil && len(args) == 1 && (cmd.Flag("set").Changed || cmd.Flag("like").Changed) {
				return cmdline.Errorf("--set and --like need an ID")
			}
			if source == nil {
				return arguments(1, 2)(cmd, args)
			}
			if len(args) > 0 || cmd.Flag("set").Changed || cmd.Flag("like").Changed {
				return cmdline.Errorf("--%s takes no ADDR ID, --set or --like, which are for one object", source.flag)
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		Annotations:       map[string]string{valueArgument: "1"}, // a password's ID is the password
	}
	writing := addWriteFlags(cmd)
	flags := cmd.Flags()
	shared.Declare(verb.Flags{FlagSet: flags})
	addInUnitFlag(cmd, f)
	flags.BoolVar(&emit, "emit", false, "write import blocks and the resource blocks that they need, and leave the state alone")
	flags.BoolVar(&fold, "fold", false, "give look-alike objects that have no address one block with for_each")
	addMarkdownFlag(cmd, f)
	flags.BoolVar(&b.strict, "strict", false, "adopt every object or none")
	flags.BoolVar(&b.verbose, "verbose", false, "show every object and every generated line, however many")
	addOtherStatesFlags(cmd, &b.others)
	for _, newSource := range adoptSources {
		sources = append(sources, newSource(f, cmd))
	}
	_ = cmd.RegisterFlagCompletionFunc("like", f.completeAddresses)
	_ = cmd.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions([]string{"auto", "import", "skeleton"}, cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := shared.Check(flags); err != nil {
			return err
		}
		opts := engine.Options{
			Mode: shared.Mode, MaxRounds: shared.MaxRounds, File: shared.Out, Emit: emit, Scripted: true, Fold: fold, AllowUpdate: shared.AllowUpdate,
			AllowUnverified: writing.allowUnverified, AllowDuplicate: shared.AllowDuplicate, AllowUnread: shared.AllowUnread,
			UnsetVariables: shared.UnsetVariables, ShowSensitive: f.ShowSensitive,
		}
		if source != nil {
			return b.run(cmd, f, writing, source, opts, shared.Provider)
		}
		if len(args) == 1 {
			return b.run(cmd, f, writing, newBlockSource(f, cmd, args[0]), opts, "")
		}
		opts.Requests = []engine.Request{{Address: args[0], ID: args[1], Provider: shared.Provider, Like: shared.Like, Set: shared.Set}}
		if f.flags.markdown {
			given := func(context.Context, *write, *batch) ([]engine.Request, error) { return opts.Requests, nil }
			return b.run(cmd, f, writing, &adoptSource{requests: given}, opts, "")
		}
		return f.write(cmd, writing, func(ctx context.Context, w *write) error { return adoptOne(ctx, w, opts) })
	}
	return cmd
}

func adoptOne(ctx context.Context, w *write, opts engine.Options) error {
	opts.ConfirmUnread = propose.AskAboutUnread(w.Ask)
	opts.ConfirmUpdate = propose.AskAboutUpdates(w.Ask)
	proposal, err := propose.Prepare(ctx, w.Write, opts)
	if err != nil {
		return err
	}
	if err := reportAdoption(ctx, w, proposal.Objects, opts.Emit); err != nil {
		return err
	}
	return proposeAdoption(ctx, w, proposal, opts)
}
