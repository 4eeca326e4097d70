package proxy

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

// Object is all that a request tells of which object it is about.
type Object struct{ Type, ID string }

// leaveUnread answers a read with the object as it is stored, if the run says so. It is nil otherwise.
func (p *Proxy) leaveUnread(request plugin.Message) plugin.Message {
	unread := p.currentRun().Unread
	if len(unread) == 0 {
		return nil
	}
	object := Object{Type: string(request.Get(plugin.ReadType)), ID: idIn(request.Get(plugin.ReadState).Get(plugin.InMsgpack))}
	p.mu.Lock()
	defer p.mu.Unlock()
	// An import is followed by a read of what it gave, which may have the ID of a stored object.
	if !unread[object] || p.imported[object.Type] {
		return nil
	}
	p.unread++
	return plugin.Message{}.
		With(plugin.NewState, request.Get(plugin.ReadState)).
		With(plugin.NewPrivate, request.Get(plugin.ReadPrivate)).
		With(plugin.NewIdentity, request.Get(plugin.ReadIdentity))
}

// idIn is "" for an object with no such string.
func idIn(attributes []byte) string {
	found, _ := msgpack.NewDecoder(bytes.NewReader(attributes)).Query("id")
	if len(found) != 1 {
		return ""
	}
	id, _ := found[0].(string)
	return id
}
