package cli

import (
	"cmp"
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type diffOptions struct {
	only []string
	git  bool
}

func newDiffCommand(f *factory) *cobra.Command {
	var opts diffOptions
	cmd := &cobra.Command{
		Use:     "diff A [B [PATTERN...]]",
		GroupID: groupLook,
		Short:   "Show what differs between two states",
		Long: `Show what differs between two states, by object and attribute, whatever their
layout and format version. Without B, A is compared with the current state.

A and B are a file, - for standard input, a root module's directory, a URL,
workspace:NAME, ID:before or ID:after for a transaction in the history, or
version:ID for a version that the store itself has kept.

It exits 2 if an object, an output or the lineage differs. Serials and versions
are shown, and do not count.`,
		Example: `  tfsurgeon diff terraform.tfstate.backup
  tfsurgeon diff workspace:staging workspace:prod module.network
  tfsurgeon diff 3f9c:before 3f9c:after --markdown
  git config diff.tfstate.command 'tfsurgeon diff --git --'`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.git {
				return opts.runForGit(f, args)
			}
			return opts.run(cmd.Context(), f, args)
		},
	}
	cmd.Flags().StringArrayVar(&opts.only, "only", nil, "compare only what `PATTERN` matches in either state; repeatable")
	addMarkdownFlag(cmd, f)
	cmd.Flags().BoolVar(&opts.git, "git", false, "take the arguments that git gives a diff driver, and exit 0")
	cmdline.Exclusive(cmd.Flags(), "git", "only")
	_ = cmd.RegisterFlagCompletionFunc("only", f.completeAddresses)
	return cmd
}

func (opts diffOptions) run(ctx context.Context, f *factory, args []string) error {
	if args[0] == "-" && ((len(args) > 1 && args[1] == "-") || (len(args) == 1 && f.State == "-")) {
		return cmdline.Errorf("standard input can hold only one of the two states")
	}
	before, err := history.ReadNamed(ctx, f.Session, args[0])
	if err != nil {
		return err
	}
	var after history.Named
	if len(args) == 1 {
		after, err = history.ReadLocated(ctx, f.Session, locate.Options{State: f.State, Workspace: f.Workspace})
	} else {
		after, err = history.ReadNamed(ctx, f.Session, args[1])
		opts.only = slices.Concat(opts.only, args[2:])
	}
	if err != nil {
		return err
	}
	different, err := opts.report(f, f.style(), before, after)
	if err == nil && different {
		return errFindings
	}
	return err
}

func (opts diffOptions) report(f *factory, style termtext.Style, before, after history.Named) (different bool, err error) {
	a := before.OrEmpty()
	b := after.OrEmpty()
	result, err := preview.Narrow(diff.Compare(a, b), a, b, opts.only)
	if err != nil {
		return false, err
	}
	// A secret that either side's schemas know of is masked on both.
	policy := f.Secrets(after.Target)
	one := f.Secrets(after.Target).Schema
	other := f.Secrets(before.Target).Schema
	policy.Schema = func(o *statefile.Object) *tfjson.Schema { return cmp.Or(one(o), other(o)) }

	c := preview.NewComparison(preview.NewSource(before.Name, before.State), preview.NewSource(after.Name, after.State), preview.New(result, policy))
	switch {
	case f.flags.json:
		return c.Different, f.result(c)
	case f.flags.markdown:
		return c.Different, c.Markdown(f.out)
	}
	return c.Different, c.Text(f.out, style)
}
