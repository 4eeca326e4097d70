package journal

import "sync"

// Extent says how much has been written. Errors do not say so themselves: a front end asks, and words it once.
type Extent int

// The extents, from least to most.
const (
	NothingWritten Extent = iota
	// OnlyEarlierWork means that what an earlier command left broken or unfinished has been put right, and no more.
	OnlyEarlierWork
	// SomethingWritten means that a change of the command's own has been stored, or may have been.
	SomethingWritten
)

// Tally keeps the Extent of all of a command's transactions. It is safe for concurrent use, and may be nil.
type Tally struct {
	mu     sync.Mutex
	extent Extent
}

// Add raises the extent to at least that given.
func (t *Tally) Add(extent Extent) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.extent = max(t.extent, extent)
}

// Extent is how much has been written so far.
func (t *Tally) Extent() Extent {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.extent
}
