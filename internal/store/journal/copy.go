package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// Copy is a file beside record.json that holds exact bytes.
type Copy struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	CRC32C uint32 `json:"crc32c"` // detects damage; equality is decided by the bytes

	data []byte // until Start has stored it
}

// NewCopy returns a copy of data for Start to store, or nil if data is nil.
func NewCopy(data []byte) *Copy {
	if data == nil {
		return nil
	}
	return &Copy{Size: int64(len(data)), CRC32C: checksum(data), data: data}
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// Path returns the file that holds one of r's copies.
func (j *Journal) Path(r *Record, c *Copy) string {
	return filepath.Join(j.Dir(r.ID), filepath.Base(c.Name))
}

// Load returns the bytes of one of r's copies, checked for damage. A nil copy gives nil.
func (j *Journal) Load(r *Record, c *Copy) ([]byte, error) {
	if c == nil {
		return nil, nil
	}
	data, err := os.ReadFile(j.Path(r, c))
	if err != nil {
		return nil, fmt.Errorf("transaction %s has lost a copy: %w", r.ID, err)
	}
	if int64(len(data)) != c.Size || checksum(data) != c.CRC32C {
		return nil, j.damaged(r, c)
	}
	return data, nil
}

// Equal reports whether a copy holds exactly data, without loading it. A nil copy equals only nil.
func (j *Journal) Equal(r *Record, c *Copy, data []byte) (bool, error) {
	if c == nil || data == nil {
		return c == nil && data == nil, nil
	}
	if int64(len(data)) != c.Size || checksum(data) != c.CRC32C {
		return false, nil
	}
	file, err := os.Open(j.Path(r, c))
	if err != nil {
		return false, fmt.Errorf("transaction %s has lost a copy: %w", r.ID, err)
	}
	defer file.Close()
	chunk := make([]byte, min(len(data), 256<<10))
	for len(data) > 0 {
		n, err := io.ReadFull(file, chunk[:min(len(chunk), len(data))])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return false, j.damaged(r, c)
		}
		if err != nil {
			return false, err
		}
		if !bytes.Equal(chunk[:n], data[:n]) {
			_, err := j.Load(r, c) // far likelier damage than a collision
			return false, err
		}
		data = data[n:]
	}
	return true, nil
}

func (j *Journal) damaged(r *Record, c *Copy) error {
	return fmt.Errorf("%s is damaged: its size or checksum is not the recorded one", j.Path(r, c))
}
