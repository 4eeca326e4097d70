package workflows

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/copyreport"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Migrate is the menu's entry for `migrate`.
func Migrate(host *ui.Host, press string) ui.Action {
	return entry(host, press, "migrate", "copy this state to another backend", askMigrate)
}

// migrating is what the user has said of a migration.
type migrating struct {
	command  string
	settings []hint.Setting
	request  statecopy.Request
	opts     statecopy.Options
}

func askMigrate(host *ui.Host) {
	if len(host.Stage().Steps) > 0 {
		host.Refuse("Commit or drop the staged edits first: the copy would not have them.")
		return
	}
	destination := ui.Operand("destination", "A URL, a file, a root module's directory, or local:DIR.")
	toWorkspace := ui.TextSetting(hint.ToWorkspace, "The destination's workspace. Left empty, it is the source's, or the default one for a cloud block's only workspace.")
	all := ui.Switch(hint.AllWorkspaces, "Migrate every workspace, under its own name.")
	writeConfig := ui.Switch(hint.WriteConfig, "Write the new backend block into the root module.")
	retire := ui.Switch(hint.RetireSource, "Back up the source, and put in its place a notice that no tool loads.")
	overwrite := ui.Switch(hint.Overwrite, "Back up and replace a destination that holds another state.")
	unverified := ui.Switch(hint.AllowUnverified, "Copy even if no plan can tell whether that is right.")
	outputs := ui.Switch(hint.AllowOutputChanges, "Copy even if an output then takes another value.")
	policy := ui.TextSetting(hint.Verify, "no-worse, clean or off. Left empty, it is no-worse in a root module.")
	fields := []*ui.Field{destination, toWorkspace, all, writeConfig, retire, overwrite, unverified, outputs, policy}
	host.Form("Migrate", "Copy this state to another backend, bytes and lineage included.", fields, func(form *ui.Form) error {
		m := migrating{
			command:  termtext.Command("migrate", "to", secret.WithoutCredentials(destination.Text())) + form.Switches(),
			settings: form.Settings(),
			request:  statecopy.Request{Destination: destination.Text(), ToWorkspace: toWorkspace.Text(), AllWorkspaces: all.On()},
			opts: statecopy.Options{
				Overwrite: overwrite.On(), WriteConfig: writeConfig.On(), RetireSource: retire.On(),
				AllowUnverified: unverified.On(), AllowOutputChanges: outputs.On(),
			},
		}
		if m.request.Destination == "" {
			return errors.New("name the destination")
		}
		if policy.Text() != "" && m.opts.Policy.Set(policy.Text()) != nil {
			return errors.New("--verify takes no-worse, clean or off")
		}
		openMigration(host, m)
		return nil
	})
}

// copying is one migration, from its check to its end. Its steps run in jobs, one after another.
type copying struct {
	migrating
	open  locate.Target
	sess  *session.Session
	story ui.Story

	job       *ui.Job // the one that is running
	migration *statecopy.Migration
	report    *copyreport.Report
}

func newCopying(s *stage.Stage, m migrating) *copying {
	c := &copying{migrating: m, open: s.Target}
	c.sess = s.Fork(session.Listener{
		Progress: func(e tfrun.Event) { c.job.Say(planreport.Event(e)) },
		Warning:  c.story.Warn,
	}, m.settings...)
	return c
}

// resolve pairs the states. They are reached through ctx for as long as the migration lasts.
func (c *copying) resolve(ctx context.Context) (err error) {
	opts := c.opts
	opts.Locate = c.sess.LocateOptions(ctx, locate.Options{})
	opts.Root = c.sess.Root
	opts.Planning = c.sess.Protect
	opts.Ask = c.job.Consent(c.sess)
	opts.Txn, err = pipeline.TxnOptions(ctx, c.sess, pipeline.Options{Command: "tfsurgeon tui: " + c.command})
	if err != nil {
		return err
	}
	request := c.request
	request.Source = cmp.Or(c.sess.State, ".")
	if !request.AllWorkspaces {
		request.Workspace = c.sess.Workspace
	}
	c.migration, err = statecopy.Resolve(ctx, opts, request)
	if err != nil {
		return err
	}
	c.report = copyreport.New(c.sess, c.migration, func() io.Writer { return &c.story }, ui.Colours)
	steps := c.migration.Steps
	copiesOpenState := slices.ContainsFunc(steps, func(step *statecopy.Step) bool { return checkSameState(c.open, step.Source) == nil })
	if copiesOpenState || c.migration.InPlace || request.AllWorkspaces {
		return nil
	}
	return checkSameState(c.open, steps[0].Source)
}

// check writes nothing.
func (c *copying) check(ctx context.Context) error {
	if err := c.resolve(ctx); err != nil {
		return err
	}
	err := c.migration.Check(ctx)
	c.report.Intent()
	return statecopy.Advised(c.sess, err)
}

func (c *copying) run(ctx context.Context) error {
	err := c.migration.Run(ctx)
	c.report.Outcome()
	if err == nil {
		c.report.NextSteps(ctx)
	}
	return err
}

// transactions are those that run has committed, oldest first.
func (c *copying) transactions() []string {
	var ids []string
	for _, step := range c.migration.Steps {
		ids = append(ids, step.Transaction)
	}
	ids = append(ids, c.migration.ConfigTransaction)
	for _, step := range c.migration.Steps {
		ids = append(ids, step.Retirement)
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}
