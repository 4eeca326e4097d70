package stateset

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Shard is one of Count parts of a set, counted from 1. The zero value is the whole. It is a pflag.Value.
type Shard struct{ Index, Count uint64 }

// Set reads I/N.
func (s *Shard) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(first, 10, 64)
	count, countErr := strconv.ParseUint(second, 10, 64)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return errors.New("a shard is I/N, with I from 1 to N")
	}
	*s = Shard{index, count}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type implements pflag.Value.
func (*Shard) Type() string { return "shard" }

// Of keeps the shard's members. It goes by their names alone, so a state stays in its shard when others come and go.
func (s *Shard) Of(set Set) Set {
	if s.Count == 0 {
		return set
	}
	set.Members = slices.DeleteFunc(slices.Clone(set.Members), func(m Member) bool {
		sum := sha256.Sum256([]byte(filepath.ToSlash(m.Name())))
		return binary.BigEndian.Uint64(sum[:])%s.Count != s.Index-1
	})
	return set
}
