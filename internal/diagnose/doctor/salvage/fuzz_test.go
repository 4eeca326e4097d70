package salvage_test

import (
	"bytes"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
)

// Whatever Read offers is plain JSON that needs no further cure, and damage never goes unreported.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"concatenated", "garbage-tail", "git-conflict", "gzip", "latin1-byte", "log-prefix", "trailing-comma", "trunc-half", "utf16le-bom-crlf"} {
		f.Add([]byte(fixture(f, name)))
	}
	small := stateOf(1, "a=1 b=2")
	for _, text := range []string{"", "\x18", small[:200], "{#\n" + strings.ReplaceAll(small[1:], ",\n", "/**/\n"), strconv.Quote(small), "eyJ2ZXJzaW9uIjo0fQ==",
		small + small[60:], "<<<<<<<\n" + small + "=======\n" + stateOf(2, "c=3") + ">>>>>>>\n"} {
		f.Add([]byte(text))
	}
	backup := salvage.Backup{Name: "backup", State: parse(f, []byte(small))}
	f.Fuzz(func(t *testing.T, data []byte) {
		original := bytes.Clone(data)
		reading, err := salvage.Read(data)
		if !bytes.Equal(data, original) {
			t.Fatal("the input was modified")
		}
		if err != nil {
			return
		}
		texts := [][]byte{reading.Text}
		if d := reading.Dilemma; d != nil {
			if texts = nil; d.Lossless && len(d.Options) == 0 {
				t.Fatal("no option is the lossless one")
			}
			reading.Offer(backup)
			for _, option := range d.Options {
				texts = append(texts, option.Text)
			}
		} else if len(reading.Cleaned) == 0 && !bytes.Equal(reading.Text, data) {
			t.Fatalf("changed without a word, to %q", reading.Text)
		}
		for _, text := range texts {
			if err := jsonspan.Validate(text); err != nil || !utf8.Valid(text) {
				t.Fatalf("%v in %q", err, text)
			}
		}
	})
}
