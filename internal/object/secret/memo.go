package secret

import (
	"strings"
	"sync"
)

// memoLimit bounds a memo, since map keys can all differ.
const memoLimit = 1 << 14

// memo remembers a function's answers: a state repeats the same few names in every object.
type memo[T any] struct {
	mu      sync.RWMutex
	answers map[string]T
}

func (m *memo[T]) get(text string, compute func(string) T) T {
	m.mu.RLock()
	answer, known := m.answers[text]
	m.mu.RUnlock()
	if known {
		return answer
	}
	text = strings.Clone(text) // It may be part of something large.
	answer = compute(text)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil || len(m.answers) >= memoLimit {
		m.answers = map[string]T{}
	}
	m.answers[text] = answer
	return answer
}
