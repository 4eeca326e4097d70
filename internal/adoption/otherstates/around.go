package otherstates

import (
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Around is Siblings, and the states of the repository's other root modules and units too.
func Around(ctx context.Context, sess *session.Session, own locate.Target) (states []Other, unread []error) {
	states, unread = Siblings(ctx, sess, own)
	if own.RootDir == "" {
		return states, unread
	}
	others := newOthers(own, Choices{})
	for _, sibling := range states {
		others.seen[sibling.location] = true
		others.ownLocations[sibling.location] = true
	}
	err := readRepository(ctx, sess, others, own, nil)
	if err != nil {
		unread = append(unread, err)
	}
	for _, module := range others.Unread {
		unread = append(unread, fmt.Errorf("%s: %s", module.Dir, module.Reason))
	}
	for _, other := range others.States {
		if other.State != nil {
			states = append(states, other)
		}
	}
	return states, unread
}
