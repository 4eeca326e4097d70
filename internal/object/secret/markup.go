package secret

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// elementSpans finds the text of XML elements such as <password>…</password>, and of
// a <value> that follows a secret's <name> or lies in a secret's element.
func elementSpans(text string) []span {
	var spans []span
	label := innocent // what the element before says of a <value>
	previous := 0
	for end := next(text, 0, "</"); end >= 0; end = next(text, end+1, "</") {
		name := text[end+len("</") : skip(text, end+len("</"), isNameByte)]
		content, tagEnd := elementContent(text[:end], previous)
		previous = end
		if byteAt(text, tagEnd-1) != '>' || len(name) > longestName {
			continue
		}
		naming := namingOf(name)
		if isValueField(name) {
			naming = max(naming, label, namingOf(parentName(text[:tagEnd])))
		}
		label = innocent
		if isLabelField(name) && len(content.of(text)) <= longestName {
			label = namingOf(content.of(text))
		}
		if naming.hides(content.of(text)) && !standsForSecret(content.of(text)) {
			spans = append(spans, content)
		}
	}
	return spans
}

// elementContent returns the character data that text ends in, and the end of the tag before it, which is not before from.
func elementContent(text string, from int) (content span, tagEnd int) {
	const opening, closing = "<![CDATA[", "]]>"
	end := skipBack(text, len(text), isSpace)
	if end > from && strings.HasSuffix(text[from:end], closing) {
		if start := next(text[:end-len(closing)], from, opening); start >= 0 {
			return span{start + len(opening), end - len(closing)}, skipBack(text, start, isSpace)
		}
	}
	tagEnd = skipBack(text, end, func(b byte) bool { return b != '>' && b != '<' })
	return span{skip(text[:end], tagEnd, isSpace), end}, tagEnd
}

var nestedTags = lazy.Regexp(`<([\w.-]+)(?: [^<>]*[^<>/])?>\s*<[\w.-]+>$`)

// parentName names the element that opens just before the tag that text ends in.
func parentName(text string) string {
	groups := nestedTags().FindStringSubmatch(text[max(0, len(text)-longestName):])
	if groups == nil {
		return ""
	}
	return groups[1]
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
		if !ok || isSpace(text[entry.valueStart]) || standsForSecret(entry.firstWord(text)) {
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
