package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/local"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/checkup"
	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type doctorOptions struct {
	also                  []string
	schemas, all, noNotes bool
}

func newDoctorCommand(f *factory) *cobra.Command {
	var opts doctorOptions
	cmd := &cobra.Command{
		Use:     "doctor [--also LOCATION...]",
		GroupID: groupLook,
		Short:   "Say what is wrong with a state, and how to cure it",
		Long: `Examine a state, however damaged, and give the cure for each finding. It writes
nothing, takes no lock, and needs no Terraform unless --schemas is given.

It exits 2 if there is an error or a warning. Notes do not count.`,
		Example: `  tfsurgeon doctor
  tfsurgeon doctor --state broken.tfstate
  tfsurgeon doctor --also ../network ../dns workspace:staging
  tfsurgeon doctor --schemas --json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && len(opts.also) == 0 {
				return usageErrorf("name the state to examine with --state, and others to compare it with after --also")
			}
			opts.also = append(opts.also, args...)
			return opts.run(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.also, "also", nil, "look for objects and lineages shared with the state at each `LOCATION`")
	flags.BoolVar(&opts.schemas, "schemas", false, "run Terraform for the provider schemas that are not cached")
	flags.BoolVar(&opts.all, "all", false, "print every finding and note in full")
	flags.BoolVar(&opts.noNotes, "no-notes", false, "look for errors and warnings only")
	return cmd
}

func (opts doctorOptions) run(ctx context.Context, f *factory) error {
	target, err := f.Target(ctx)
	if err != nil {
		return err
	}
	if opts.schemas && target.RootDir == "" {
		return usageErrorf("--schemas needs a root module, and --state names a bare state")
	}
	setting := f.checkupSetting(ctx, target, opts.schemas)
	setting.NeedSchemas = opts.schemas
	if setting.Others, err = f.otherStates(ctx, target, opts.also); err != nil {
		return err
	}
	findings, err := opts.examine(ctx, f, target, setting)
	if err == nil {
		err = ctx.Err() // an interrupted check finds nothing
	}
	if err != nil {
		return err
	}
	f.progress.Stop()
	report := newDoctorReport(target.Store.Location(), findings)
	if f.flags.json {
		err = f.result(report)
	} else {
		err = doctorPrinter{style: f.style(), flags: setting.Flags, all: opts.all}.print(f.out, f.ShortPath(report.State), report)
	}
	if err == nil && !report.Healthy {
		return errFindings
	}
	return err
}

func (opts doctorOptions) examine(ctx context.Context, f *factory, target locate.Target, setting checkup.Setting) ([]doctor.Finding, error) {
	location := target.Store.Location()
	var findings []doctor.Finding
	if j, err := f.Journal(); err == nil {
		pending, _ := j.Pending() // every command warns of a journal that cannot be read
		findings = setting.Transactions(pending, location)
	}
	files := checkup.Files{RootDir: target.RootDir, Secret: true, Short: f.ShortPath}
	if _, isFile := target.Store.(*local.Store); isFile {
		files.State = location
	}
	data, err := workbench.ReadBytes(ctx, target)
	findings, data, err = pastStaleDigest(findings, data, err)
	if _, statErr := os.Stat(files.State); errors.Is(err, backend.ErrNoState) && statErr == nil {
		err = nil // Terraform takes zero bytes for no state, which is how a lost one goes unnoticed.
	}
	report := &doctor.Report{}
	switch {
	case err == nil:
		recovery := doctor.Recovery{Backups: func() []salvage.Backup { return f.backups(ctx, target) }, Merge: checkup.GitMerge(ctx, location)}
		// First, so that an error from Terraform is scrubbed of this state's secrets.
		protect := doctor.StateCheck(func(state *statefile.State) []doctor.Finding { f.Protect(target, state); return nil })
		report = doctor.Examine(data, append([]doctor.Check{recovery.Check(), protect}, setting.Checks()...)...)
	case len(findings) == 0 || !errors.Is(err, backend.ErrNoState):
		return nil, err
	}
	findings = append(findings, report.Findings...)
	if opts.noNotes {
		return slices.DeleteFunc(findings, func(f doctor.Finding) bool { return f.Severity == doctor.Note }), nil
	}
	if report.State != nil {
		secrets := setting.SecretNotes(report.State)
		findings, files.Secret = append(findings, secrets...), len(secrets) > 0
	}
	return append(findings, setting.FileNotes(ctx, files)...), nil
}

// otherStates reads each state once, and not target's own, which a shell's pattern may well include.
func (f *factory) otherStates(ctx context.Context, target locate.Target, args []string) (others []checkup.Other, err error) {
	seen := map[string]bool{target.Store.Location(): true}
	for _, arg := range args {
		if arg == "-" && f.State == "-" {
			return nil, usageErrorf("standard input cannot hold two states")
		}
		named, err := f.readNamed(ctx, arg)
		if err != nil {
			return nil, fmt.Errorf("--also: %w", err)
		}
		location := named.name
		if named.target.Store != nil {
			location = named.target.Store.Location()
		}
		if !seen[location] {
			seen[location], others = true, append(others, checkup.Other{Name: named.name, Location: location, State: named.orEmpty()})
		}
	}
	return others, nil
}
