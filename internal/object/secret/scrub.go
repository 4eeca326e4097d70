package secret

import (
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Scrubber removes secrets from free text, such as a provider's error.
// The zero Scrubber is ready, and is safe for concurrent use.
type Scrubber struct {
	mu     sync.Mutex
	unread []source
	// read holds the objects whose secrets are known. A state and its edited version share most of theirs.
	read   map[*statefile.Object]bool
	values Values
}

type source struct {
	policy Policy
	state  *statefile.State
}

// AddState adds the values that policy masks in state. They are not looked for
// until there is text to scrub.
func (s *Scrubber) AddState(policy Policy, state *statefile.State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread = append(s.unread, source{policy, state})
}

// Add adds one value, such as a password given on the command line.
func (s *Scrubber) Add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(value)
}

func (s *Scrubber) add(value string) {
	switch {
	case len(value) < shortest || s.values.reaches[value] == anywhere || strings.Contains(Mask, value):
		return
	case len(value) < distinctive:
		s.values.add(value, asWord)
		return
	}
	s.values.add(value, anywhere)
	eachPart(value, func(part string, r reach) {
		if r != nowhere {
			s.values.add(part, max(r, asWord))
		}
	})
	if !strings.Contains(value, "\n") {
		return
	}
	// Diagnostics indent each line of a value.
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= distinctive {
			s.values.insert(line, anywhere)
		}
	}
}

func (s *Scrubber) catchUp() {
	take := func(m *Masker) {
		m.learn()
		for secret := range m.secrets {
			s.add(secret)
		}
	}
	if s.read == nil {
		s.read = map[*statefile.Object]bool{}
	}
	for _, from := range s.unread {
		for _, o := range from.state.Objects() {
			if !s.read[o] {
				s.read[o] = true
				take(from.policy.For(o))
			}
		}
		for _, output := range from.state.Outputs() {
			take(from.policy.ForOutput(output))
		}
	}
	s.unread = nil
}

// Text replaces each secret that is known, or evident, with Mask.
func (s *Scrubber) Text(text string) string {
	if text == "" {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchUp()
	return s.values.Hide(text)
}
