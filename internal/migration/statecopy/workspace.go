package statecopy

import (
	"cmp"
	"context"
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// This file decides which of the destination's workspaces a state becomes.

// namesOneWorkspace reports a block that selects its only workspace in every checkout.
// One that leaves the name to TF_WORKSPACE may serve many.
func (e end) namesOneWorkspace() bool {
	_, isPinned := e.NativeWorkspaces().(backend.Pinned)
	return isPinned && e.Settings != nil && e.Settings.Text("workspaces.name") != ""
}

func (e end) hasDefault() bool {
	_, isNamedOnly := e.NativeWorkspaces().(backend.NamedOnly)
	return !isNamedOnly
}

// counterpart is the destination's workspace for one of the source's, where the user names none.
// A checkout that never had to select a workspace finds the default one.
func (m *Migration) counterpart(workspace string) string {
	if m.source.namesOneWorkspace() && m.destination.hasDefault() {
		return backend.DefaultWorkspace
	}
	return workspace
}

// skipsDefault reports a default workspace that has neither a state nor a place at the destination.
func (m *Migration) skipsDefault(ctx context.Context, workspace string) (bool, error) {
	if !m.allWorkspaces || workspace != backend.DefaultWorkspace || m.destination.hasDefault() {
		return false, nil
	}
	found, err := m.source.content(ctx, workspace)
	if err != nil {
		return false, err
	}
	if found.Size > 0 {
		err := errors.New("the source's default workspace has a state, and the destination has no default workspace")
		return false, hint.With(err, "Migrate one workspace at a time, with %s, and give that one a name with %s.", hint.Workspace, hint.ToWorkspace)
	}
	return true, nil
}

// workspaceAfter is the value of terraform.workspace behind the new block.
func (s *Step) workspaceAfter() string {
	if pinned, ok := s.Destination.NativeWorkspaces().(backend.Pinned); ok {
		return pinned.OnlyWorkspace()
	}
	return cmp.Or(s.ToWorkspace, backend.DefaultWorkspace)
}

// selectsItself reports a copy that a checkout finds with no workspace selected, as it found the source.
func (m *Migration) selectsItself(step *Step) bool {
	_, isPinned := step.Destination.NativeWorkspaces().(backend.Pinned)
	neededNoSelection := step.Workspace == backend.DefaultWorkspace || m.source.namesOneWorkspace()
	needsNoSelection := isPinned || step.workspaceAfter() == backend.DefaultWorkspace
	return neededNoSelection && needsNoSelection
}

// StaleSelection is the workspace that init has selected for the old block and that the new one lacks, or "".
func (m *Migration) StaleSelection() string {
	for _, step := range m.Steps {
		isRenamed := step.Workspace != backend.DefaultWorkspace && step.Workspace != step.workspaceAfter()
		if isRenamed && m.selectsItself(step) {
			return step.Workspace
		}
	}
	return ""
}
