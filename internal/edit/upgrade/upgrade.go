package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options say how much is known about a state's surroundings.
type Options struct {
	Sources  map[string]string // provider sources, by old name
	KeepFlat bool              // without a Runner, leave attributes as a flatmap
	RootDir  string            // "" reads no configuration
	Runner   *tfrun.Runner     // nil reads no schema and runs no plan
}

// Result is an upgraded state. With a Runner, the last plan was of exactly that.
type Result struct {
	State *statefile.State // the very state that was given, if it is up to date
	Notes []statefile.UpgradeNote
}

// mostPlans ends the loop on a provider that never settles.
const mostPlans = 25

type upgrader struct {
	Options
	configs []*tfconfig.Config
	state   *statefile.State // without migrations, or fixes, which a later plan may take back
	notes   []statefile.UpgradeNote
	types   map[typeKey]*resourceType
	fixes   map[statefile.Ref]*objectFixes
	// migrated holds the providers' own upgrades of older objects. It is nil until they are asked.
	migrated map[statefile.Ref]*statefile.Object
	// onTrial holds the addresses that tryTwins gave, until the next plan. It is nil before the first.
	onTrial map[statefile.Addr]bool
}

// Run upgrades a state. It writes nothing.
func Run(ctx context.Context, old *statefile.State, opts Options) (*Result, error) {
	doubts, err := screen(old)
	if err != nil {
		return nil, err
	}
	converted, notes, err := statefile.Upgrade(old, statefile.UpgradeOptions{Sources: opts.Sources, KeepFlat: opts.KeepFlat})
	if opts.RootDir == "" || (converted == old && (opts.Runner == nil || !unapplied(old))) {
		return &Result{converted, append(notes, doubts...)}, err
	}
	// The configuration may cure what that first attempt refused.
	u := &upgrader{Options: opts, state: old, types: map[typeKey]*resourceType{}, fixes: map[statefile.Ref]*objectFixes{}}
	if err := u.readConfig(ctx); err != nil {
		return nil, err
	}
	if err := u.edit(u.renameDigits); err != nil {
		return nil, err
	}
	u.state, notes, err = statefile.Upgrade(u.state, statefile.UpgradeOptions{
		Sources: opts.Sources, Provider: u.configuredProvider, KeepFlat: opts.KeepFlat || opts.Runner != nil,
	})
	if err != nil {
		return nil, err
	}
	u.notes = slices.Concat(u.notes, notes, doubts)
	if opts.Runner == nil {
		return &Result{u.state, u.notes}, nil
	}
	if err := u.edit(func(e *statefile.Editor) error { return u.followRegistry(ctx, e) }); err != nil {
		return nil, err
	}
	if err := u.edit(func(e *statefile.Editor) error { return u.fitSchemas(ctx, e) }); err != nil {
		return nil, err
	}
	candidate, err := u.converge(ctx, old)
	if err != nil {
		return nil, err
	}
	u.noteMigrations()
	return &Result{candidate, slices.Concat(u.notes, u.fixNotes())}, nil
}

var legacyWriter = lazy.Regexp(`^0\.(\d|1[0-2])\.`)

// unapplied reports a converted state that no current provider has rewritten yet.
func unapplied(state *statefile.State) bool {
	return legacyWriter().MatchString(state.TerraformVersion()) || slices.ContainsFunc(state.Objects(), (*statefile.Object).IsFlat)
}

func (u *upgrader) note(subject fmt.Stringer, format string, args ...any) {
	u.notes = append(u.notes, statefile.UpgradeNote{Subject: subject.String(), Text: fmt.Sprintf(format, args...)})
}

func (u *upgrader) edit(change func(*statefile.Editor) error) (err error) {
	u.state, err = edited(u.state, change)
	return err
}

// edited returns state itself if change makes nothing of it.
func edited(state *statefile.State, change func(*statefile.Editor) error) (*statefile.State, error) {
	editor, err := state.Edit()
	if err != nil {
		return state, err
	}
	if err := change(editor); err != nil || !editor.Changed() {
		return state, err
	}
	data, err := editor.Bytes()
	if err != nil {
		return state, err
	}
	return statefile.Parse(data)
}

// converge plans and corrects until a plan teaches nothing more.
func (u *upgrader) converge(ctx context.Context, old *statefile.State) (*statefile.State, error) {
	for round := 1; ; round++ {
		candidate, err := edited(u.state, u.applyFixes)
		if err == nil && candidate != old {
			candidate, err = edited(candidate, func(e *statefile.Editor) error { e.SetSerial(old.Serial() + 1); return nil })
		}
		if err != nil {
			return nil, err
		}
		plan, planErr := u.Runner.Plan(ctx, tfrun.Input{State: candidate.Text()})
		before := u.state
		learned := false
		switch {
		case round == mostPlans:
		case planErr != nil:
			err = u.edit(func(e *statefile.Editor) error { return u.expandRefused(e, planErr) })
		default:
			learned, err = u.correct(ctx, plan)
		}
		switch {
		case err != nil:
			return nil, err
		case learned || u.state != before:
		case planErr != nil:
			return nil, explainFailure(planErr)
		default:
			return candidate, nil
		}
	}
}

// correct acts on a plan. It may change u.state, and reports whether the migrations or fixes changed.
func (u *upgrader) correct(ctx context.Context, plan *tfplan.Plan) (learned bool, err error) {
	outdated := false
	err = u.edit(func(e *statefile.Editor) (err error) {
		outdated, err = u.tryTwins(e, plan)
		if outdated || err != nil {
			return err
		}
		return errors.Join(u.settleIndexes(e, plan), u.retypeOutputs(e, plan))
	})
	if outdated || err != nil {
		return false, err
	}
	if learned, err = u.migrate(ctx, plan); err != nil {
		return false, err
	}
	return u.learn(plan) || learned, nil
}
