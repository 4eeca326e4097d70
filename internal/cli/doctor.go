package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
)

type doctorOptions struct {
	also                      []string
	schemas, verbose, noNotes bool
}

func newDoctorCommand(f *factory) *cobra.Command {
	var opts doctorOptions
	cmd := &cobra.Command{
		Use:     "doctor [--also LOCATION...]",
		GroupID: groupLook,
		Short:   "Say what is wrong with a state, and how to cure it",
		Long: `Examine a state, however damaged, and give the cure for each finding. It writes
nothing, takes no lock, and needs no Terraform unless --schemas is given. In a root
module it asks the installed providers, without configuration or credentials.

With --states it examines each state of a set, and also finds objects and
lineages that two of them share, stale locks, old providers and unused states.

It exits 2 if there is an error or a warning. Notes do not count.`,
		Example: `  tfsurgeon doctor
  tfsurgeon doctor --state broken.tfstate
  tfsurgeon doctor --also ../network ../dns workspace:staging
  tfsurgeon doctor --states 'live/**'
  tfsurgeon doctor --schemas --json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && len(opts.also) == 0 {
				return cmdline.Errorf("name the state to examine with --state, and others to compare it with after --also")
			}
			if f.NamesSet() {
				return opts.runOnSet(cmd.Context(), f)
			}
			opts.also = append(opts.also, args...)
			return opts.run(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.also, "also", nil, "look for objects and lineages shared with the state at `LOCATION`; repeatable")
	addSchemasFlag(cmd, &opts.schemas)
	flags.BoolVar(&opts.verbose, "verbose", false, "show every finding and note in full, however many")
	flags.BoolVar(&opts.noNotes, "no-notes", false, "look for errors and warnings only")
	addStatesFlag(cmd, f)
	addRowFlags(cmd, f)
	cmdline.Exclusive(flags, "states", "also")
	return cmd
}

func addSchemasFlag(cmd *cobra.Command, fetch *bool) {
	cmd.Flags().BoolVar(fetch, "schemas", false, "run Terraform for the provider schemas that are not cached")
}

func (opts doctorOptions) run(ctx context.Context, f *factory) error {
	target, err := f.Target(ctx)
	if err != nil {
		return err
	}
	if opts.schemas && target.RootDir == "" {
		return cmdline.Errorf("--schemas needs a root module, and --state names a bare state")
	}
	setting := repair.Setting(ctx, f.Session, target, opts.schemas)
	setting.NeedSchemas = opts.schemas
	if setting.Others, err = f.otherStates(ctx, target, opts.also); err != nil {
		return err
	}
	data, err := session.ReadBytes(ctx, target)
	findings, err := repair.Examine(ctx, f.Session, target, repair.Examination{Setting: setting, Data: data, ReadErr: err, NoNotes: opts.noNotes})
	if err != nil {
		return err
	}
	f.progress.Stop()
	report := newDoctorReport(target.Store.Location(), findings)
	if f.flags.json {
		err = f.result(report)
	} else {
		err = doctorPrinter{style: f.style(), flags: setting.Flags, verbose: opts.verbose}.print(f.out, f.ShortPath(report.Location), report)
	}
	if err == nil && !report.Healthy {
		return errFindings
	}
	return err
}

// otherStates reads each state once, and not target's own, which a shell's pattern may well include.
func (f *factory) otherStates(ctx context.Context, target locate.Target, args []string) (others []crosscheck.Other, err error) {
	seen := map[string]bool{target.Store.Location(): true}
	for _, arg := range args {
		if arg == "-" && f.State == "-" {
			return nil, cmdline.Errorf("standard input cannot hold two states")
		}
		named, err := history.ReadNamed(ctx, f.Session, arg)
		if err != nil {
			return nil, fmt.Errorf("--also: %w", err)
		}
		location := named.Name
		if named.Target.Store != nil {
			location = named.Target.Store.Location()
		}
		if !seen[location] {
			seen[location] = true
			others = append(others, crosscheck.Other{Name: named.Name, Location: location, State: named.OrEmpty()})
		}
	}
	return others, nil
}
