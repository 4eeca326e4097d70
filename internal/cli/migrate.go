package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/copyreport"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// migrateCommand is migrate's flags.
type migrateCommand struct {
	f                      *factory
	write                  *writeFlags
	request                statecopy.Request
	overwrite, writeConfig bool
	discards               loss.Discards
	dropProtections        []string
	retireSource           bool
	from                   string
	parallelism            int
}

func newMigrateCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "migrate {SRC DST | --from FILE | --states GLOB DST}",
		GroupID: groupChange,
		Short:   "Copy a state to another backend, bytes and lineage included",
		Long: `Copy a state from SRC to DST under both locks, and read it back. Each is a file,
a root module's directory, a URL, or local:DIR for the local backend's files in DIR.

A destination that holds another state is refused, unless --overwrite is given,
with --discard for each object or secret there that the source lacks. Repeating the
command finishes an interrupted one.

The source's locking, encryption, keys and ACL carry over, unless DST sets them.
If DST cannot have one of them, the migration needs --drop-protection.

The source stays as it is, and tfsurgeon on this machine refuses to write to it.
--retire-source, then or later, makes every tool refuse it, on every machine.

From a root module, the state is planned before and after, and the new backend
block is printed or, with --write-config, written.

With --states, DST is a folder or a prefix. The part of each name below the
pattern's fixed base goes below it, and each workspace where Terraform looks for it.`,
		Example: `  tfsurgeon migrate . 's3://states/app.tfstate?region=eu-west-1&use_lockfile=true' --all-workspaces --write-config
  tfsurgeon migrate envs/prod local:rescued --all-workspaces
  tfsurgeon migrate 's3://old/app.tfstate?use_lockfile=true' . --retire-source
  tfsurgeon migrate --from moves.csv --dry-run
  tfsurgeon migrate --states 'live/**' 's3://states/live?region=eu-west-1&use_lockfile=true' --write-config`,
		Args: arguments(0, 2),
	}
	c := &migrateCommand{f: f, write: addWriteFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&c.request.AllWorkspaces, "all-workspaces", false, "migrate every workspace, under its own name")
	flags.StringVar(&c.request.ToWorkspace, "to-workspace", "", "store the state in the destination's workspace `NAME`")
	flags.BoolVar(&c.overwrite, "overwrite", false, "back up and replace a destination that holds another state")
	flags.BoolVar(&c.writeConfig, "write-config", false, "write the new backend block into the source's root module")
	flags.StringVar(&c.from, "from", "", "migrate each source and destination that `FILE` lists; - is standard input")
	flags.IntVar(&c.parallelism, "parallelism", 4, "with --from or --states, migrate `N` states at once")
	flags.StringArrayVar(&c.dropProtections, "drop-protection", nil, "agree that the destination lacks the source's setting `NAME`, such as kms_key_id; repeatable")
	flags.BoolVar(&c.retireSource, "retire-source", false, "back up the source, and put in its place a notice that no tool loads")
	addDiscardFlag(cmd, &c.discards)
	addSetWriteFlags(cmd, f, c.write, "from", "to-workspace", "all-workspaces")
	cmd.RunE = c.run
	return cmd
}

func (c *migrateCommand) run(cmd *cobra.Command, args []string) error {
	f := c.f
	switch {
	case f.NamesSet() && len(args) != 1:
		return cmdline.Errorf("with --states, migrate takes only the destination")
	case c.from != "" && len(args) > 0, c.from == "" && !f.NamesSet() && len(args) != 2:
		return cmdline.Errorf("migrate takes a source and a destination, or --from FILE")
	case f.State != "":
		return cmdline.Errorf("migrate takes its source as an argument, not from --state")
	case c.parallelism < 1:
		return cmdline.Errorf("--parallelism must be at least 1")
	case c.write.record != "":
		return c.record(args[0], args[1])
	}
	transactions, err := f.txnOptions(cmd, c.write)
	if err != nil {
		return err
	}
	opts := statecopy.Options{
		Locate: f.LocateOptions(cmd.Context(), locate.Options{}),
		Txn:    transactions, Overwrite: c.overwrite, WriteConfig: c.writeConfig, Policy: c.write.policy,
		Root: f.Root, Planning: f.Protect, Discards: c.discards,
		DropProtections: c.dropProtections, RetireSource: c.retireSource,
		AllowUnverified: c.write.allowUnverified, AllowOutputChanges: c.write.allowOutputChanges,
	}
	c.request.Workspace = f.Workspace
	if f.NamesSet() {
		return c.runSet(cmd, opts, args[0])
	}
	if c.from != "" {
		return c.runList(cmd.Context(), opts)
	}
	opts.Ask = f.asker(c.write) // The rows of a list run at once, so they cannot share the terminal.
	c.request.Source = args[0]
	c.request.Destination = args[1]
	return c.runOne(cmd, opts)
}

func (f *factory) migrationReport(m *statecopy.Migration) *copyreport.Report {
	return copyreport.New(f.Session, m, f.screen, f.screenStyle())
}

func (c *migrateCommand) runOne(cmd *cobra.Command, opts statecopy.Options) (err error) {
	f := c.f
	ctx := cmd.Context()
	m, err := statecopy.Resolve(ctx, opts, c.request)
	if err != nil {
		return err
	}
	report := f.migrationReport(m)
	defer func() {
		report.Warn()
		err = errors.Join(err, f.result(migrationDocumentOf(m)))
	}()
	err = m.Check(ctx)
	report.Intent()
	if err != nil {
		return statecopy.Advised(f.Session, err)
	}
	if m.Changes() {
		if proceed, err := f.approve(ctx, c.write); !proceed {
			return err
		}
	}
	// With nothing to copy, a run still closes the record of one that was interrupted.
	if !opts.Txn.DryRun {
		err = m.Run(ctx)
	}
	report.Outcome()
	if err == nil {
		report.NextSteps(ctx)
	}
	return err
}
