package cloudlist

import (
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

// This file decides what it means when AWS names an object and the provider does not give it.

// mostUnreadNamed bounds the IDs in one reason.
const mostUnreadNamed = 3

// unread is an item whose object the provider did not give.
type unread struct {
	id string
	// scope is the one that the ID was filled in from.
	scope []byte
	err   error
}

var (
	statusName = lazy.Regexp(`(?i)(status|state|lifecycle)$`)
	// AWS goes on listing an object in one of these states for a while, and the provider takes it for gone.
	endedStatus = lazy.Regexp(`(?i)delet(ed|ing|ion|e_)|terminat|removed|removing|disassociat|detach|inactive|rejected|expired|timed_out|^failed$`)
)

// hasEnded reports an item whose status says that its object is gone or going.
func hasEnded(item jsonspan.Value) bool {
	if item.Kind() != jsonspan.Object {
		return false
	}
	for name, value := range item.Members() {
		if !statusName().MatchString(name) {
			continue
		}
		// Some statuses are a code and a message.
		if value.Kind() == jsonspan.Object {
			value = value.Field("code")
		}
		if endedStatus().MatchString(value.Str()) {
			return true
		}
	}
	return false
}

// explainUnread gives an error for the objects of a call that exist all the same.
func (w *walk) explainUnread(l list, missed []unread) error {
	missed = slices.DeleteFunc(missed, func(u unread) bool { return hasEnded(jsonspan.Value(u.scope).Key("item")) })
	if len(missed) == 0 {
		return nil
	}
	// An object may have been deleted between the call and the read.
	scopes, err := w.itemsOfCall(l)
	if err == nil {
		lasting := map[string]bool{}
		for _, scope := range scopes {
			for _, id := range idsOf(l.route, scope) {
				lasting[id] = !hasEnded(jsonspan.Value(scope).Key("item"))
			}
		}
		missed = slices.DeleteFunc(missed, func(u unread) bool { return !lasting[u.id] })
	}
	if len(missed) == 0 {
		return nil
	}
	var ids []string
	for _, u := range missed {
		ids = append(ids, u.id)
	}
	return fmt.Errorf("AWS lists %s, which the provider cannot read: %w", termtext.Some(ids, mostUnreadNamed), missed[0].err)
}
