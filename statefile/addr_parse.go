package statefile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ParseAddr reads the address of an instance, a resource or a module. Unlike
// Terraform it accepts names that start with a digit, which old states hold.
func ParseAddr(text string) (Addr, error) {
	s := scanner{rest: strings.TrimSpace(text)}
	addr := s.addr()
	if s.rest != "" {
		s.fail(fmt.Sprintf("unexpected %q", s.rest))
	}
	if s.err != nil {
		return Addr{}, fmt.Errorf("%q is not an address: %w", text, s.err)
	}
	return addr, nil
}

// scanner reads addresses and paths. After its first error it reads nothing more.
type scanner struct {
	rest string
	err  error
}

func (s *scanner) fail(reason string) {
	if s.err == nil {
		s.err = errors.New(reason)
	}
	s.rest = ""
}

func (s *scanner) take(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

func (s *scanner) addr() (addr Addr) {
	for s.take("module.") {
		addr.Module = addr.Module.Child(s.name(), s.key())
		if !s.take(".") {
			return addr
		}
	}
	addr.Mode = Managed
	if s.take("data.") {
		addr.Mode = Data
	} else if strings.Count(strings.Split(s.rest, "[")[0], ".") == 2 {
		s.take("resource.")
	}
	addr.Type = s.name()
	if !s.take(".") {
		s.fail("a resource is written TYPE.NAME")
	}
	addr.Name = s.name()
	addr.Key = s.key()
	return addr
}

func isNameRune(r rune) bool {
	return ('a' <= r && r <= 'z') || r == '_' || r == '-' || unicode.IsDigit(r) || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Nl, unicode.Pc)
}

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isNameRune(r) })
}

func (s *scanner) name() string {
	name := s.until(func(r rune) bool { return !isNameRune(r) })
	if name == "" {
		s.fail("a name is missing")
	}
	return name
}

func (s *scanner) until(stop func(rune) bool) (read string) {
	end := strings.IndexFunc(s.rest, stop)
	if end < 0 {
		end = len(s.rest)
	}
	read = s.rest[:end]
	s.rest = s.rest[end:]
	return read
}

func (s *scanner) key() (key Key) {
	if !s.take("[") {
		return key
	}
	s.rest = strings.TrimLeft(s.rest, " ")
	if s.take(`"`) {
		key = StringKey(s.quoted())
	} else if n, err := strconv.Atoi(s.until(func(r rune) bool { return r != '-' && (r < '0' || r > '9') })); err == nil {
		key = IntKey(n)
	}
	s.rest = strings.TrimLeft(s.rest, " ")
	if key.IsZero() || !s.take("]") {
		s.fail(`a key is written [0] or ["name"]; in a shell, put the whole argument in single quotes`)
	}
	return key
}

// quoted reads an HCL string literal after its opening quote.
func (s *scanner) quoted() string {
	if end := strings.IndexAny(s.rest, `"\{`); end >= 0 && s.rest[end] == '"' {
		text := s.rest[:end]
		s.rest = s.rest[end+1:]
		return text
	}
	var text []byte
	for !s.take(`"`) {
		switch {
		case s.rest == "":
			s.fail("a quote is not closed")
			return ""
		case s.take("$${"):
			text = append(text, "${"...)
		case s.take("%%{"):
			text = append(text, "%{"...)
		case s.rest[0] == '\\':
			r, _, rest, err := strconv.UnquoteChar(s.rest, '"')
			if err != nil || !strings.ContainsAny(s.rest[1:2], `nrt"\uU`) {
				s.fail("a backslash starts no known escape")
				return ""
			}
			text = utf8.AppendRune(text, r)
			s.rest = rest
		default:
			text = append(text, s.rest[0])
			s.rest = s.rest[1:]
		}
	}
	return string(text)
}
