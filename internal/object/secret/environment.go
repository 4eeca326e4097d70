package secret

import (
	"slices"
	"strings"
)

// This file finds the secrets of an environment's variables, where a shell's rules for words do not hold.

// variableSpan returns the value of "NAME=VALUE" if it is an item of an environment, where spaces need no quotes.
func variableSpan(listName, text string) (span, bool) {
	name, value, found := strings.Cut(text, "=")
	isVariable := found && len(name) <= longestName && skip(name, 0, isNameByte) == len(name)
	if !isVariable || !namingOf(name).hides(value) || standsForSecret(value) {
		return span{}, false
	}
	isEnvironment := slices.ContainsFunc(split(listName), func(word string) bool { return strings.HasPrefix(word, "env") })
	return span{len(name) + 1, len(text)}, isEnvironment
}

// phraseEnd is where the value of NAME=VALUE ends if the words after its first belong to it, and otherwise 0.
// They do where the setting fills a line or a pair of quotes, unless they look like a command or more settings.
func (s setting) phraseEnd(text string, first span) int {
	if s.colon || s.spaced || first.start != s.valueStart || byteAt(text, first.end) != ' ' {
		return 0
	}
	rest, _, _ := strings.Cut(text[first.end:min(len(text), first.end+longestWord)], "\n")
	switch before := byteAt(text, s.nameStart-1); {
	case isQuote(before):
		rest, _, _ = strings.Cut(rest, string(before))
	case s.lead == '\n':
		rest, _, _ = strings.Cut(rest, " #")
	default:
		return 0
	}
	rest = strings.TrimRight(rest, " \t\r\\")
	isListItem := s.lead == '\n' && s.startsItem(text)
	looksLikeCommand := strings.ContainsAny(rest, "=|&;<>/$") || strings.Contains(rest, " -")
	if looksLikeCommand && !isListItem {
		return 0
	}
	return first.end + len(rest)
}

// fallbackSpans finds what a variable falls back on, as in ${DB_PASSWORD:-VALUE} and password: ${1:-VALUE}.
func fallbackSpans(text string) []span {
	var spans []span
	for at := next(text, 0, "${"); at >= 0; at = next(text, at+1, "${") {
		nameEnd := skip(text, at+len("${"), func(b byte) bool { return isAlnum(b) || b == '_' })
		name := text[at+len("${") : nameEnd]
		hasFallback := hasAnyPrefix(text[nameEnd:], ":-", ":=")
		// Spring has ${NAME:VALUE}, but other languages have ${ssm:name} and ${NAME:0:4}.
		hasShortFallback := hasAnyPrefix(text[nameEnd:], ":", "-") && isLetter(byteAt(text, nameEnd+1)) && name == strings.ToUpper(name)
		if len(name) > longestName || (!hasFallback && !hasShortFallback) {
			continue
		}
		start := nameEnd + 1
		naming := namingOf(name)
		if hasFallback {
			start++
			naming = max(naming, namingBefore(text, at))
		}
		value, _, isClosed := strings.Cut(text[start:min(len(text), start+longestWord)], "}")
		bare := strings.Trim(value, `"'`)
		if isClosed && naming.hides(bare) && !standsForSecret(bare) {
			start += strings.Index(value, bare)
			spans = append(spans, span{start, start + len(bare)})
		}
	}
	return spans
}

// namingBefore is the naming of the setting whose value starts at an offset, if there is one.
func namingBefore(text string, valueStart int) naming {
	separator := skipBack(text, valueStart, func(b byte) bool { return isBlank(b) || isQuote(b) || b == '$' }) - 1
	if b := byteAt(text, separator); b != '=' && b != ':' {
		return innocent
	}
	s, ok := readSetting(text, separator)
	if !ok {
		return innocent
	}
	return s.naming()
}
