package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
)

func newAdoptCommand(f *factory) *cobra.Command {
	var opts adopt.Options
	var request adopt.Request
	var b batch
	var sources []adoptSource
	var source *adoptSource
	cmd := &cobra.Command{
		Use:     "adopt {ADDR ID | --from FILE | --discover | --planned}",
		GroupID: groupChange,
		Short:   "Bring objects that already exist under management",
		Long: `Bring an object that already exists under Terraform's management: by import or,
for a type with no importer, by a skeleton entry that is then refreshed. With no
resource block for ADDR, one is generated. Your own blocks are never rewritten.

Nothing is written until a real plan shows no change for the object. It exits
2 if the object disagrees with its block, could not be shown to exist, or has
content or a secret that could not be read.

--from, --discover and --planned adopt many objects in one transaction. Those
that fail are listed and left out, and it then exits 2.`,
		Example: `  tfsurgeon adopt aws_iam_role.app app
  tfsurgeon adopt 'module.net["eu"].aws_subnet.private[1]' subnet-0a1b2c3d
  tfsurgeon adopt aws_iam_policy_attachment.read read --dry-run
  tfsurgeon adopt aws_s3_bucket.logs acme-logs --emit
  tfsurgeon adopt --from inventory.csv --strict`,
		Args: func(cmd *cobra.Command, args []string) (err error) {
			if source, err = selectSource(cmd, sources); err != nil {
				return err
			}
			if source == nil {
				return arguments(2, 2)(cmd, args)
			}
			if len(args) > 0 || cmd.Flag("set").Changed || cmd.Flag("like").Changed {
				return usageErrorf("--%s takes no ADDR ID, --set or --like, which are for one object", source.flag)
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		Annotations:       map[string]string{valueArgument: "1"}, // a password's ID is the password
	}
	writing, flags := addWriteFlags(cmd), cmd.Flags()
	flags.StringVar((*string)(&opts.Mode), "mode", string(adopt.ModeAuto), "get the entry by `MODE`: auto, import or skeleton")
	flags.StringVar(&request.Provider, "provider", "", "give a generated block the provider configuration `NAME[.ALIAS]`")
	flags.StringArrayVar(&request.Set, "set", nil, "write `PATH=VALUE` into the entry before it is refreshed; repeatable")
	flags.StringVar(&request.Like, "like", "", "shape a skeleton on the managed object at `ADDR`")
	addAllowUnreadFlag(cmd, &opts.AllowUnread)
	flags.BoolVar(&opts.AllowDuplicate, "allow-duplicate", false, "accept an object that looks like one already in the state, or in another workspace")
	flags.IntVar(&opts.MaxRounds, "max-rounds", adopt.DefaultMaxRounds, "spend at most `N` plans on corrections")
	addInUnitFlag(cmd, f)
	flags.StringVar(&opts.File, "out", "", "add new blocks to the root module's `FILE` (default adopted.tf, or imports.tf with --emit)")
	flags.BoolVar(&opts.Emit, "emit", false, "write import blocks for review, and leave the state alone")
	flags.BoolVar(&opts.UnsetVariables, "unset-variables", false, "write no file with the values of the variables that stand for secrets")
	flags.BoolVar(&b.strict, "strict", false, "adopt every object or none")
	flags.BoolVar(&b.verbose, "verbose", false, "show every object and every generated line, however many")
	addOtherStatesFlags(cmd, &b.others)
	for _, newSource := range adoptSources {
		sources = append(sources, newSource(f, cmd))
	}
	_ = cmd.RegisterFlagCompletionFunc("like", f.completeAddresses)
	_ = cmd.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions([]string{"auto", "import", "skeleton"}, cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if opts.MaxRounds < 1 {
			return usageErrorf("--max-rounds must be at least 1")
		}
		opts.ShowSensitive = f.ShowSensitive
		opts.AllowUnverified = writing.allowUnverified
		if source != nil {
			return b.run(cmd, f, writing, source, opts, request.Provider)
		}
		request.Address, request.ID = args[0], args[1]
		opts.Requests = []adopt.Request{request}
		return f.write(cmd, writing, func(ctx context.Context, w *write) error { return adoptOne(ctx, w, opts) })
	}
	return cmd
}

func addAllowUnreadFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "allow-unread-value", nil, "accept that the content or secret at `[ADDR.]PATH` could not be read from the object; repeatable, * for any")
}

func adoptOne(ctx context.Context, w *write, opts adopt.Options) error {
	opts.ConfirmUnread = propose.AskAboutUnread(w.Ask)
	proposal, err := propose.Prepare(ctx, w.Write, opts)
	if err != nil {
		return err
	}
	if err := reportAdoption(w, proposal.Objects, opts.Emit); err != nil {
		return err
	}
	return propose.Adoption(w.Write, proposal, opts)
}
