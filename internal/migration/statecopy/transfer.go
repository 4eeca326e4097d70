package statecopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// locked calls do with both sides locked and read.
func (m *Migration) locked(ctx context.Context, step *Step, do func(*txn.Copy) error) error {
	c, err := txn.OpenCopy(ctx, m.opts.Txn, step.Source, step.Destination)
	if errors.As(err, new(*backend.LockedError)) && step.alike(ctx) {
		return fmt.Errorf("%w\nBoth sides hold the same bytes. If they are one place under two names, that lock was this command's own, and there is nothing to migrate", err)
	} else if err != nil {
		return m.aboutCarried(err)
	}
	err = do(c)
	for _, settled := range c.Settled {
		m.warn(settled.String())
	}
	return errors.Join(err, c.Close())
}

// alike reports two sides that may be one state, reached by two host names or through a hard link.
func (s *Step) alike(ctx context.Context) bool {
	if !s.oneKind() {
		return false
	}
	source, sourceErr := read(ctx, s.Source)
	destination, destinationErr := read(ctx, s.Destination)
	return sourceErr == nil && destinationErr == nil && source.data != nil && source.content == destination.content
}

func (s *Step) oneKind() bool {
	return cmp.Or(s.Source.Type, "local") == cmp.Or(s.Destination.Type, "local")
}

func (m *Migration) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(m.Warnings, warning) {
			m.Warnings = append(m.Warnings, warning)
		}
	}
}

// examine decides what a step has to do.
func (m *Migration) examine(ctx context.Context, step *Step) error {
	for _, store := range []backend.Store{step.Source.Store, step.Destination.Store} {
		if caveated, ok := store.(backend.Caveated); ok {
			m.warn(caveated.Caveats()...)
		}
	}
	m.warnOfRunVariables(ctx, step)
	return m.locked(ctx, step, func(c *txn.Copy) error {
		if contentOf(c.Source).Problem == statefile.Retired {
			m.judge(step, c)
			return checkRetiredSource(c)
		}
		err := usable(c.Source, step)
		if err != nil {
			return err
		}
		step.earlier, err = txn.Abandoned(m.opts.Txn.Journal, step.Source.Store.Location(), c.Source.Stored)
		if err != nil {
			return err
		}
		if err := m.checkEncryption(ctx, step, c.Source); err != nil {
			return err
		}
		m.judge(step, c)
		if step.Action == Overwrite && step.Occupant.Problem == statefile.Encrypted && step.State.Problem == "" {
			return fmt.Errorf("%s is encrypted, and this would replace it with a state in the clear; give its root module as the destination", step.Destination.Store.Location())
		}
		if step.Action == Present {
			m.warnIfStillPlain(ctx, step.Destination)
		}
		// Two locks on one file would have clashed, but a remote state may have none.
		if step.Action == Present && !step.copiedAsItIs() && step.oneKind() && cmp.Or(step.Source.Type, "local") != "local" {
			m.warn("if no earlier migration made the copy, the destination may be another name for the source. Make sure that it is not before you delete the source")
		}
		if step.Action == Overwrite {
			step.losses = lossesOf(c.Destination, c.Source)
		}
		if step.Action == Ahead && !step.copiedAsItIs() {
			if err := step.weighRetirement(c); err != nil {
				return err
			}
		}
		if m.Retires(step) {
			if err := step.checkRetirable(); err != nil {
				return err
			}
		}
		if m.switched && slices.Contains([]Action{Copy, Overwrite, Refuse}, step.Action) {
			return fmt.Errorf("%s is in use, and does not hold what was copied from %s. Compare them with `tfsurgeon diff`",
				step.Destination.Store.Location(), step.Source.Store.Location())
		}
		if err := step.checkInit(); err != nil {
			return err
		}
		if step.Action == Copy || step.Action == Overwrite {
			return c.Propose() // to learn now whether the destination can take it
		}
		return nil
	})
}

// checkInit refuses a side whose backend block has changed since init, unless the copy has
// been made: then the change may be the very switch to the destination.
func (s *Step) checkInit() error {
	if s.Action == Present || s.CopiedEarlier() {
		s.Source.Stale = nil
	}
	for _, stale := range []*locate.StaleInitError{s.Source.Stale, s.Destination.Stale} {
		if stale != nil && stale.Unready {
			return stale
		}
	}
	if stale := s.Source.Stale; stale != nil && s.Action != NoState {
		return undecidedSource(stale.Problem)
	}
	if stale := s.Destination.Stale; stale != nil {
		return fmt.Errorf("the destination: %s. Run `init -reconfigure` in %s, or name the backend by its URL", stale.Problem, stale.Dir)
	}
	return nil
}

// usable refuses a source whose copy would be of no use to Terraform.
func usable(source *txn.Side, step *Step) error {
	if source.Stored == nil {
		return nil
	}
	state, err := source.State()
	switch {
	case contentOf(source).Problem == statefile.Encrypted && !step.ByObjects():
	case contentOf(source).Problem == statefile.Encrypted:
		return fmt.Errorf("%s is encrypted, and `state push` takes no ciphertext. Name its root module as the source, or the destination by its URL",
			source.Target.Store.Location())
	case err != nil:
		return fmt.Errorf("%w\nOnly a sound state is migrated; `tfsurgeon doctor` says what is wrong with it", err)
	case state.Encoding() != "":
		return fmt.Errorf("%s is stored as %s, which Terraform cannot read; run `tfsurgeon repair` on it first", source.Target.Store.Location(), state.Encoding())
	}
	return nil
}

func (m *Migration) judge(step *Step, c *txn.Copy) {
	step.State = contentOf(c.Source)
	step.Occupant = nil
	if found := contentOf(c.Destination); found.Size > 0 {
		step.Occupant = &found
	}
	switch {
	case step.State.Size == 0:
		step.Action = NoState
	case step.State.Problem == statefile.Retired:
		step.Action = Retired
	case step.arrived(c):
		step.Action = Present
	case m.opts.RetireSource && m.isAhead(step):
		step.Action = Ahead
	case step.isFree(c):
		step.Action = Copy
	case m.opts.Overwrite:
		step.Action = Overwrite
	default:
		step.Action = Refuse
	}
}

func changedError(target locate.Target) error {
	return backend.Changed(target.Store.Location())
}

// transfer copies one state, if both sides are still as Check found them.
func (m *Migration) transfer(ctx context.Context, step *Step) error {
	if step.Action == NoState {
		return nil
	}
	if step.CopiedEarlier() {
		return m.locked(ctx, step, func(c *txn.Copy) error {
			_, err := c.Resume(ctx) // An interrupted retirement may have left its record open.
			step.Done = err == nil
			return err
		})
	}
	if step.Action == "" || step.Action == Refuse {
		return errors.New("the migration has not passed its check")
	}
	return m.locked(ctx, step, func(c *txn.Copy) error {
		var checked Content
		if step.Occupant != nil {
			checked = *step.Occupant
		}
		if !step.State.unchanged(contentOf(c.Source), step.Source.Store) {
			return changedError(step.Source)
		}
		if !checked.unchanged(contentOf(c.Destination), step.Destination.Store) && !step.arrived(c) {
			return changedError(step.Destination)
		}
		resumed, err := c.Resume(ctx)
		if err != nil {
			return err
		}
		if resumed {
			m.judge(step, c)
			if step.Action == Refuse {
				return &OccupiedError{[]*Step{step}}
			}
		}
		step.Done = step.arrived(c)
		if step.Done {
			return nil
		}
		return m.aboutCarried(write(ctx, step, c))
	})
}

func write(ctx context.Context, step *Step, c *txn.Copy) error {
	if err := c.Propose(); err != nil {
		return err
	}
	c.Destination.Verdict = step.Before // These very bytes were planned.
	record, err := c.Commit(ctx, txn.CommitOptions{})
	if err != nil {
		return err
	}
	step.Transaction = record.ID
	if backup := record.States[1].Before; backup != nil {
		step.Backup = c.Journal().Path(record, backup)
	}
	// Commit has compared the bytes, but what Terraform stores for us is its own.
	if step.ByObjects() {
		if _, err := c.ReadBack(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("the copy was written, and cannot be read back: %w", err)
		}
		if !step.arrived(c) {
			return fmt.Errorf("%s was written, and does not hold the source's objects and lineage; see `tfsurgeon diff`", step.Destination.Store.Location())
		}
	}
	step.Done = true
	return nil
}

// reading is what a store held. Its state is nil for none, and for ciphertext.
type reading struct {
	data    []byte
	state   *statefile.State
	content Content
}

// read takes no lock.
func read(ctx context.Context, target locate.Target) (reading, error) {
	data, err := target.Store.Read(ctx)
	if errors.Is(err, backend.ErrNoState) {
		return reading{}, nil
	} else if err != nil {
		return reading{}, err
	}
	state, err := statefile.Parse(data)
	return reading{data, state, describe(data, state, err)}, nil
}

// confirmSources catches an apply that reached a source after its lock was released, or that made a new workspace.
func (m *Migration) confirmSources(ctx context.Context) error {
	for _, step := range m.Steps {
		if now, err := read(ctx, step.Source); err != nil {
			return err
		} else if !step.State.unchanged(now.content, step.Source.Store) {
			step.Done = false
			return hint.With(fmt.Errorf("%w, so its copy is out of date", changedError(step.Source)), "Replacing that takes %s.", hint.Overwrite)
		}
	}
	if !m.allWorkspaces || m.InPlace || m.switched {
		return nil
	}
	names, err := m.source.list(ctx)
	if err != nil {
		return fmt.Errorf("cannot list the source's workspaces again: %w", err)
	}
	for _, name := range names {
		if slices.ContainsFunc(m.Steps, func(s *Step) bool { return s.Workspace == name }) {
			continue
		}
		if now, err := m.source.content(ctx, name); err != nil {
			return err
		} else if now.Size > 0 {
			return fmt.Errorf("the source's workspace %s is new, and has not been copied: %w", name, backend.ErrChanged)
		}
	}
	return nil
}
