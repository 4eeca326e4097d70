package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/scriptrun"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// scriptCommand is one `run`.
type scriptCommand struct {
	f                      *factory
	write                  *writeFlags
	config, status, unlock string
	backendConfig          []string

	settings *script.Settings
	options  pipeline.Options
	txn      txn.Options
	run      *scriptrun.Run
	ledger   scriptrun.Ledger
	report   scriptReport
}

func newRunCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "run [FILE...]",
		GroupID:    groupChange,
		SuggestFor: []string{"plan", "apply"},
		Short:      "Run migration scripts, tfmigrate's included, all or nothing",
		Long: `Run migration scripts in tfmigrate's format: the named files or, with a history,
all that are pending. Each state is planned once, after all their actions, and must
have no changes unless the file sets force. All states are then written together.

A directory whose backend was never initialised is initialised first. A dry run and
--backend-config initialise a temporary copy, and leave the directory as it was.
TFMIGRATE_CONFIG and TFMIGRATE_EXEC_PATH are honoured. If a run is interrupted, repeat it.`,
		Example: `  tfsurgeon run --dry-run --markdown > comment.md
  tfsurgeon run --yes --backend-config bucket=acme-states
  tfsurgeon run split_queues.hcl
  tfsurgeon run --status unapplied`,
	}
	c := &scriptCommand{f: f, write: addWriteFlags(cmd)}
	flags := cmd.Flags()
	flags.Lookup("verify").Usage = "check every file with a plan, by `POLICY`: clean (there is no change; the default), no-worse (it adds none) or off"
	flags.StringVar(&c.config, "config", "", "read the settings in `FILE` (default TFMIGRATE_CONFIG, then .tfmigrate.hcl)")
	flags.StringArrayVar(&c.backendConfig, "backend-config", nil, "complete each backend block with this `KEY=VALUE` or file, for this run alone; repeatable")
	flags.StringVar(&c.status, "status", "", "list the migrations, `all|unapplied`, and run none")
	flags.Lookup("status").NoOptDefVal = "all"
	addMarkdownFlag(cmd, f)
	flags.StringVar(&c.unlock, "unlock-history", "", "release the history's lock with this `ID`, which a dead job left")
	addInUnitFlag(cmd, f)
	flags.String("out", "", "tfmigrate's, which is refused with a reason")
	flags.Lookup("out").Hidden = true
	cmdline.Exclusive(cmd.Flags(), "status", "unlock-history")
	cmd.RunE = c.execute
	return cmd
}

func (c *scriptCommand) execute(cmd *cobra.Command, args []string) (err error) {
	f := c.f
	ctx := cmd.Context()
	f.refusedSettings = []hint.Setting{hint.State, hint.Workspace, hint.Out}
	switch {
	case f.State != "" || f.Workspace != "":
		return cmdline.Errorf("a script names its own states, so run takes no --state or --workspace")
	case cmd.Flags().Changed("out"):
		return cmdline.Errorf("run saves no plan file, so it has no --out. --dry-run --json has the plan's changes; for a plan to apply, use `terraform plan -out` after the run")
	}
	if level := strings.ToUpper(os.Getenv("TFMIGRATE_LOG")); level == "DEBUG" || level == "TRACE" {
		f.Warnf("TFMIGRATE_LOG has no effect: tfsurgeon has no log levels. --json has the details of a run")
	}
	reader := script.Reader{Dir: f.Dir, Env: os.Environ()}
	if c.settings, err = reader.Settings(c.config); err == nil {
		for _, secret := range c.settings.Secrets {
			f.AddSecret(secret)
		}
	}
	switch {
	case err == nil && cmd.Flags().Changed("status"):
		return c.list(ctx, args)
	case err == nil && cmd.Flags().Changed("unlock-history"):
		return c.unlockHistory(ctx, args)
	}
	defer func() { err = errors.Join(err, c.printReport(ctx, err)) }()
	if err != nil {
		return err
	}
	if c.options, err = f.writeOptions(cmd, c.write); err != nil {
		return err
	}
	if c.txn, err = pipeline.TxnOptions(ctx, f.Session, c.options); err != nil {
		return err
	}
	scripts, err := c.read(ctx, reader, args)
	if err != nil {
		return err
	}
	if command := os.Getenv("TFMIGRATE_EXEC_PATH"); command != "" && f.Terraform == "" && len(scripts) > 0 {
		path, remove, err := tfrun.Launcher(command)
		if err != nil {
			return fmt.Errorf("cannot use TFMIGRATE_EXEC_PATH: %w", err)
		}
		defer remove()
		f.Terraform = path
		c.txn.Locate.Terraform = path
	}
	return c.runAll(ctx, scripts, len(args) > 0)
}

// read finds and parses the scripts, with no lock.
func (c *scriptCommand) read(ctx context.Context, reader script.Reader, names []string) (_ []*script.Script, err error) {
	if c.settings.History == nil && len(names) == 0 {
		return nil, cmdline.Errorf("name a migration file; only with a history block in the settings can run tell which are pending")
	}
	if len(names) == 0 {
		records, err := c.settings.History.Read(ctx)
		if err != nil {
			return nil, err
		}
		names, err = c.settings.Pending(records)
		if err != nil || len(names) == 0 {
			return nil, err
		}
	}
	scripts, err := reader.Scripts(c.settings, names...)
	for _, s := range scripts {
		for _, action := range s.Actions {
			for _, secret := range action.Secrets {
				c.f.AddSecret(secret)
			}
		}
		for _, warning := range s.Warnings {
			c.f.Warnf("%s", warning)
		}
	}
	return scripts, err
}

func (c *scriptCommand) runAll(ctx context.Context, scripts []*script.Script, named bool) (err error) {
	f := c.f
	warn := func(text string) { f.Warnf("%s", f.Scrub(text)) }
	standIns := locate.StandIns{}
	defer func() { err = errors.Join(err, standIns.Close()) }()
	c.txn.Locate.StandIns = standIns
	c.run = scriptrun.New(scriptrun.Options{
		Locate: f.LocateOptions(ctx, locate.Options{StandIns: standIns}), BackendConfig: c.backendConfig,
		Policy: c.write.policy, DryRun: c.txn.DryRun, HasHistory: c.settings.History != nil,
		Named: named, ReuseSource: c.write.reuseSource,
		Session: f.Session, Runner: f.Runner, Protect: f.Protect, Warn: warn,
	})
	if err := c.run.Check(scripts); err != nil {
		return err
	}
	if len(scripts) > 0 {
		if c.ledger, err = scriptrun.OpenLedger(ctx, c.settings.History, c.txn); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, c.ledger.Close(ctx)) }()
		c.run.Recall(&c.ledger)
		if scripts, err = c.ledger.Due(c.settings, scripts, named, warn); err != nil {
			return err
		}
	}
	c.report.expect(scripts)
	if len(scripts) == 0 {
		fmt.Fprintln(c.f.screen(), "No migration is pending.")
		return nil
	}
	c.note(c.ledger.Renamed(scripts)...)
	for len(scripts) > 0 {
		next := c.ledger.Next(ctx, c.run, scripts)
		if err := c.runNext(ctx, next); err != nil {
			return c.report.explain(err)
		}
		scripts = scripts[len(next):]
	}
	if c.write.dryRun {
		fmt.Fprintln(c.f.screen(), "Dry run.", c.f.WhatWasWritten())
	}
	return nil
}

func (c *scriptCommand) runNext(ctx context.Context, scripts []*script.Script) error {
	for _, s := range scripts {
		fmt.Fprintf(c.f.screen(), "%s (%s %s)\n", c.f.screenStyle().Bold(termtext.Line(s.Key)), s.Type, termtext.Line(s.Name))
	}
	run := c.runGroup
	if scripts[0].Type == script.Backend {
		run = c.runBackend
	}
	if err := run(ctx, scripts); err != nil || c.txn.DryRun {
		return err
	}
	c.report.applied(scripts)
	if err := c.ledger.Record(context.WithoutCancel(ctx), time.Now(), scripts); err != nil {
		return fmt.Errorf("the states are written, but the history is not: %w\nRepeat the command, which will only record them", err)
	}
	if history := c.settings.History; history != nil {
		fmt.Fprintf(c.f.screen(), "Recorded %s in %s.\n", termtext.Count(len(scripts), "migration"), termtext.Line(c.f.ShortPath(history.Location())))
	}
	return nil
}
