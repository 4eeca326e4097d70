package secret

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"io"
	"net/url"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// This file looks under base64, gzip and the escapes of URLs, as start-up scripts and Kubernetes Secrets are stored.

const (
	// shortestEncoded is the length of six bytes in base64.
	shortestEncoded = 8
	// shortestWrapped is the least width at which tools break base64 into lines.
	shortestWrapped = 60
	// mostUnpacked bounds what gzip may give for one value. A value that holds more is hidden unread.
	mostUnpacked = 16 << 20
)

func isBase64(b byte) bool    { return isAlnum(b) || b == '+' || b == '/' }
func isURLBase64(b byte) bool { return isAlnum(b) || b == '-' || b == '_' }
func isPadding(b byte) bool   { return b == '=' }

// encodedSpans returns each run of base64 that holds a secret. No part of one can be shown alone.
func (s *search) encodedSpans(text string) []span {
	var spans []span
	for start := 0; start+shortestEncoded <= len(text); {
		end := runEnd(text, start)
		if end-start >= shortestEncoded && s.encodesSecret(text[start:end]) {
			spans = append(spans, span{start, skip(text, end, isPadding)})
		}
		start = end + 1
	}
	unpadded := strings.TrimRight(text, "=")
	isForURLs := len(unpadded) >= shortestEncoded && startsReadably(unpadded) &&
		strings.ContainsAny(unpadded, "-_") && skip(unpadded, 0, isURLBase64) == len(unpadded)
	if isForURLs && s.encodesSecret(unpadded) {
		spans = append(spans, span{0, len(text)})
	}
	return spans
}

// runEnd follows base64 over the breaks between its full lines.
func runEnd(text string, start int) int {
	end := skip(text, start, isBase64)
	width := end - start
	for line := width; line == width && width >= shortestWrapped; {
		following := skip(text, end, isSpace)
		followingEnd := skip(text, following, isBase64)
		line = followingEnd - following
		rest := byteAt(text, skip(text, followingEnd, isPadding))
		fillsLine := rest == 0 || rest == '\n' || rest == '\r' || isQuote(rest)
		if line == 0 || line > width || !fillsLine || !strings.Contains(text[end:following], "\n") {
			break
		}
		end = followingEnd
	}
	return end
}

func (s *search) encodesSecret(run string) bool {
	if !startsReadably(run) {
		return false
	}
	data := decodeBase64(run)
	if isPrivateKey(data) {
		return true
	}
	if isGzip(data) {
		data = s.unpack(data)
	}
	data = fromUTF16(data)
	if s.unpacked > mostUnpacked {
		s.unpacked = mostUnpacked // Only what needs more of gzip is hidden for this.
		return true
	}
	s.layers++
	defer func() { s.layers-- }()
	return s.finds(string(data))
}

func (s *search) unpack(packed []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(reader, int64(mostUnpacked-s.unpacked+1))) // What could be read is still worth searching.
	s.unpacked += len(data)
	return data
}

// startsReadably spares the decoding of IDs, hashes and certificates, which are most of what looks like base64.
func startsReadably(run string) bool {
	if hasAnyPrefix(run, "H4sI", "MI", "MC4C", "MHcC") { // gzip, and the DER of keys
		return true
	}
	var encoded [2 * shortestEncoded]byte
	var decoded [len(encoded)]byte
	head := encoded[:copy(encoded[:], run)]
	for i, b := range head {
		head[i] = byte(toStandard(rune(b)))
	}
	n, _ := base64.RawStdEncoding.Decode(decoded[:], head) // It gives what comes before a fault.
	return n > 0 && isText(fromUTF16(decoded[:n]))
}

// fromUTF16 converts text as PowerShell encodes a command, and leaves other data as it is.
func fromUTF16(data []byte) []byte {
	wide := bytes.TrimPrefix(data, []byte{0xff, 0xfe})
	const shortest = 6
	if len(wide) < shortest || wide[1] != 0 || wide[3] != 0 || wide[5] != 0 {
		return data
	}
	units := make([]uint16, len(wide)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(wide[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

// percentEncodedSpans returns each part of a URL or a form that holds a secret under its escapes.
func (s *search) percentEncodedSpans(text string) []span {
	isUnreserved := func(b byte) bool { return isNameByte(b) || b == '%' || b == '+' || b == '~' }
	var spans []span
	// A setting and a URL each have one of %3A and %3D.
	for at := next(text, 0, "%3"); at >= 0; {
		run := span{skipBack(text, at, isUnreserved), skip(text, at, isUnreserved)}
		plain, err := url.QueryUnescape(run.of(text))
		// The known values are sought in this spelling already, and there only their own span is hidden.
		inner := search{found: s.found, layers: s.layers + 1, unpacked: s.unpacked}
		if err == nil && inner.finds(plain) {
			spans = append(spans, run)
		}
		s.unpacked = inner.unpacked
		at = next(text, run.end, "%3")
	}
	return spans
}

// isText allows for a last character that is cut short.
func isText(data []byte) bool {
	for len(data) > 0 && utf8.FullRune(data) {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError || (r < ' ' && !isSpace(byte(r))) {
			return false
		}
		data = data[size:]
	}
	return true
}

// toStandard maps the alphabet for URLs to the standard one, and indentation to the line breaks that a decoder skips.
func toStandard(r rune) rune {
	switch r {
	case '-':
		return '+'
	case '_':
		return '/'
	case ' ', '\t':
		return '\n'
	}
	return r
}

func decodeBase64(run string) []byte {
	data, _ := base64.RawStdEncoding.DecodeString(strings.Map(toStandard, run)) // It gives what comes before a fault.
	return data
}

// decodedText is the text that a whole value gives as base64, or "".
func decodedText(value string) string {
	if len(value) < shortestEncoded || !startsReadably(value) {
		return ""
	}
	data, err := base64.StdEncoding.DecodeString(value)
	if err != nil || !isText(data) {
		return ""
	}
	return string(data)
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

// isPrivateKey recognises the DER of PKCS #1, #8 and #12 and of SEC 1: a sequence that starts with a small
// version number. That of a certificate or a public key starts with another sequence, or a long number.
func isPrivateKey(data []byte) bool {
	const sequence, integer, longForm, shortestKey = 0x30, 0x02, 0x80, 48
	if len(data) < shortestKey || data[0] != sequence {
		return false
	}
	content := 2
	if data[1] > longForm {
		content += min(int(data[1]-longForm), 4)
	}
	return data[content] == integer && data[content+1] == 1 && data[content+2] <= 3
}
