package proxy

import (
	"bytes"
	"crypto/sha256"
	"maps"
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

// answers hold secrets, so they stay in memory. A run gets only those of earlier runs.
type answers struct {
	mu    sync.Mutex
	given map[question]plugin.Message
	// fresh are those of the run in progress. A question that has had two different answers has nil.
	fresh map[question]plugin.Message
}

func (a *answers) get(key question) (response plugin.Message, known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	response = a.given[key]
	return response, response != nil
}

func (a *answers) put(key question, response plugin.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.fresh == nil {
		a.fresh = map[question]plugin.Message{}
	}
	earlier, repeated := a.fresh[key]
	if repeated && (earlier == nil || !bytes.Equal(earlier, response)) {
		a.fresh[key] = nil
		return
	}
	a.fresh[key] = append(plugin.Message{}, response...)
}

// nextRun makes the fresh answers available.
func (a *answers) nextRun() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.given == nil {
		a.given = map[question]plugin.Message{}
	}
	maps.Copy(a.given, a.fresh)
	clear(a.fresh)
}
