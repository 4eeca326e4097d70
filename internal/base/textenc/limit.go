package textenc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Limit is the most bytes that a kind of input may have, as stored and as text.
type Limit int64

// The limits that docs/limits.md states.
const (
	// MaxState also holds for a plan and a log, which grow with the state.
	MaxState Limit = 2<<30 - 1
	// MaxText is for what people write: lists, configuration, variables and values.
	MaxText   Limit = 64 << 20
	MaxScript Limit = 16 << 20
)

// ErrTooLarge is the cause of a refusal under one of the limits.
var ErrTooLarge = errors.New("too large")

// Check refuses a size past the limit.
func (l Limit) Check(size int64) error {
	switch {
	case size <= int64(l):
		return nil
	case l == MaxState:
		return fmt.Errorf("%w: the limit is 2 GiB", ErrTooLarge)
	}
	return fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, l>>20)
}

// ReadSized reads a stream whose size was announced, and refuses it unread if that is past the limit.
// An unknown size is 0 or less.
func (l Limit) ReadSized(r io.Reader, size int64) ([]byte, error) {
	if err := l.Check(size); err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	read, err := buffer.ReadFrom(io.LimitReader(r, int64(l)+1))
	if err != nil {
		return nil, err
	}
	if err := l.Check(read); err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

// SizeOf returns the size of the regular file behind r, or 0 if it is something else.
func SizeOf(r io.Reader) int64 {
	file, isFile := r.(interface{ Stat() (fs.FileInfo, error) })
	if !isFile {
		return 0
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

// ReadFile is os.ReadFile within the limit.
func (l Limit) ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := l.ReadSized(file, SizeOf(file))
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return data, err
}
