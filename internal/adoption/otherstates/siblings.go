package otherstates

import (
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Siblings reads the other workspaces of own's root module that have a state. It goes on past
// those that cannot be read, and returns why each could not.
func Siblings(ctx context.Context, sess *session.Session, own locate.Target) (siblings []Other, unread []error) {
	if own.Workspaces == nil {
		return nil, nil
	}
	names, err := own.Workspaces.List(ctx)
	if err != nil {
		return nil, []error{fmt.Errorf("cannot list the workspaces: %w", err)}
	}
	for _, workspace := range names {
		name := "workspace " + workspace
		target := own
		target.Store, err = own.Workspaces.Store(workspace)
		if err != nil {
			unread = append(unread, fmt.Errorf("%s cannot be read: %w", name, err))
			continue
		}
		if target.Store.Location() == own.Store.Location() {
			continue
		}
		sibling, err := readIfStored(ctx, sess, target, workspace, name)
		if err != nil {
			unread = append(unread, err)
		} else if sibling.State != nil {
			sibling.SameModule = true
			siblings = append(siblings, sibling)
		}
	}
	return siblings, unread
}
