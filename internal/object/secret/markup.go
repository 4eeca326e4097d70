package secret

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// elementSpans finds the text of XML elements such as <password>…</password>.
func elementSpans(text string) []span {
	var spans []span
	for end := next(text, 0, "</"); end >= 0; end = next(text, end+1, "</") {
		name := text[end+len("</") : skip(text, end+len("</"), isNameByte)]
		start := skipBack(text, end, func(b byte) bool { return b != '>' && b != '<' })
		content := strings.TrimSpace(text[start:end])
		if byteAt(text, start-1) == '>' && Named(name, content) && !standsForSecret(content) {
			start = skip(text, start, isSpace)
			spans = append(spans, span{start, start + len(content)})
		}
	}
	return spans
}

var secretKind = lazy.Regexp(`(?m)^[ \t-]*"?kind"?: "?Secret"?[ \t\r]*$`)

// isManifestData recognises the fields in which a Kubernetes Secret holds its values.
func isManifestData(field string) bool { return field == "data" || field == "stringData" }

// manifestSpans finds the values of Kubernetes Secrets in YAML, whose keys may be called anything.
func manifestSpans(text string) []span {
	if !strings.Contains(text, "Secret") {
		return nil
	}
	var spans []span
	offset := 0
	for document := range strings.SplitAfterSeq(text, "\n---") {
		if strings.Contains(document, "Secret") && secretKind().MatchString(document) {
			spans = appendManifestData(spans, text[:offset+len(document)], offset)
		}
		offset += len(document)
	}
	return spans
}

func appendManifestData(spans []span, text string, start int) []span {
	for start < len(text) {
		end := lineEnd(text, start)
		field, isHeading := strings.CutSuffix(strings.TrimSpace(text[start:end]), ":")
		if isHeading && isManifestData(strings.Trim(field, `"`)) {
			block := indentedBlock(text, end, skip(text, start, isBlank)-start)
			spans = appendEntries(spans, text[:block.end], block.start)
			end = max(end, block.end)
		}
		start = end + 1
	}
	return spans
}

// appendEntries adds the value of each "key: value" from start on.
func appendEntries(spans []span, text string, start int) []span {
	for colon := next(text, start, ": "); colon >= 0; colon = next(text, start, ": ") {
		start = colon + 1
		entry, ok := readSetting(text, colon)
		if !ok || standsForSecret(entry.firstWord(text)) {
			continue
		}
		value := entry.value(text)
		if value.end > value.start {
			spans = append(spans, value)
			start = value.end
		}
	}
	return spans
}
