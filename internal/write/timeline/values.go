package timeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Preview is what the entry's write changed, with masked values. It reads both copies again, since a Log holds none.
func (e *Entry) Preview(ctx context.Context, sess *session.Session, target locate.Target) (*preview.Preview, error) {
	result, err := e.compare(ctx, sess, target)
	if err != nil {
		return nil, err
	}
	return preview.New(result, sess.Secrets(target)), nil
}

// Print shows, masked, the values that the event changed, or all those of an object that came or went.
func (e Event) Print(ctx context.Context, sess *session.Session, target locate.Target, out io.Writer, style termtext.Style) error {
	result, err := e.Entry.compare(ctx, sess, target)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(result.Objects, func(change diff.ObjectChange) bool {
		ref := change.Ref()
		return change.Kind == e.Action && ref.Addr.String() == e.Address && ref.Deposed == e.Deposed
	})
	if i < 0 {
		return errOutdated
	}
	change := result.Objects[i]
	policy := sess.Secrets(target)
	if change.Before != nil && change.After != nil {
		return preview.New(&diff.Result{Objects: []diff.ObjectChange{change}}, policy).Text(out, style, preview.Full)
	}
	object := cmp.Or(change.Before, change.After)
	_, err = io.WriteString(out, display.Object(style, object, policy.For(object)))
	return err
}

var errOutdated = errors.New("the state has been written since its history was read. Read that again")

func (e *Entry) compare(ctx context.Context, sess *session.Session, target locate.Target) (*diff.Result, error) {
	if e.Problem != "" {
		return nil, fmt.Errorf("%s cannot be read: %s", e.Label(), e.Problem)
	}
	if e.previous == nil {
		return nil, fmt.Errorf("the copy before %s cannot be read", e.Label())
	}
	before, err := e.previous.state(ctx, sess, target)
	if err != nil {
		return nil, err
	}
	after, err := e.state(ctx, sess, target)
	if err != nil {
		return nil, err
	}
	return diff.Compare(before, after), nil
}

func (e *Entry) state(ctx context.Context, sess *session.Session, target locate.Target) (*statefile.State, error) {
	if e.Deleted {
		return statefile.New(), nil
	}
	state, err := e.read(ctx, sess, target)
	if err != nil {
		return nil, err
	}
	// The next apply overwrites the present state, and the backup beside it.
	if state.Serial() != e.Serial {
		return nil, errOutdated
	}
	sess.Protect(target, state)
	return state, nil
}

func (e *Entry) read(ctx context.Context, sess *session.Session, target locate.Target) (*statefile.State, error) {
	if e.Name == "" {
		return sess.ReadState(ctx, target)
	}
	copies, err := history.ReadOwn(ctx, sess, target, e.Name)
	if err != nil {
		return nil, err
	}
	return copies[0].OrEmpty(), nil
}
