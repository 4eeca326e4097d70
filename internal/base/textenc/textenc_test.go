package textenc_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

const sample = "café \U0001F600 \ufffd\r\n"

func encoded(as encoding.Encoding) string {
	data, _ := as.NewEncoder().String(sample)
	return data
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func TestDecodeNamesWhatItUndid(t *testing.T) {
	little := encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))
	for want, data := range map[string]string{
		"":                             sample,
		"UTF-8 with a byte order mark": "\ufeff" + sample,
		"UTF-16LE":                     little,
		"UTF-16BE":                     encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"gzip, UTF-16LE":               gzipped(little),
	} {
		text, undone, err := textenc.MaxText.Decode([]byte(data))
		if err != nil || string(text) != sample || undone != want {
			t.Errorf("%s: got %q, %q, %v", want, text, undone, err)
		}
	}
}

func TestDecodeKeepsBytesThatAreNotUTF8(t *testing.T) {
	for _, mark := range []string{"", "\ufeff"} {
		text, _, err := textenc.MaxText.Decode([]byte(mark + "caf\xe9"))
		if err != nil || string(text) != "caf\xe9" {
			t.Errorf("got %q, %v", text, err)
		}
	}
}

func TestTextNamesWhyItCannotRead(t *testing.T) {
	for data, want := range map[string]string{
		encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)): "UTF-16 with no byte order mark",
		encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)):    "UTF-16 with no byte order mark",
		encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)):          "UTF-32",
		encoded(utf32.UTF32(utf32.BigEndian, utf32.UseBOM)):             "UTF-32",
		"\xff\xfea\x00\x00\xd8b\x00":                                    "half a character",
		"\xff\xfea\x00b":                                                "half a character",
		"a\ncaf\xe9":                                                    "line 2 is not UTF-8",
		gzipped(sample)[:20]:                                            "cut short",
	} {
		text, err := textenc.MaxText.Text([]byte(data))
		if text != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q and %v, want %q", data, text, err, want)
		}
	}
}

func TestTheLimitHoldsHoweverTheBytesArrive(t *testing.T) {
	const limit = textenc.Limit(1000)
	fits := strings.Repeat("a", 1000)
	if data, err := limit.ReadSized(strings.NewReader(fits), -1); err != nil || string(data) != fits {
		t.Errorf("at the limit: %v", err)
	}
	_, announced := limit.ReadSized(iotest.ErrReader(errors.New("it was read")), 1001)
	_, streamed := limit.ReadSized(strings.NewReader(fits+"a"), -1)
	_, _, compressed := limit.Decode([]byte(gzipped(fits + "a")))
	for name, err := range map[string]error{"announced": announced, "streamed": streamed, "compressed": compressed} {
		if !errors.Is(err, textenc.ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestValueDropsOnlyTheEndingOfOneLine(t *testing.T) {
	for data, want := range map[string]string{"a \n": "a ", "\ufeffa\r\n": "a", "a\r": "a", "a\nb\n": "a\nb\n", "a\n\n": "a\n\n"} {
		if got, err := textenc.Value([]byte(data), false); err != nil || got != want {
			t.Errorf("%q: got %q and %v, want %q", data, got, err, want)
		}
	}
	if got, _ := textenc.Value([]byte("a\n"), true); got != "a\n" {
		t.Errorf("got %q with the newline kept", got)
	}
}
