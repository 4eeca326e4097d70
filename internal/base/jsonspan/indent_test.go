package jsonspan

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzWriteIndentedAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`{}`, `1`, `{"a":[],"b":[{},[1,{"c":"\\\",:{"}]],"d":null}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, doc []byte) {
		var compact, want, got bytes.Buffer
		if json.Compact(&compact, doc) != nil || json.Indent(&want, compact.Bytes(), "", "  ") != nil {
			t.Skip("not JSON")
		}
		if err := WriteIndented(&got, compact.Bytes()); err != nil || got.String() != want.String()+"\n" {
			t.Errorf("%s is written as %s: %v", doc, &got, err)
		}
	})
}
