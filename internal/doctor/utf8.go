package doctor

import (
	"bytes"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/salvage"
)

// NotUTF8 is registered with the bytes stage, which meets the same fault in files that are not JSON.
const NotUTF8 = Code(salvage.NotUTF8)

func (w *walker) checkUTF8() {
	if utf8.Valid(w.text) {
		return
	}
	var decoded, replaced []jsonspan.Patch
	for i := 0; i < len(w.text); {
		r, size := utf8.DecodeRune(w.text[i:])
		if r == utf8.RuneError && size == 1 {
			span := jsonspan.Span{Start: i, End: i + 1}
			decoded = append(decoded, jsonspan.Replace(span, utf8.AppendRune(nil, salvage.Windows1252(w.text[i]))))
			replaced = append(replaced, jsonspan.Replace(span, utf8.AppendRune(nil, r)))
		}
		i += size
	}
	f := w.report(NotUTF8, Error, decoded[0].Span, "some characters are not UTF-8, and Terraform would replace them with U+FFFD")
	if !hasUTF8Characters(w.text) {
		f.safe("Read them as Windows-1252, which includes Latin-1, and store them as UTF-8.", decoded...)
		return
	}
	f.choose("Other text in the file is UTF-8, so say what these bytes are.",
		option("windows-1252", "read them as Windows-1252, which includes Latin-1", decoded...),
		option("replace", "replace them, as Terraform would", replaced...))
}

// hasUTF8Characters reports text with a valid character beyond ASCII, beside which a stray byte may be damage instead of a code page.
func hasUTF8Characters(text []byte) bool {
	return bytes.Contains(text, []byte("\uFFFD")) || bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError })
}
