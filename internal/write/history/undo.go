package history

import (
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Transactions lists those of the session's state, newest first, and says where that state is.
func Transactions(ctx context.Context, sess *session.Session) (location string, records []*journal.Record, err error) {
	target, err := sess.Target(ctx)
	if err != nil {
		return "", nil, err
	}
	j, err := sess.Journal()
	if err != nil {
		return "", nil, err
	}
	records, err = j.List(target.Store.Location())
	return target.Store.Location(), records, err
}

// LatestToUndo returns the newest transaction on the session's state that is still in effect.
func LatestToUndo(ctx context.Context, sess *session.Session) (*journal.Record, error) {
	location, records, err := Transactions(ctx, sess)
	if err != nil {
		return nil, err
	}
	record := txn.NextToUndo(records)
	if record == nil {
		return nil, fmt.Errorf("the journal has nothing to undo on %s. It knows only what tfsurgeon wrote from this machine; `tfsurgeon history --all` lists that", location)
	}
	return record, nil
}

// FindToUndo returns the transaction with an ID. If the user has named a state too, it must be one of that state's.
func FindToUndo(ctx context.Context, sess *session.Session, id string) (*journal.Record, error) {
	j, err := sess.Journal()
	if err != nil {
		return nil, err
	}
	record, err := j.Find(id)
	if err != nil {
		return nil, err
	}
	if sess.State != "" || sess.Workspace != "" || sess.Dir != "" {
		target, err := sess.Target(ctx)
		if err != nil {
			return nil, err
		}
		if !record.Touches(target.Store.Location()) {
			return nil, onAnotherState(record, target)
		}
	}
	records, listErr := j.List(record.States[0].Location)
	if err := CheckUndoable(record, txn.UndoneBy(records)[record.ID]); err != nil {
		return nil, err
	}
	return record, listErr
}
