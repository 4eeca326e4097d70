// Package textenc reads files within their limits, and turns their bytes into UTF-8.
package textenc

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A gzip stream may expand to maxGzipRatio times its size, or to gzipAllowance if that is more.
const (
	maxGzipRatio  = 300
	gzipAllowance = 64 << 20
)

// ErrUnknownEncoding is returned for text that only a guess could decode.
var ErrUnknownEncoding = errors.New("the text is UTF-32, or UTF-16 with no byte order mark; save it as UTF-8")

// marks names the byte order marks that x/text knows. utf16 writes text back as it was stored.
var marks = []struct {
	prefix string
	name   string
	utf16  encoding.Encoding
}{
	{"\xef\xbb\xbf", "UTF-8 with a byte order mark", nil},
	{"\xff\xfe", "UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	{"\xfe\xff", "UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
}

// Decode removes gzip and a byte order mark, and converts UTF-16 that has one. It names what it undid;
// for plain input that is "" and the text is data itself. Line endings stay, and so do bytes that are not UTF-8.
// With the error for damaged gzip or UTF-16 comes the text that could be read.
func (l Limit) Decode(data []byte) (text []byte, undone string, err error) {
	if err := l.Check(int64(len(data))); err != nil {
		return nil, "", err
	}
	var layers []string
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		data, err = l.Gunzip(data)
		if err != nil {
			return data, "gzip", err
		}
		layers = append(layers, "gzip")
	}
	text, name, err := toUTF8(data)
	if isMostlyZeros(text) {
		return nil, "", ErrUnknownEncoding
	}
	if err := l.Check(int64(len(text))); err != nil {
		return nil, "", err
	}
	if name != "" {
		layers = append(layers, name)
	}
	return text, strings.Join(layers, ", "), err
}

// Text is Decode for input that must be UTF-8 throughout.
func (l Limit) Text(data []byte) ([]byte, error) {
	text, _, err := l.Decode(data)
	if err != nil {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", number)
		}
	}
	return text, nil
}

// toUTF8 leaves data with no mark alone, since a large state should not be copied.
func toUTF8(data []byte) (text []byte, name string, err error) {
	for _, mark := range marks {
		if !bytes.HasPrefix(data, []byte(mark.prefix)) {
			continue
		}
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		if err != nil || mark.utf16 == nil || !bytes.ContainsRune(text, utf8.RuneError) {
			return text, mark.name, err
		}
		// The decoder silently puts U+FFFD in place of half a character. A U+FFFD that was stored encodes back.
		stored, err := mark.utf16.NewEncoder().Bytes(text)
		if err != nil || !bytes.Equal(stored, data) {
			return text, mark.name, fmt.Errorf("the %s text is damaged: it holds half a character", mark.name)
		}
		return text, mark.name, nil
	}
	return data, "", nil
}

// isMostlyZeros reports the zero bytes that a wide encoding puts between letters. A crash leaves longer runs of them.
func isMostlyZeros(text []byte) bool {
	start := text[:min(len(text), 64)]
	zeros := bytes.Count(start, []byte{0})
	hasLongRun := bytes.Contains(start, make([]byte, 8))
	return zeros > len(start)/3 && zeros < len(start) && !hasLongRun
}

// Gzip compresses data.
func Gzip(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data) // Writing to memory cannot fail.
	_ = writer.Close()
	return packed.Bytes()
}

// Gunzip expands a gzip stream within the limits. When it is damaged, the text is what could be read of it.
func (l Limit) Gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the gzip stream is damaged: %w", err)
	}
	limit := min(max(int64(len(data))*maxGzipRatio, gzipAllowance), int64(l))
	text, err := io.ReadAll(io.LimitReader(reader, limit+1))
	switch {
	case int64(len(text)) > limit:
		return nil, fmt.Errorf("%w: the gzip stream expands past the limit of %d MiB for its size", ErrTooLarge, limit>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return text, fmt.Errorf("the gzip stream is cut short: %w", err)
	case err != nil:
		return text, fmt.Errorf("the gzip stream is damaged: %w", err)
	}
	return text, nil
}
