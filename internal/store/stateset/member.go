package stateset

import (
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Location is the same for all that lead to one stored state. It is "" for a member with an Err.
func (m Member) Location() string {
	if m.Err != nil {
		return ""
	}
	return m.Target.Store.Location()
}

// MayBeUnused reports the default workspace of a root module that has others. It is always listed, with a state or without.
func (m Member) MayBeUnused() bool {
	return m.Target.RootDir != "" && m.Target.Workspace == backend.DefaultWorkspace && !m.isOnlyWorkspace
}

// Turns keeps apart the work on the workspaces of one Terragrunt unit, which share its working copy. The zero value is ready.
type Turns struct{ units sync.Map }

// Wait returns once it is the member's turn. The caller must end it.
func (t *Turns) Wait(m Member) (end func()) {
	if m.Target.Unit == nil {
		return func() {}
	}
	stored, _ := t.units.LoadOrStore(m.Target.RootDir, new(sync.Mutex))
	turn, _ := stored.(*sync.Mutex)
	turn.Lock()
	return turn.Unlock
}
