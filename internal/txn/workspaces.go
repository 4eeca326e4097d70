package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// CheckWorkspaces looks at what the proposed files mean for the root module's other workspaces, which
// share them and are not planned. It refuses to delete a resource block that one of them needs, and warns of new ones.
func (s *Side) CheckWorkspaces(ctx context.Context) (warning string, err error) {
	var deleted, added []string
	for _, file := range s.Files {
		before, after := hcledit.NewLocator(file.Before).Resources(), hcledit.NewLocator(file.Content).Resources()
		deleted, added = append(deleted, without(before, after)...), append(added, without(after, before)...)
	}
	if len(deleted)+len(added) == 0 || s.Target.Workspaces == nil {
		return "", nil
	}
	names, err := s.Target.Workspaces.List(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot tell which other workspaces share this configuration: %w", err)
	}
	var others []string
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
	}
	if len(added) > 0 && len(others) > 0 {
		warning = fmt.Sprintf("Other workspaces share the new blocks, and will plan to create their objects: %s.", strings.Join(others, ", "))
	}
	return warning, nil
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

func without(list, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(unwanted, item) })
}
