package timeline

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	keyName    = "key"
	digestSize = 16
)

// header is what is known of a copy without comparing it. The zero header is that of no state.
type header struct {
	// Content and Lineage are keyed digests.
	Content string            `json:"content,omitempty"`
	Lineage string            `json:"lineage,omitempty"`
	Serial  uint64            `json:"serial,omitempty"`
	Problem statefile.Problem `json:"problem,omitempty"`
}

// cache holds what has been learned of one state's copies. Failing to read or store it only costs time.
type cache struct {
	// Release made it. Another may compare states differently.
	Release string `json:"release"`
	// Headers are by the key of a point, and Deltas by pairKey.
	Headers map[string]header `json:"headers"`
	Deltas  map[string]delta  `json:"deltas"`

	// path is "" for a cache that is not stored.
	path     string
	key      []byte
	keyIsNew bool
	changed  bool
}

func openCache(sess *session.Session, target locate.Target) *cache {
	c := &cache{Release: sess.Version, Headers: map[string]header{}, Deltas: map[string]delta{}, key: []byte(rand.Text()), keyIsNew: true}
	home, err := journal.Home()
	if err != nil || target.Encrypted() {
		return c
	}
	dir := filepath.Join(home, "timeline")
	key, err := os.ReadFile(filepath.Join(dir, keyName))
	if err == nil && len(key) == len(c.key) {
		c.key = key
		c.keyIsNew = false
	}
	// The name depends on the key, so that digests under two keys never meet.
	c.path = filepath.Join(dir, c.digest([]byte(target.Store.Location()))+".json")
	data, err := os.ReadFile(c.path)
	if err != nil {
		return c
	}
	var stored cache
	if json.Unmarshal(data, &stored) == nil && stored.Release == c.Release {
		maps.Copy(c.Headers, stored.Headers)
		maps.Copy(c.Deltas, stored.Deltas)
	}
	return c
}

func (c *cache) digest(data []byte) string {
	mac := hmac.New(sha256.New, c.key)
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil)[:digestSize])
}

func pairKey(before, after *point) string { return before.header.Content + ">" + after.header.Content }

// compared reports whether the change from one point to another is known.
func (c *cache) compared(before, after *point) bool {
	if before.header == nil || after.header == nil {
		return false
	}
	_, known := c.Deltas[pairKey(before, after)]
	return known || sameContent(before, after)
}

func (c *cache) addHeader(key string, h header) {
	c.Headers[key] = h
	c.changed = true
}

func (c *cache) addDelta(key string, d delta) {
	c.Deltas[key] = d
	c.changed = true
}

// keepOnly forgets the copies that have expired or been pruned.
func (c *cache) keepOnly(line []*point, found sources) {
	used := map[string]bool{}
	for _, points := range [][]*point{line, fromStart(found.versions), found.copies} {
		var previous *point
		for _, p := range points {
			used[p.key] = true
			if p.Problem != "" {
				continue
			}
			if previous != nil {
				used[pairKey(previous, p)] = true
			}
			previous = p
		}
	}
	size := len(c.Headers) + len(c.Deltas)
	maps.DeleteFunc(c.Headers, func(key string, _ header) bool { return !used[key] })
	maps.DeleteFunc(c.Deltas, func(key string, _ delta) bool { return !used[key] })
	c.changed = c.changed || len(c.Headers)+len(c.Deltas) < size
}

func (c *cache) save() {
	// Bytes that were encrypted to this run may be readable to the next.
	maps.DeleteFunc(c.Headers, func(_ string, h header) bool { return h.Problem == statefile.Encrypted })
	if c.path == "" || !c.changed || len(c.Headers) == 0 {
		return
	}
	dir := filepath.Dir(c.path)
	if _, err := disk.MakeDirs(dir, 0o700); err != nil {
		return
	}
	if c.keyIsNew && replace(filepath.Join(dir, keyName), c.key) != nil {
		return
	}
	if data, err := json.Marshal(c); err == nil {
		_ = replace(c.path, data)
	}
}

// replace swaps in a private file. Unlike disk.Replace it needs no lock, as each writer has a temporary file of its own.
func replace(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
