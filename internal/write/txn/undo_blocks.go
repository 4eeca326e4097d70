package txn

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// checkBlocksStay refuses an undo that deletes the block of an object which the state keeps, as it does once import blocks are applied.
func (s *Side) checkBlocksStay(r *journal.Record) error {
	addresses := s.losingBlocks()
	isSplitByBlocks := len(r.States) > 1 && !slices.ContainsFunc(r.States, func(state journal.State) bool { return state.After != nil })
	if isSplitByBlocks && (len(addresses) > 0 || s.hasAppliedRemoval()) {
		return fmt.Errorf("cannot undo %s: its blocks have been applied in %s. Apply the other root module too, and then move the objects back with `tfsurgeon mv --to DIR --write-config`",
			r.ID, s.Target.RootDir)
	}
	if len(addresses) == 0 {
		return nil
	}
	forget := shell.Command(append([]string{"tfsurgeon", "rm"}, addresses...)...)
	// A bare undo would take back the rm, so the ID is needed.
	return fmt.Errorf("cannot undo %s: the state would still manage %s, and the next apply would destroy what has no block.\n"+
		"If it was moved there, move it back with `tfsurgeon mv --write-config`. To stop managing it and leave it in place, run `%s` and then `tfsurgeon undo %s`",
		r.ID, termtext.Some(addresses, 5), forget, r.ID)
}

// hasAppliedRemoval reports that the proposal deletes a removed block whose objects the state has let go.
func (s *Side) hasAppliedRemoval() bool {
	state, err := s.State()
	if err != nil {
		return false
	}
	for _, file := range s.Files {
		for _, move := range without(tfconfig.NewLocator(file.Before).Moves(), tfconfig.NewLocator(file.Content).Moves()) {
			if move.To == "" && len(awaiting(state, []tfconfig.Move{move})) == 0 {
				return true
			}
		}
	}
	return false
}

// losingBlocks lists the resources and modules of the proposed state whose blocks the proposed files delete.
func (s *Side) losingBlocks() (addresses []string) {
	deleted := s.deletedBlocks()
	stored, _ := s.State() // A damaged state has no objects to tell of.
	state := cmp.Or(s.Candidate, stored)
	if len(deleted) == 0 || state == nil {
		return nil
	}
	seen := map[string]bool{}
	for _, o := range state.Objects() {
		if o.Addr().Mode != statefile.Managed {
			continue
		}
		for _, b := range blocksAround(o.Addr()) {
			if seen[b.address] || len(deleted[b.name]) == 0 {
				continue
			}
			seen[b.address] = true
			if s.mayBeDeclaredIn(b.holder, deleted[b.name]) {
				addresses = append(addresses, b.address)
			}
		}
	}
	return addresses
}

// neededBlock is a resource block or a module call, by its name in the module that holds it.
type neededBlock struct {
	holder        statefile.Module
	name, address string
}

// blocksAround lists those without which an object would be destroyed.
func blocksAround(addr statefile.Addr) (blocks []neededBlock) {
	var holder statefile.Module
	for _, step := range addr.Module.Steps() {
		blocks = append(blocks, neededBlock{holder, "module." + step.Name, string(holder.Child(step.Name, statefile.Key{}))})
		holder = holder.Child(step.Name, step.Key)
	}
	return append(blocks, neededBlock{holder, addr.Type + "." + addr.Name, addr.Resource().String()})
}

// deletedBlocks has, by name, the folders that lose a resource block or a module call and get no moved or removed block for it.
func (s *Side) deletedBlocks() map[string][]string {
	before := map[string][]string{}
	after := map[string][]string{}
	var addedMoves []tfconfig.Move
	for _, file := range s.Files {
		dir := disk.RealPath(filepath.Dir(file.Path))
		old := tfconfig.NewLocator(file.Before)
		restored := tfconfig.NewLocator(file.Content)
		before[dir] = slices.Concat(before[dir], old.Resources(), old.Calls())
		after[dir] = slices.Concat(after[dir], restored.Resources(), restored.Calls())
		addedMoves = append(addedMoves, without(restored.Moves(), old.Moves())...)
	}
	deleted := map[string][]string{}
	for dir, names := range before {
		for _, name := range without(names, after[dir]) {
			isMoved := slices.ContainsFunc(addedMoves, func(move tfconfig.Move) bool { return strings.HasSuffix("."+move.From, "."+name) })
			if !isMoved {
				deleted[name] = append(deleted[name], dir)
			}
		}
	}
	return deleted
}

// mayBeDeclaredIn reports whether a module's code is in one of the folders. Other modules often have blocks of the same name.
func (s *Side) mayBeDeclaredIn(module statefile.Module, dirs []string) bool {
	target := s.module()
	if target.RootDir == "" {
		return true
	}
	source := target.RootDir
	rootDirs := []string{disk.RealPath(source)}
	if unit := target.Unit; unit != nil {
		source = cmp.Or(unit.ModuleDir(), unit.Dir)
		rootDirs = append(rootDirs, disk.RealPath(source), disk.RealPath(unit.Dir))
	}
	childDirs := without(dirs, rootDirs)
	if len(module.Steps()) == 0 {
		return len(childDirs) < len(dirs)
	}
	if len(childDirs) == 0 {
		return false
	}
	config, err := tfconfig.Load(source, tfrun.BelongsToOpenTofu(source))
	if err != nil {
		return true
	}
	child, err := config.ModuleAt(module)
	if err != nil {
		return true
	}
	return child != nil && slices.Contains(childDirs, disk.RealPath(child.Dir))
}
