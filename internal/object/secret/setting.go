package secret

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// This file finds a name that is given a value: in a shell script, an environment, INI, YAML or HCL file,
// a connection string, a URL's query or an HTTP header.

const (
	longestName = 128
	// longestWord is as much of a value as is read to judge it.
	longestWord = 512
	// tripleQuote is around a string of several lines in TOML and Python.
	tripleQuote = `"""`
)

// setting is the part of "NAME=VALUE" or "name: value" that comes before the value.
type setting struct {
	name      string
	nameStart int
	// lead is the last byte before the name that is not blank: '\n' for a name that starts its line.
	lead       byte
	quotedName bool
	colon      bool
	spaced     bool // a blank follows the separator
	valueStart int
}

func settingSpans(text string, prose bool) []span {
	var spans []span
	var half setting // the setting before this one, if it may be the first half of a pair
	for i := 0; i < len(text); i++ {
		if text[i] != '=' && text[i] != ':' {
			continue
		}
		s, ok := readSetting(text, i)
		if !ok {
			continue
		}
		naming := s.naming()
		switch {
		case s.isValueFor(half) && !s.startsItem(text):
			naming = max(naming, namingOf(half.firstWord(text)))
			half = setting{}
		case half.isValueFor(s) && !s.startsItem(text) && !strings.Contains(text[half.valueStart:i], "/>"):
			spans = append(spans, half.secrets(text, namingOf(s.firstWord(text)), prose)...)
			half = setting{}
		case isLabelField(s.name), isValueField(s.name):
			half = s
		default:
			half = setting{}
		}
		if secrets := s.secrets(text, naming, prose); len(secrets) > 0 {
			spans = append(spans, secrets...)
			i = secrets[len(secrets)-1].end - 1
		}
	}
	return spans
}

// isValueFor reports whether two settings are named as the halves of one pair.
func (s setting) isValueFor(label setting) bool {
	return isValueField(s.name) && isLabelField(label.name) && labels(label.name, s.name)
}

// startsItem reports the first setting of an item in a list, which makes no pair with the one before.
func (s setting) startsItem(text string) bool {
	before := skipBack(text, s.nameStart, func(b byte) bool { return isBlank(b) || isQuote(b) || b == '\\' })
	isDashed := byteAt(text, before-1) == '-' && s.lead == '\n'
	return isDashed || s.lead == '{'
}

// secrets returns the spans of the value, or of its items, that a name of this kind gives away. Each ends after the one before.
func (s setting) secrets(text string, naming naming, prose bool) []span {
	switch {
	case naming < keyLike:
		return nil
	case isSpace(text[s.valueStart]):
		return s.secretsBelow(text, naming, prose)
	case text[s.valueStart] == '[' && (s.spaced || isQuote(byteAt(text, s.valueStart+1))):
		return s.listedSecrets(text, naming)
	case !s.givesSecret(text, naming, prose):
		return nil
	}
	value := s.value(text)
	if value.end <= value.start {
		return nil
	}
	if end := s.phraseEnd(text, value); end > value.end && !prose {
		return []span{value, {value.start, end}}
	}
	return []span{value}
}

// readSetting reads around the = or : at an offset.
func readSetting(text string, at int) (setting, bool) {
	s := setting{colon: text[at] == ':'}
	after := at + 1
	switch text[at:min(at+2, len(text))] {
	case "==", "::":
		return s, false
	case "=>", ":=":
		s.colon = false
		after++
	}
	s.valueStart = skip(text, after, isBlank)
	s.spaced = s.valueStart > after
	if s.valueStart == len(text) {
		return s, false
	}
	if isSpace(text[s.valueStart]) {
		s.spaced = true
		if !s.colon {
			return s, false // Only YAML gives a value on the next line.
		}
	}

	end := skipBack(text, at, isBlank)
	isShellStyle := !s.colon && end == at
	if isShellStyle && s.spaced && isEmptyAssignment(text, s.valueStart) {
		return s, false
	}
	nameEnd := skipBack(text, end, func(b byte) bool { return isQuote(b) || b == '\\' || b == ']' })
	s.quotedName = nameEnd < end
	isTight := s.colon && !s.spaced && !s.quotedName
	if isTight && openingQuote(text, s.valueStart) == "" {
		return s, false // It is part of an ARN, a URL or a time.
	}
	s.nameStart = skipBack(text, nameEnd, isNameByte)
	s.name = text[s.nameStart:nameEnd]
	s.lead = leadOf(text, s.nameStart, s.quotedName)
	if isTight && s.lead != '{' && s.lead != ',' {
		return s, false // Only an object in JavaScript is written so.
	}
	isPolicyKey := s.quotedName && hasServicePrefix(text, s.nameStart)
	return s, s.name != "" && len(s.name) <= longestName && !isPolicyKey
}

// hasServicePrefix recognises the second half of a key in a policy's condition, such as "vault:Secret".
func hasServicePrefix(text string, nameStart int) bool {
	if byteAt(text, nameStart-1) != ':' || !isUpper(byteAt(text, nameStart)) {
		return false
	}
	return isLower(byteAt(text, skipBack(text, nameStart-1, isNameByte)))
}

// isEmptyAssignment reports whether what follows "NAME= " is the next assignment or flag, and no value.
func isEmptyAssignment(text string, i int) bool {
	return text[i] == '-' || byteAt(text, skip(text, i, isNameByte)) == '='
}

func leadOf(text string, nameStart int, quoted bool) byte {
	i := nameStart
	if quoted {
		i = skipBack(text, i, func(b byte) bool { return isQuote(b) || b == '\\' })
	}
	i = skipBack(text, i, isBlank)
	// An item of a YAML list, and a line that is commented out, still start their line.
	indented := skipBack(text, i, func(b byte) bool { return isBlank(b) || b == '-' || b == '#' })
	if indented == 0 || text[indented-1] == '\n' {
		return '\n'
	}
	return text[i-1]
}

func (s setting) naming() naming {
	if s.inQuery() {
		return parameterNaming(s.name)
	}
	return namingOf(s.name)
}

func (s setting) inQuery() bool { return !s.colon && !s.spaced && (s.lead == '?' || s.lead == '&') }

// firstWord is the start of the value, without its quote.
func (s setting) firstWord(text string) string {
	value := s.secretStart(text)
	window := text[:min(len(text), value+longestWord)]
	return text[value:wordEnd(window, value)]
}

// secretStart passes over an opening quote, and over the scheme of an Authorization header.
func (s setting) secretStart(text string) int {
	quote := openingQuote(text, s.valueStart)
	start := s.valueStart + len(quote)
	if quote == tripleQuote {
		start = skip(text, start, isSpace)
	}
	for _, scheme := range []string{"Bearer ", "bearer ", "Basic ", "Token ", "token ", "ApiKey "} {
		if strings.HasPrefix(text[start:], scheme) {
			return start + len(scheme)
		}
	}
	schemeEnd := skip(text, start, func(b byte) bool { return isLetter(b) || b == '-' })
	hasOtherScheme := schemeEnd > start && byteAt(text, schemeEnd) == ' ' && byteAt(text, schemeEnd+1) > ' '
	if !hasOtherScheme || !hasSuffixFold(s.name, "authorization") {
		return start
	}
	window := text[:min(len(text), schemeEnd+longestWord)]
	if token := text[schemeEnd+1 : wordEnd(window, schemeEnd+1)]; !isSentenceWord(token) {
		return schemeEnd + 1
	}
	return start
}

// openingQuote is the quote at an offset, with its backslash if it is escaped.
func openingQuote(text string, i int) string {
	switch {
	case strings.HasPrefix(text[min(i, len(text)):], tripleQuote):
		return tripleQuote
	case isQuote(byteAt(text, i)):
		return text[i : i+1]
	case byteAt(text, i) == '\\' && isQuote(byteAt(text, i+1)):
		return text[i : i+2]
	}
	return ""
}

func (s setting) givesSecret(text string, naming naming, prose bool) bool {
	word := s.firstWord(text)
	quote := openingQuote(text, s.valueStart)
	opensStructure := quote == "" && s.lead != ';' && hasAnyPrefix(word, "{", "[", "(") && (len(word) == 1 || s.spaced || s.quotedName)
	closesString := quote != "" && !s.quotedName && byteAt(text, s.nameStart-1) == quote[len(quote)-1]
	if opensStructure || closesString || standsForSecret(word) || !naming.hides(word) {
		return false
	}
	if prose && (s.quotedName || strings.Contains(s.name, ".")) && quote == "" && isSentenceWord(word) {
		return false // As in --keep random_password.secret=theirs.
	}
	if quote != "" || !s.spaced || looksGenerated(word) {
		return true
	}
	if prose {
		return !isSentenceWord(word)
	}
	// "Resets a password: ask the help desk" is a sentence.
	isCode := s.quotedName || strings.IndexByte("\n{,\"'", s.lead) >= 0 || !isSentenceWord(s.name)
	return !s.colon || isCode || !isSentenceWord(word)
}

var sentenceWord = lazy.Regexp(`^(?:[A-Za-z][a-z']*|[A-Z]+|(?:[A-Z][a-z]+)+|\d{1,3})[.,:;]?$`)

func isSentenceWord(word string) bool { return sentenceWord().MatchString(word) }

// value returns the span of the whole value, whose end depends on the language.
func (s setting) value(text string) span {
	start := s.secretStart(text)
	quote := openingQuote(text, s.valueStart)
	switch {
	case quote == tripleQuote:
		content, _, _ := strings.Cut(text[start:], tripleQuote)
		return span{start, start + len(strings.TrimSpace(content))}
	case quote != "":
		return span{start, quotedEnd(text, start, quote)}
	case s.colon && isBlockScalar(text, start):
		return indentedBlock(text, lineEnd(text, start), indentOf(text, s.nameStart))
	case s.lead == ';' && text[start] == '{':
		return span{start + 1, quotedEnd(text, start+1, "}")}
	case s.lead == ';' && !s.colon:
		return span{start, skip(text, start, func(b byte) bool { return b != ';' && b != '\n' && b != '"' })}
	case s.inQuery():
		return span{start, skip(text, start, func(b byte) bool { return b != '&' && !isSpace(b) && !isQuote(b) })}
	case s.lead == '\n' && s.spaced:
		line, _, _ := strings.Cut(text[start:lineEnd(text, start)], " #")
		return span{start, start + len(strings.TrimRight(line, " \t\r"))}
	}
	return span{start, wordEnd(text, start)}
}

// quotedEnd finds the closing quote, or the end of the line if there is none.
func quotedEnd(text string, i int, quote string) int {
	for ; i < len(text) && text[i] != '\n'; i++ {
		switch {
		case quote == "'" && strings.HasPrefix(text[i:], "''") && isAlnum(byteAt(text, i+2)):
			i++ // YAML and SQL double a quote to escape it.
		case strings.HasPrefix(text[i:], quote):
			return i
		case text[i] == '\\' && quote == `"`:
			i++
		}
	}
	return min(i, len(text))
}

// wordEnd finds the end of a value that has no quotes. A password may hold any punctuation,
// so that ends it only where the next setting, or nothing more, follows.
func wordEnd(text string, start int) int {
	for i := start; i < len(text); i++ {
		b := text[i]
		following := byteAt(text, i+1)
		endsHere := following == 0 || isSpace(following)
		switch {
		case isSpace(b), isQuote(b) && !isAlnum(following), b == '\\' && isQuote(following):
			return i
		case b == ';' || b == ',' || b == '&':
			if endsHere || isQuote(following) || startsSetting(text, i+1) {
				return i
			}
		case b == '}' && endsHere && i > start && !strings.Contains(text[start:i], "{"):
			return i
		}
	}
	return len(text)
}

// startsSetting allows for a name of two words, such as "User Id".
func startsSetting(text string, i int) bool {
	end := skip(text, i, isNameByte)
	if byteAt(text, end) == ' ' && isUpper(byteAt(text, i)) {
		end = skip(text, end+1, isLetter)
	}
	return end > i+1 && byteAt(text, end) == '=' && byteAt(text, end+1) > ' '
}

// isBlockScalar recognises the | or > after which YAML gives a value on the lines below.
func isBlockScalar(text string, i int) bool {
	if text[i] != '|' && text[i] != '>' {
		return false
	}
	end := skip(text, i+1, func(b byte) bool { return b == '-' || b == '+' || isDigit(b) || isBlank(b) })
	return byteAt(text, end) == '\n' || byteAt(text, end) == '\r'
}

func indentOf(text string, nameStart int) int {
	lineStart := strings.LastIndexByte(text[:nameStart], '\n') + 1
	return skip(text, lineStart, func(b byte) bool { return isBlank(b) || b == '-' }) - lineStart
}

// indentedBlock spans the lines after the line break at i that are indented by more than indent.
func indentedBlock(text string, i, indent int) span {
	var block span
	for i < len(text) {
		content := skip(text, i+1, isBlank)
		end := lineEnd(text, content)
		isEmpty := strings.TrimSpace(text[content:end]) == ""
		if !isEmpty && content-(i+1) <= indent {
			break
		}
		if !isEmpty && block.end == 0 {
			block.start = content
		}
		if !isEmpty {
			block.end = end
		}
		i = end
	}
	return block
}
