package doctor

import (
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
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
	if looksWestern(w.text) {
		f.safe("Read them as Windows-1252, which includes Latin-1, and store them as UTF-8.", decoded...)
		return
	}
	f.choose("They may be damage, or another code page. Convert the file with iconv, or say what these bytes are.",
		option("windows-1252", "read them as Windows-1252, which includes Latin-1", decoded...),
		option("replace", "replace them, as Terraform would", replaced...))
}

// looksWestern reports text whose bytes beyond ASCII are the odd accented letter of Windows-1252. Beside valid
// UTF-8 a stray byte may be damage, and whole words of such bytes are Cyrillic, Greek or an Asian script.
func looksWestern(text []byte) bool {
	const longestRun = 2
	run := 0
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		switch {
		case size > 1:
			return false
		case r == utf8.RuneError:
			run++
		default:
			run = 0
		}
		if run > longestRun {
			return false
		}
	}
	return true
}
