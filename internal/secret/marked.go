package secret

import (
	"sync"
	"sync/atomic"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Marked knows the values that some states mark sensitive, so that an unmarked copy in another
// object is masked too. The zero Marked is ready, and is safe for concurrent use.
type Marked struct {
	mu     sync.Mutex
	unread []*statefile.State
	values map[string]bool
	// short holds the values given to AddValue that are too short to count if a state marks them.
	short    map[string]bool
	anyShort atomic.Bool
}

// Add adds a state, which is not read until there is something to mask.
func (m *Marked) Add(state *statefile.State) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unread = append(m.unread, state)
}

// AddValue adds text, and each string in it if it is JSON, as though a state marked it, but however short it is.
func (m *Marked) AddValue(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[string]bool{}
	}
	if m.short == nil {
		m.short = map[string]bool{}
	}
	add := func(leaf string) {
		if len(leaf) >= distinctive {
			m.values[leaf] = true
		} else if !blank(leaf) {
			m.short[leaf] = true
			m.anyShort.Store(true)
		}
	}
	add(text)
	if value, ok := decode([]byte(text)); ok {
		eachLeaf(value, add)
	}
}

func (m *Marked) has(text string) bool {
	if m == nil || len(text) < distinctive && !m.anyShort.Load() {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(text) < distinctive {
		return m.short[text]
	}
	if m.values == nil {
		m.values = map[string]bool{}
	}
	for _, state := range m.unread {
		for _, o := range state.Objects() {
			for _, path := range o.SensitivePaths() {
				raw, _ := o.Attribute(path)
				if value, ok := decode(raw); ok {
					eachLeaf(value, func(leaf string) { m.values[leaf] = true })
				}
			}
		}
	}
	m.unread = nil
	return m.values[text]
}
