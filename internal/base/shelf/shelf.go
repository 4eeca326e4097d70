// Package shelf keeps bytes out of memory for as long as the process runs.
//
// They may be secrets, so they are sealed with a key that is never stored. What a crash leaves cannot be read.
package shelf

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"fmt"
	"os"
	"sync/atomic"
)

// Shelf is safe for concurrent use.
type Shelf struct {
	file   *os.File
	sealer cipher.AEAD
	end    atomic.Int64
}

// Slot is where some bytes lie. The zero value stands for nil.
type Slot struct{ offset, length int64 }

// New makes a Shelf in the temporary directory. The caller must Close it.
func New() (*Shelf, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "tfsurgeon-shelf-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w", err)
	}
	_ = os.Remove(file.Name()) // Windows keeps an open file, so Close tries again.
	return &Shelf{file: file, sealer: sealer}, nil
}

// Put stores data.
func (s *Shelf) Put(data []byte) (Slot, error) {
	if data == nil {
		return Slot{}, nil
	}
	sealed := s.sealer.Seal(nil, nil, data, nil)
	length := int64(len(sealed))
	slot := Slot{offset: s.end.Add(length) - length, length: length}
	if _, err := s.file.WriteAt(sealed, slot.offset); err != nil {
		return Slot{}, fmt.Errorf("cannot write a temporary file: %w", err)
	}
	return slot, nil
}

// Get returns what was Put.
func (s *Shelf) Get(slot Slot) ([]byte, error) {
	if slot == (Slot{}) {
		return nil, nil
	}
	sealed := make([]byte, slot.length)
	if _, err := s.file.ReadAt(sealed, slot.offset); err != nil {
		return nil, fmt.Errorf("cannot read a temporary file: %w", err)
	}
	return s.sealer.Open(sealed[:0], nil, sealed, nil)
}

// Close gives up all that was stored.
func (s *Shelf) Close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
