package salvage_test

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
)

// Each should pass 30 MB/s.
func BenchmarkSalvage(b *testing.B) {
	clean := fixture(b, "clean")
	list := string(jsonspan.Value(clean).Field("resources"))
	entries := strings.TrimRight(list[1:len(list)-1], " \n")
	large := strings.Replace(clean, entries, strings.Repeat(entries+",", 4000)+entries, 1)
	middle := len(large) / 2
	for _, c := range []struct{ name, text string }{
		{"cut off", large[:len(large)-len(entries)/2]},
		{"cut off, compact", head(1) + strings.Repeat(resources("a=1")+",", 100_000)},
		{"hole", large[:middle] + strings.Repeat("\x00", 4096) + large[middle+4096:]},
		{"missing comma", strings.Replace(large, ",\n", "\n", 1)},
	} {
		data := []byte(c.text)
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := salvage.Read(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
