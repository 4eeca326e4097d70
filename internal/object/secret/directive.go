package secret

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// This file finds a name and its value with no = or : between them.

// directiveSpans finds the lines that end in a secret's name and its value, as in a .netrc,
// the files of nginx and Fluent Bit, and commands such as `setx` and `npm config set`.
func directiveSpans(text string) []span {
	if !strings.ContainsAny(text, " \t") {
		return nil
	}
	var spans []span
	offset := 0
	for line := range strings.Lines(text) {
		if secret, ok := directiveValue(line, len(line) < len(text)); ok {
			spans = append(spans, span{offset + secret.start, offset + secret.end})
		}
		offset += len(line)
	}
	return spans
}

var setters = []string{"set", "setx", "setenv", "env"}

func directiveValue(line string, amongLines bool) (span, bool) {
	line, _, _ = strings.Cut(line, " #")
	line = strings.TrimRight(line, " \t\r\n;")
	word := lastWord(line)
	if isOption(word.of(line)) {
		word = lastWord(line[:word.start])
	}
	nameEnd := skipBack(line, word.start, isBlank)
	nameStart := skipBack(line, nameEnd, isNameByte)
	name := line[nameStart:nameEnd]
	before := byteAt(line, nameStart-1)
	standsAlone := before == 0 || isBlank(before) || before == ':'
	if name == "" || len(name) > longestName || nameEnd == word.start || name[0] == '-' || !standsAlone {
		return span{}, false
	}
	naming := namingOf(name)
	if naming < keyLike || hasAnyPrefix(word.of(line), "-", "{", "(", "[", "=", "|", "&", "<", ">", "\\") || startsSetting(line, word.start) {
		return span{}, false
	}

	value := setting{valueStart: word.start}.value(line[:word.end])
	isQuoted := value.start > word.start
	isPlainName := isSentenceWord(name) && name != strings.ToUpper(name)
	startsLine := skip(line, 0, isBlank) == nameStart
	followsSetter := isOneOf(lastWord(line[:nameStart]).of(line), setters)
	isConfiguration := startsLine && amongLines
	// "password", "secret" and "token" are words of sentences and of commands too.
	if isPlainName && !isConfiguration {
		return span{}, false
	}
	isCertain := followsSetter || (isConfiguration && (!isPlainName || name == "password" || isQuoted))
	if !isCertain {
		naming = min(naming, qualified)
	}
	return value, naming.hides(value.of(line)) && !standsForSecret(value.of(line))
}

// isOption recognises a short option that ends a command, such as /M or -g.
func isOption(word string) bool {
	return len(word) == 2 && (word[0] == '/' || word[0] == '-') && isLetter(word[1])
}

// lastWord includes the quotes of a word that has them.
func lastWord(line string) span {
	end := skipBack(line, len(line), isBlank)
	if last := byteAt(line, end-1); isQuote(last) {
		if start := strings.LastIndexByte(line[:end-1], last); start >= 0 {
			return span{start, end}
		}
	}
	return span{skipBack(line, end, func(b byte) bool { return !isBlank(b) }), end}
}

var namingArgument = lazy.Regexp(`^\(\s*\\?["']([\w.-]+)\\?["']\s*,\s*`)

// callSpans finds the calls whose first two arguments are a secret's name and its value, such as define('DB_PASSWORD', 'VALUE').
func callSpans(text string) []span {
	var spans []span
	for at := next(text, 0, "("); at >= 0; at = next(text, at+1, "(") {
		if openingQuote(text, skip(text, at+1, isSpace)) == "" {
			continue
		}
		groups := namingArgument().FindStringSubmatch(text[at:min(len(text), at+longestName)])
		if groups == nil {
			continue
		}
		argument := setting{valueStart: at + len(groups[0])}
		word := argument.firstWord(text)
		isString := openingQuote(text, argument.valueStart) != ""
		isAnotherName := isWordy(word) && len(word) <= longestName && Name(word)
		if isString && Named(groups[1], word) && !standsForSecret(word) && !isAnotherName {
			value := argument.value(text)
			spans = append(spans, value)
			at = value.end - 1
		}
	}
	return spans
}

var account = lazy.Regexp(`^[ \t]*(?:- +)?["']?[a-z_][\w.-]*:([^\s"']+)["']?\s*$`)

// accountSpans finds the lines of USER:PASSWORD that follow chpasswd, in a script or for cloud-init.
func accountSpans(text string) []span {
	const mostLinesBetween = 3
	var spans []span
	for at := next(text, 0, "chpasswd"); at >= 0; {
		end := lineEnd(text, at)
		for others := 0; end < len(text) && others <= mostLinesBetween; {
			start := end + 1
			end = lineEnd(text, start)
			if strings.Contains(text[start:end], "chpasswd") {
				others = 0
			}
			groups := account().FindStringSubmatchIndex(text[start:end])
			if groups == nil {
				others++
				continue
			}
			secret := span{start + groups[2], start + groups[3]}
			if !standsForSecret(secret.of(text)) && secret.of(text) != "RANDOM" {
				spans = append(spans, secret)
			}
		}
		at = next(text, end, "chpasswd")
	}
	return spans
}
