package secret

import (
	"net/url"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// shortest is the length below which a value cannot be told from ordinary words.
const shortest = 4

var (
	privateKey  = lazy.Regexp(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|$)`)
	urlPassword = lazy.Regexp(`(://[^/\s:@"]*:)[^/\s@"]+@`)
)

// Scrubber removes known secrets from free text, such as a provider's error.
// The zero Scrubber is ready, and is safe for concurrent use.
type Scrubber struct {
	mu      sync.Mutex
	unread  []source
	secrets map[string]bool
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

// add also takes the forms in which messages quote a value.
func (s *Scrubber) add(value string) {
	if len(value) < shortest {
		return
	}
	if s.secrets == nil {
		s.secrets = map[string]bool{}
	}
	s.secrets[value], s.secrets[url.QueryEscape(value)] = true, true
	if strings.ContainsFunc(value, mayBeEscaped) {
		for _, quoted := range []string{strconv.Quote(value), string(encode(value))} {
			s.secrets[quoted[1:len(quoted)-1]] = true
		}
	}
	// Diagnostics indent each line of a value.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= distinctive {
			s.secrets[line] = true
		}
	}
}

func mayBeEscaped(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }

func (s *Scrubber) read() {
	take := func(m *Masker) {
		for value := range m.secrets {
			s.add(value)
		}
	}
	for _, from := range s.unread {
		for _, o := range from.state.Objects() {
			take(from.policy.For(o))
		}
		for _, output := range from.state.Outputs() {
			take(from.policy.ForOutput(output))
		}
	}
	s.unread = nil
}

// Text replaces each known secret, private key and URL's password with Mask.
func (s *Scrubber) Text(text string) string {
	if text == "" {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read()
	text = privateKey().ReplaceAllLiteralString(text, Mask)
	// All are found before any is replaced, since secrets can overlap.
	covered := make([]bool, len(text))
	for secret := range s.secrets {
		cover(covered, text, secret)
	}
	var out strings.Builder
	for i := range len(text) {
		switch {
		case !covered[i]:
			out.WriteByte(text[i])
		case i == 0 || !covered[i-1]:
			out.WriteString(Mask)
		}
	}
	return urlPassword().ReplaceAllString(out.String(), "${1}"+Mask+"@")
}

// cover marks where secret occurs: anywhere, or if it is short, as a word of its own.
func cover(covered []bool, text, secret string) {
	for start := 0; ; start++ {
		offset := strings.Index(text[start:], secret)
		if offset < 0 {
			return
		}
		start += offset
		end := start + len(secret)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if len(secret) >= distinctive || !inWord(before) && !inWord(after) {
			for i := start; i < end; i++ {
				covered[i] = true
			}
		}
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
