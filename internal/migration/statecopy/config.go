package statecopy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// RootDir is the source's root module, or "".
func (m *Migration) RootDir() string { return m.source.RootDir }

// findOrigin learns what configures a unit's backend, and refuses to write where that is not the unit's own file.
func (m *Migration) findOrigin(ctx context.Context) (err error) {
	if m.source.Unit == nil || m.switched {
		return nil
	}
	if m.Origin, err = originOf(ctx, m.source.Unit, m.source.ModuleDir()); err != nil {
		return err
	}
	if objection := m.Origin.objectionToWriting(); objection != "" && m.opts.WriteConfig {
		return refuseToWrite(errors.New(objection))
	}
	return nil
}

// refuseToWrite is for a block that the user can put in by hand.
func refuseToWrite(reason error) error {
	return hint.With(fmt.Errorf("cannot write the backend block: %w", reason), "Drop %s, and the new block is printed for you to put in.", hint.WriteConfig)
}

// prepareConfig works out the new backend block and, if asked, the edit that writes it.
func (m *Migration) prepareConfig(ctx context.Context) error {
	if m.switched {
		return nil
	}
	if m.source.RootDir == "" {
		if m.opts.WriteConfig {
			return hint.With(errors.New("a backend block can be written only with a root module's directory as the source"), "Name that, or drop %s.", hint.WriteConfig)
		}
		return nil
	}
	if m.hasSuccessor() {
		m.Successor = m.destination.RootDir
		return nil
	}
	if err := m.checkReader(ctx); err != nil {
		return err
	}
	objection := m.objectionToSwitching(ctx)
	if objection != nil && m.opts.WriteConfig {
		return fmt.Errorf("cannot write the backend block: %w", objection)
	}
	if objection != nil {
		m.warn("do not switch the backend yet: " + objection.Error())
	}
	m.Objection = objection
	m.warnOfSelection()
	m.Backend = backendFor(m.source, m.destination)
	partial := m.partialConfiguration()
	if partial != nil && m.opts.WriteConfig {
		return refuseToWrite(partial)
	}
	if partial != nil {
		m.warn(partial.Error())
	}
	if !m.opts.WriteConfig {
		return nil
	}
	edit, err := tfconfig.SetBackend(m.source.RootDir, m.Backend.block)
	if err != nil {
		return refuseToWrite(err)
	}
	if bytes.Equal(edit.Before, edit.After) {
		return nil
	}
	if err := m.checkUnshared(ctx, disk.RealPath(edit.Path)); err != nil {
		return err
	}
	m.Config = &edit
	return nil
}

// warnOfSelection is for a state that leaves a cloud block, which selected its workspace in every checkout.
func (m *Migration) warnOfSelection() {
	_, wasPinned := m.source.Workspaces.(backend.Pinned)
	name := m.source.workspace
	keepsName := name != backend.DefaultWorkspace && m.StaleSelection() == ""
	if wasPinned && keepsName && m.destination.hasWorkspaces() && m.Objection == nil {
		m.warn(fmt.Sprintf("the copy is workspace %s, which the new backend does not select. "+
			"Select it, or set TF_WORKSPACE, in every new checkout: the default workspace would plan to create everything again", name))
	}
}

// warnOfRunVariables names the values that the source's server has supplied until now.
func (m *Migration) warnOfRunVariables(ctx context.Context, step *Step) {
	source := step.Source.RunVariables()
	if source == nil || step.Destination.RunVariables() != nil {
		return
	}
	given, _ := source.RunVariables(ctx) // The plan reports a failure.
	if len(given.ByName) > 0 {
		m.warn(fmt.Sprintf("the workspace gives its runs %s, and the new backend will not. Every later plan and apply needs those values, as from a .tfvars file",
			strings.Join(slices.Sorted(maps.Keys(given.ByName)), ", ")))
	}
}

// partialConfiguration objects to a whole block where -backend-config completes the present one: the same arguments would override it.
func (m *Migration) partialConfiguration() error {
	var names []string
	for _, name := range m.source.GivenToInit {
		// A credential is never written, so it is given to init afterwards too.
		if !isCredential(m.source.Type, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("init was given %s with -backend-config, which overrides the block and may serve other environments too. "+
		"Change those arguments along with the block, and migrate the state of each environment first", strings.Join(names, ", "))
}

// checkUnshared keeps the new block from others, which it would lead away from their states.
func (m *Migration) checkUnshared(ctx context.Context, path string) error {
	home := repository.Home{Dir: m.source.RootDir, Unit: m.source.Unit, Binary: m.opts.Locate.Terraform}
	sharers, err := repository.Sharers(ctx, home, []string{path})
	if err != nil {
		return err
	}
	var dirs []string
	for _, sharer := range sharers {
		if sharer.Err != nil || sharer.ReadsAtRoot(path) {
			dirs = append(dirs, sharer.Dir)
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	return refuseToWrite(fmt.Errorf("%s may also set the backend of %s, and each needs a state of its own", path, strings.Join(dirs, ", ")))
}

// hasSuccessor reports a move to or from a unit, whose destination has a configuration of its own for the objects.
func (m *Migration) hasSuccessor() bool {
	involvesUnit := m.source.Unit != nil || m.destination.Unit != nil
	elsewhere := m.destination.RootDir != m.source.RootDir
	return involvesUnit && elsewhere && !m.opts.WriteConfig && willUseCopy(m.destination.Target)
}

// objectionToSwitching names a workspace that would not find its state behind the new block.
func (m *Migration) objectionToSwitching(ctx context.Context) error {
	if encrypting(m.destination.Target) != nil && encrypting(m.source.Target) == nil {
		return errors.New("the destination encrypts the copy, and the source's root module has no encryption settings to read it with")
	}
	staysLocal := m.destination.Type == "" || m.destination.Type == "local"
	if origin := m.source.StateArgument; origin != "" && staysLocal {
		return fmt.Errorf("the -state in %s overrides the block, and still names the source", origin)
	}
	for _, step := range m.Steps {
		to := step.workspaceAfter()
		if to != step.Workspace && !m.selectsItself(step) {
			return fmt.Errorf("the state of workspace %s becomes that of workspace %s, so %[1]s would plan to create everything again", step.Workspace, to)
		}
	}
	names, err := m.source.list(ctx)
	if err != nil {
		return fmt.Errorf("the source may have other workspaces, which cannot be listed (%w)", err)
	}
	var behind []string
	for _, name := range names {
		if slices.ContainsFunc(m.Steps, func(s *Step) bool { return s.Workspace == name && s.Action != NoState }) {
			continue
		}
		now, err := m.source.content(ctx, name)
		then, _ := m.destination.content(ctx, name) // What cannot be read is no copy, and is not known to be in the way.
		switch {
		case now.movedTo != "" && then.usable():
		case err != nil || (now.Size > 0 && now != then):
			behind = append(behind, name)
		case now.Size == 0 && !then.IsEmpty():
			return fmt.Errorf("workspace %s has no state, and would take over what the destination holds for it (%s); choose another destination, or move that state away", name, then.withExample())
		}
	}
	if len(behind) > 0 {
		err := fmt.Errorf("other workspaces share the backend block, and this does not copy their states (%s)", strings.Join(behind, ", "))
		return hint.With(err, "To copy them all, use %s.", hint.AllWorkspaces)
	}
	return nil
}

// writeConfig is a transaction of its own, so that it can be undone without touching the copies.
func (m *Migration) writeConfig(ctx context.Context) (err error) {
	if m.Config == nil {
		return nil
	}
	// The new block leads to the copies, so their verdicts are its own.
	var source *Step
	var verdict verify.Verdict
	for _, step := range m.Steps {
		switch {
		case !step.Done:
		case source == nil:
			source = step
			verdict = *step.After
		default:
			verdict.Include(verify.Place{Workspace: step.Workspace}, step.After)
		}
	}
	t, err := txn.Begin(ctx, m.opts.Txn, source.Source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	// The old block may hold credentials, which an undo would otherwise print.
	file := txn.File{Path: m.Config.Path, Content: m.Config.After, Base: m.Config.Before, Secret: len(m.Config.Before) > 0}
	if err := t.Sides[0].Propose(txn.Proposal{Files: []txn.File{file}, Migrating: true}); err != nil {
		return err
	}
	t.Sides[0].Verdict = &verdict
	record, err := t.Commit(ctx, txn.CommitOptions{})
	if err == nil {
		m.ConfigTransaction = record.ID
	}
	return err
}
