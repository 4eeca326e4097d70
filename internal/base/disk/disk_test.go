package disk

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestCreateStoresLargeDataAtAnyAlignment(t *testing.T) {
	data := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for name, part := range map[string][]byte{"whole blocks": data, "a tail": data[:len(data)-7], "unaligned": data[3:], "small": data[:9]} {
		path := filepath.Join(t.TempDir(), "copy")
		if err := Create(path, part, 0o600); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if stored, err := os.ReadFile(path); err != nil || !bytes.Equal(stored, part) {
			t.Errorf("%s: %d bytes were stored of %d, or others: %v", name, len(stored), len(part), err)
		}
	}
}
