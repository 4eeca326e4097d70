package secret

import "strings"

// This file finds the values of a setting that are not one word after its name: a list, or the lines below.

// itemNaming allows for a list of "secrets", which more often names them than holds them.
func (s setting) itemNaming(naming naming) naming {
	if hasSuffixFold(s.name, "secrets") {
		return min(naming, keyLike)
	}
	return naming
}

// listedSecrets reads a list in brackets, up to the first item that is not a scalar.
func (s setting) listedSecrets(text string, naming naming) []span {
	naming = s.itemNaming(naming)
	var spans []span
	for i := s.valueStart; byteAt(text, i) == '[' || byteAt(text, i) == ','; {
		start := skip(text, i+1, isSpace)
		quote := openingQuote(text, start)
		item := span{start: start + len(quote)}
		itemNaming := naming
		if quote != "" {
			item.end = quotedEnd(text, item.start, quote)
		} else {
			item.end = skip(text, start, func(b byte) bool { return !isSpace(b) && strings.IndexByte(",[]{}:", b) < 0 })
			itemNaming = min(naming, qualified) // It may be a variable.
		}
		if itemNaming.hides(item.of(text)) && !standsForSecret(item.of(text)) {
			spans = append(spans, item)
		}
		i = skip(text, item.end+len(quote), isSpace)
		if byteAt(text, i) == '[' {
			break
		}
	}
	return spans
}

// secretsBelow reads the scalars that YAML gives on the lines after a name, up to the first line that is anything else.
func (s setting) secretsBelow(text string, naming naming, prose bool) []span {
	if s.lead != '\n' {
		return nil
	}
	if prose {
		naming = min(naming, qualified)
	}
	indent := indentOf(text, s.nameStart)
	var spans []span
	for end := lineEnd(text, s.valueStart); end < len(text); {
		lineStart := end + 1
		start := skip(text, lineStart, isBlank)
		end = lineEnd(text, start)
		depth := start - lineStart
		lineNaming := naming
		if strings.HasPrefix(text[start:], "- ") {
			depth++ // A list need not be indented.
			start = skip(text, start+1, isBlank)
			lineNaming = s.itemNaming(naming)
		}
		line := strings.TrimSpace(text[start:end])
		if line == "" || line[0] == '#' {
			continue
		}
		if depth <= indent || hasAnyPrefix(line, "{", "[", "!") {
			break
		}
		if strings.Contains(line, ": ") || strings.HasSuffix(line, ":") {
			return append(spans, valuesOfMapping(text, lineStart, indent, naming)...)
		}
		item := setting{lead: '\n', spaced: true, valueStart: start}
		value := item.value(text[:end])
		if lineNaming.hides(value.of(text)) && !standsForSecret(value.of(text)) {
			spans = append(spans, value)
		}
	}
	return spans
}

// valueKeys say that the mapping below a secret's name holds the secret itself, as in a Helm chart or a CloudFormation parameter.
var valueKeys = []string{"value", "default"}

// valuesOfMapping reads the first lines of the mapping that starts at a line, and is indented by more than indent.
func valuesOfMapping(text string, lineStart, indent int, naming naming) []span {
	const mostLines = 8
	for range mostLines {
		start := skip(text, lineStart, isBlank)
		end := lineEnd(text, start)
		if start-lineStart <= indent {
			break
		}
		key, _, _ := strings.Cut(text[start:end], ": ")
		if isOneOf(key, valueKeys) && start+len(key) < end {
			item := setting{lead: '\n', spaced: true, valueStart: skip(text, start+len(key)+1, isBlank)}
			if item.valueStart < end && item.givesSecret(text[:end], naming, false) {
				return []span{item.value(text[:end])}
			}
			break
		}
		lineStart = min(end+1, len(text))
	}
	return nil
}
