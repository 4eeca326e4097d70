package secret

import (
	"strings"
	"sync"
)

// memoLimit bounds a memo, since map keys can all differ.
const memoLimit = 1 << 14

// memo remembers a test's answers: a state repeats the same few names in every object.
func memo(test func(string) bool) func(string) bool {
	var mu sync.RWMutex
	answers := map[string]bool{}
	return func(text string) bool {
		mu.RLock()
		answer, known := answers[text]
		mu.RUnlock()
		if known {
			return answer
		}
		answer = test(text)
		mu.Lock()
		defer mu.Unlock()
		if len(answers) >= memoLimit {
			clear(answers)
		}
		answers[strings.Clone(text)] = answer // text may be part of something large
		return answer
	}
}
