package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/upgrade"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type upgradeFlags struct {
	*writeFlags
	out             string
	overwrite, flat bool
	providers       []string
}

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
  tfsurgeon upgrade --state old.tfstate --out new.tfstate --provider github=integrations/github`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := &upgradeFlags{writeFlags: addWriteFlags(cmd)}
	cmd.Flags().StringVar(&flags.out, "out", "", "write the result to `FILE`, and leave the state as it is")
	cmd.Flags().BoolVar(&flags.overwrite, "overwrite", false, "with --out, back up and replace a file that exists")
	cmd.Flags().BoolVar(&flags.flat, "flat", false, "when nothing is planned, keep attributes flat so that providers run their oldest migrations")
	cmd.Flags().StringArrayVar(&flags.providers, "provider", nil, "give a provider's source as `NAME=SOURCE` (default hashicorp/NAME); repeatable")
	needs(cmd, "out", "overwrite")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if flags.out == "-" {
			return usageErrorf("--out needs the name of a file")
		}
		source, err := f.Target(cmd.Context())
		if err != nil {
			return err
		}
		if flags.out != "" {
			return f.upgradeTo(cmd, flags, source)
		}
		source = flags.withOwner(cmd.Context(), f, source)
		opts, err := flags.options(f, source)
		if err != nil {
			return err
		}
		return f.writeTo(cmd, flags.writeFlags, []locate.Target{source}, func(ctx context.Context, w *write) error {
			if w.Sides[0].Stored == nil {
				return session.NoStateAt(source)
			}
			old, err := w.State(w.Sides[0])
			if err != nil {
				return err
			}
			return w.proposeUpgrade(ctx, source, old, opts, "")
		})
	}
	return cmd
}

func (flags *upgradeFlags) options(f *factory, source locate.Target) (upgrade.Options, error) {
	opts := upgrade.Options{Sources: map[string]string{}, KeepFlat: flags.flat, RootDir: source.ModuleDir()}
	for _, assignment := range flags.providers {
		name, value, _ := strings.Cut(assignment, "=")
		if name == "" || value == "" || cmp.Or(opts.Sources[name], value) != value {
			return opts, usageErrorf("--provider takes NAME=SOURCE, such as github=integrations/github, once for each name")
		}
		opts.Sources[name] = value
	}
	if flags.policy != verify.Off && (source.RootDir != "" || flags.policy != "") {
		if flags.flat {
			return opts, usageErrorf("--flat needs --verify=off here: a planned upgrade chooses the form of each object")
		}
		opts.Runner, opts.RootDir = f.Runner(source), cmp.Or(source.ModuleDir(), f.Root(source).Dir)
	}
	return opts, nil
}

// withOwner leaves a file alone under --verify=off, so that a configuration for Terraform 0.11 beside it is not read.
func (flags *upgradeFlags) withOwner(ctx context.Context, f *factory, target locate.Target) locate.Target {
	if flags.policy == verify.Off {
		return target
	}
	return f.WithOwner(ctx, target)
}

// upgradeTo reads the source without a lock, and writes only the file.
func (f *factory) upgradeTo(cmd *cobra.Command, flags *upgradeFlags, source locate.Target) error {
	old, err := f.ReadState(cmd.Context(), source)
	if err != nil {
		return err
	}
	out, err := f.Locate(cmd.Context(), locate.Options{State: flags.out, Create: true})
	switch {
	case err != nil:
		return err
	case out.Workspaces != nil:
		return usageErrorf("--out needs the name of a file, and %s is a directory", flags.out)
	case out.Store.Location() == source.Store.Location():
		return usageErrorf("--out names the state itself; leave it out to upgrade in place")
	}
	// The result is planned where it will live or, if no root module owns it, with the one that was named.
	module := flags.withOwner(cmd.Context(), f, out)
	if module.RootDir == "" {
		module = source
	}
	opts, err := flags.options(f, module)
	if err != nil {
		return err
	}
	return f.writeTo(cmd, flags.writeFlags, []locate.Target{out}, func(ctx context.Context, w *write) error {
		if w.Sides[0].Stored != nil && !flags.overwrite {
			return fmt.Errorf("%s exists; choose another name, or add --overwrite", flags.out)
		}
		return w.proposeUpgrade(ctx, module, old, opts, "upgraded from "+source.Store.Location())
	})
}

// proposeUpgrade takes an exception when the result goes to another state than old.
func (w *write) proposeUpgrade(ctx context.Context, module locate.Target, old *statefile.State, opts upgrade.Options, exception string) error {
	result, err := upgrade.Run(ctx, old, opts)
	if err != nil {
		return err
	}
	if result.State == old {
		w.reportUpgrade(old, nil)
		w.Notes = append(w.Notes, "The state is up to date.")
		return nil
	}
	w.reportUpgrade(old, result.Notes)
	side := w.Sides[0]
	side.Purpose.Upgrades = true
	if opts.Runner != nil {
		side.Module = &module
		w.advise = func(verdict *verify.Verdict) string {
			var advice []string
			if verdict.Plan != nil {
				advice = upgrade.Advice(side.Candidate, verdict.Objections())
			}
			return strings.Join(append(advice, "Correct the configuration or the old state, and try again. --verify=off does not write the state that was planned: "+
				"it leaves out the corrections that need a plan, so more may be replaced."), "\n")
		}
	} else {
		w.Notes = append(w.Notes, "Plan before any apply: it may replace or destroy objects, since new defaults and count = 1 are not corrected without a plan. `tfsurgeon upgrade` in the root module, with verification on, corrects and checks that.")
	}
	return side.Propose(txn.Proposal{Parsed: result.State, Exception: exception})
}
