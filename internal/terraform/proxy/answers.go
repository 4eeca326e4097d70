package proxy

import (
	"crypto/sha256"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
)

type digest = [sha256.Size]byte

// question holds no address, so an object that has moved is still known, unless it now has another configuration of its provider.
type question struct {
	method                 *plugin.Method
	configuration, request digest
}

func keyOf(configured *instance, method *plugin.Method, request plugin.Message) question {
	key := question{method: method, request: sha256.Sum256(request)}
	if configured != nil {
		key.configuration = configured.configuration
	}
	return key
}

// answers hold secrets, so they stay in memory.
type answers struct {
	mu    sync.Mutex
	given map[question]plugin.Message
}

func (a *answers) get(key question) (response plugin.Message, known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	response, known = a.given[key]
	return response, known
}

func (a *answers) put(key question, response plugin.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.given == nil {
		a.given = map[question]plugin.Message{}
	}
	a.given[key] = response
}
