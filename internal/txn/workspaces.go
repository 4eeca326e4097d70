package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// CheckWorkspaces looks at what the proposed files mean for the root module's workspaces, which share them
// although only one is planned. It refuses to delete a resource block that another needs, and warns of the rest.
func (s *Side) CheckWorkspaces(ctx context.Context) (warning string, err error) {
	var deleted, added []string
	var unsaid []hcledit.Move
	imports := 0
	for _, file := range s.Files {
		before, after := hcledit.NewLocator(file.Before), hcledit.NewLocator(file.Content)
		deleted, added = append(deleted, without(before.Resources(), after.Resources())...), append(added, without(after.Resources(), before.Resources())...)
		unsaid, imports = append(unsaid, without(before.Moves(), after.Moves())...), imports+max(after.Imports()-before.Imports(), 0)
	}
	if len(deleted)+len(added)+len(unsaid)+imports == 0 {
		return "", nil
	}
	var warnings, names, others []string
	warnOfUnapplied := func(workspace string, state *statefile.State) {
		if waiting := awaiting(state, unsaid); len(waiting) > 0 {
			warnings = append(warnings, fmt.Sprintf("Warning: %s has not applied the deleted blocks, and without them an apply may destroy %s.", workspace, render.Some(waiting, 5)))
		}
	}
	if own, err := s.State(); err == nil {
		warnOfUnapplied("this state", cmp.Or(s.Candidate, own))
	}
	if s.Target.Workspaces != nil {
		if names, err = s.Target.Workspaces.List(ctx); err != nil {
			return "", fmt.Errorf("cannot tell which other workspaces share this configuration: %w", err)
		}
	}
	for _, name := range without(names, []string{s.Target.Workspace}) {
		state, err := s.readWorkspace(ctx, name)
		if errors.Is(err, backend.ErrNoState) {
			continue
		} else if err != nil {
			return "", fmt.Errorf("workspace %s shares this configuration, and cannot be read: %w", name, err)
		}
		others = append(others, name)
		for _, o := range state.Objects() {
			if addr := o.Addr(); addr.Mode == statefile.Managed && slices.Contains(deleted, addr.Type+"."+addr.Name) {
				return "", fmt.Errorf("workspace %s manages %s, and would destroy it without its block. Undo that first, or pass --keep-files", name, addr)
			}
		}
		warnOfUnapplied("workspace "+name, state)
	}
	if len(added) > 0 && len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("Other workspaces share the new blocks, and will plan to create their objects: %s.", strings.Join(others, ", ")))
	}
	if imports > 0 && len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("Warning: other workspaces share the import blocks, and will import the very same objects: %s.", strings.Join(others, ", ")))
	}
	return strings.Join(warnings, "\n"), nil
}

// awaiting lists the instances that moved or removed blocks have yet to act on.
func awaiting(state *statefile.State, blocks []hcledit.Move) (addresses []string) {
	for _, block := range blocks {
		from, err := statefile.ParseAddr(block.From)
		if err != nil {
			continue
		}
		var objects []*statefile.Object
		if block.To == "" { // A removed block has no keys, not even those of its modules.
			objects = slices.DeleteFunc(slices.Clone(state.Objects()), func(o *statefile.Object) bool { return !from.Contains(o.Addr().Config()) })
		} else if to, err := statefile.ParseAddr(block.To); err == nil { // The source can hold the destination, as a holds a[0].
			objects = slices.DeleteFunc(slices.Clone(state.Select(from)), func(o *statefile.Object) bool { return from.Contains(to) && to.Contains(o.Addr()) })
		}
		for _, o := range objects {
			if o.Addr().Mode == statefile.Managed && o.Ref().Deposed == "" {
				addresses = append(addresses, o.Addr().String())
			}
		}
	}
	return addresses
}

func (s *Side) readWorkspace(ctx context.Context, name string) (*statefile.State, error) {
	store, err := s.Target.Workspaces.Store(name)
	if err != nil {
		return nil, err
	}
	data, err := store.Read(ctx)
	if err != nil {
		return nil, err
	}
	return statefile.Parse(data)
}

func without[T comparable](list, unwanted []T) []T {
	drop := make(map[T]bool, len(unwanted))
	for _, item := range unwanted {
		drop[item] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return drop[item] })
}
