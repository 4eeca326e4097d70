package script

import (
	"context"
	"encoding/json"
	"fmt"
)

// intentField is beside the records, where tfmigrate ignores it.
const intentField = "tfsurgeon_unfinished"

// Intent returns what a run stored before it began to write states, or nil.
func (r *Records) Intent() json.RawMessage { return r.unknown[intentField] }

// SetIntent stores an intent, or for nil removes the one there is.
func (l *LockedHistory) SetIntent(ctx context.Context, intent json.RawMessage) error {
	if intent == nil && l.Records.Intent() == nil {
		return nil
	}
	records, err := l.history.records(l.session.Read(ctx))
	if err != nil {
		return err
	}
	if records.unknown == nil {
		records.unknown = map[string]json.RawMessage{}
	}
	if records.stored.Records == nil { // an object, not null
		records.stored.Records = map[string]json.RawMessage{}
	}
	records.unknown[intentField] = intent
	if intent == nil {
		delete(records.unknown, intentField)
	}
	data, err := records.bytes()
	if err == nil {
		err = l.session.Write(ctx, data)
	}
	if err != nil {
		return fmt.Errorf("writing the history at %s: %w", l.history.Location(), err)
	}
	l.Records = records
	return nil
}
