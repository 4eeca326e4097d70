package secret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// span is a half-open range of bytes in a text.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

// patch puts other text in a span's place.
type patch struct {
	span
	with string
}

// search finds the secrets in one text or JSON value, and in the documents and encodings inside it.
type search struct {
	// known gives the spans of a text that repeat a secret. It may be nil.
	known func(text string) []span
	// found is told each secret that its position or its form gives away. It may be nil.
	found func(secret string)
	// prose is set for a message, in which "token: has expired" gives nothing away.
	prose bool

	layers   int // how many documents and encodings lie around the present text
	unpacked int // bytes that gzip has given so far
}

// mostLayers bounds the work on one value. What is wrapped more often than this is hidden unread.
const mostLayers = 8

// Evident reports text that holds a secret whatever it is called, such as a private key or a script that sets a password.
func Evident(text string) bool { return new(search).finds(text) }

// Hide masks the secrets that are evident in a message.
func Hide(message string) string { return (&search{prose: true}).hide(message) }

// Found returns the secrets that names and forms give away in a JSON value.
func Found(value []byte) []string {
	var secrets []string
	s := &search{found: func(secret string) { secrets = append(secrets, secret) }}
	if jsonspan.Valid(value) {
		newWalker(s, value).value(position{})
	}
	return secrets
}

// text returns the patches that hide the secrets of a text, in any order. They may overlap.
func (s *search) text(text string) []patch {
	if text == Mask {
		return nil
	}
	if s.layers > mostLayers {
		return []patch{{span{0, len(text)}, Mask}}
	}
	var patches []patch
	if s.known != nil {
		patches = masking(patches, s.known(text))
	}
	if document := documentIn(text); document != nil {
		s.layers++
		w := newWalker(s, document)
		w.value(position{})
		s.layers--
		return append(patches, w.patches...)
	}
	spans := s.forms(text)
	for _, secret := range spans {
		s.report(secret.of(text))
	}
	patches = masking(patches, spans)
	patches = masking(patches, s.percentEncodedSpans(text))
	return masking(patches, s.encodedSpans(text))
}

// forms returns the spans of the secrets that their surroundings or their own shape give away.
func (s *search) forms(text string) []span {
	const shortest = len("pw=x")
	if len(text) < shortest {
		return nil
	}
	spans := slices.Concat(
		settingSpans(text, s.prose), fallbackSpans(text), commandSpans(text, s.prose), callSpans(text), accountSpans(text),
		pgpassSpans(text), elementSpans(text), manifestSpans(text), urlSpans(text), tokenSpans(text), privateKeySpans(text),
	)
	if s.prose {
		return spans
	}
	return append(spans, directiveSpans(text)...)
}

func (s *search) report(secret string) {
	if s.found != nil && !tellsNothing(secret) {
		s.found(secret)
	}
}

func (s *search) finds(text string) bool { return len(s.text(text)) > 0 }

// hide returns text with its secrets masked.
func (s *search) hide(text string) string { return apply(text, s.text(text)) }

// documentIn returns text if it is a JSON object or array, as container_definitions is, and otherwise nil.
func documentIn(text string) []byte {
	first := byteAt(text, skip(text, 0, isSpace))
	if first != '{' && first != '[' {
		return nil
	}
	document := []byte(text)
	if !jsonspan.Valid(document) {
		return nil
	}
	return document
}

func masking(patches []patch, spans []span) []patch {
	for _, secret := range spans {
		patches = append(patches, patch{secret, Mask})
	}
	return patches
}

// apply drops a patch that lies within another. Patches that overlap in part become one mask.
func apply(text string, patches []patch) string {
	if len(patches) == 0 {
		return text
	}
	slices.SortStableFunc(patches, func(a, b patch) int { return cmp.Or(a.start-b.start, b.end-a.end, len(a.with)-len(b.with)) })
	var out strings.Builder
	done := 0
	for i := 0; i < len(patches); {
		p := patches[i]
		for i++; i < len(patches) && patches[i].start < p.end; i++ {
			if patches[i].end > p.end {
				p.end = patches[i].end
				p.with = Mask
			}
		}
		out.WriteString(text[done:p.start])
		out.WriteString(p.with)
		done = p.end
	}
	out.WriteString(text[done:])
	return out.String()
}

// lineEnd returns the offset of the line break after i, or the text's length.
func lineEnd(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(text)
}

// next returns the offset of the first part from i on, or -1.
func next(text string, i int, part string) int {
	if n := strings.Index(text[i:], part); n >= 0 {
		return i + n
	}
	return -1
}
