// Package textenc turns a file as people save it into plain UTF-8.
package textenc

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Limits on what Decode accepts.
const (
	MaxSize = 2<<30 - 1
	// A gzip stream may expand to MaxGzipRatio times its size, or to gzipAllowance if that is more.
	MaxGzipRatio  = 300
	gzipAllowance = 64 << 20
)

// ErrTooLarge is the cause of a refusal under one of the limits.
var ErrTooLarge = errors.New("too large")

// CheckSize lets a reader refuse what Decode would, before it has read it.
func CheckSize(size int64) error {
	if size > MaxSize {
		return fmt.Errorf("%w: the limit is 2 GiB", ErrTooLarge)
	}
	return nil
}

// ReadAll is io.ReadAll up to MaxSize. It allocates once for a regular file.
func ReadAll(r io.Reader) ([]byte, error) {
	var expected int64
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			expected = info.Size()
		}
	}
	if err := CheckSize(expected); err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	size, err := buffer.ReadFrom(io.LimitReader(r, MaxSize+1))
	return buffer.Bytes(), cmp.Or(err, CheckSize(size))
}

// ReadFile is os.ReadFile up to MaxSize.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := ReadAll(file)
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return data, err
}

type wideEncoding struct {
	name  string
	mark  string
	codec encoding.Encoding
}

// UTF-32LE comes before UTF-16LE, whose mark it starts with.
var wideEncodings = []wideEncoding{
	{"UTF-32LE", "\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"UTF-32BE", "\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"UTF-16LE", "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"UTF-16BE", "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// Decode removes gzip and a byte order mark, and converts UTF-16 and UTF-32. It names what
// it undid; for plain input that is "" and the text is data itself. Line endings stay.
// When a gzip stream is damaged, the text is what could be read of it.
func Decode(data []byte) (text []byte, undone string, err error) {
	if err := CheckSize(int64(len(data))); err != nil {
		return nil, "", err
	}
	var layers []string
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		if data, err = gunzip(data); err != nil {
			return data, "gzip", err
		}
		layers = append(layers, "gzip")
	}
	if rest, marked := bytes.CutPrefix(data, []byte("\xef\xbb\xbf")); marked {
		data, layers = rest, append(layers, "UTF-8 with a byte order mark")
	} else if wide, ok := detectWide(data); ok {
		if data, err = wide.codec.NewDecoder().Bytes(bytes.TrimPrefix(data, []byte(wide.mark))); err != nil {
			return nil, "", fmt.Errorf("reading %s: %w", wide.name, err)
		}
		layers = append(layers, wide.name)
	}
	return data, strings.Join(layers, ", "), nil
}

func detectWide(data []byte) (wideEncoding, bool) {
	for _, wide := range wideEncodings {
		if bytes.HasPrefix(data, []byte(wide.mark)) {
			return wide, true
		}
	}
	// With no mark, UTF-16 shows in the zero half of each leading ASCII character.
	ascii := func(b byte) bool { return b != 0 && b < utf8.RuneSelf }
	switch {
	case len(data) < 4:
	case ascii(data[0]) && data[1] == 0 && ascii(data[2]) && data[3] == 0:
		return wideEncodings[2], true
	case data[0] == 0 && ascii(data[1]) && data[2] == 0 && ascii(data[3]):
		return wideEncodings[3], true
	}
	return wideEncoding{}, false
}

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the gzip stream is damaged: %w", err)
	}
	limit := min(max(int64(len(data))*MaxGzipRatio, gzipAllowance), MaxSize)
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
