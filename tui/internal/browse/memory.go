package browse

import (
	"os"
	"runtime/debug"
)

// collectSooner keeps the garbage of masking a large state from growing as large as the state,
// which the collector allows by default. The stored bytes hold no pointers, so this costs little.
func (s *screen) collectSooner() {
	const large, percent = 32 << 20, 35
	if s.restoreCollector == nil && len(s.stage.Stored) > large && os.Getenv("GOGC") == "" {
		before := debug.SetGCPercent(percent)
		s.restoreCollector = func() { debug.SetGCPercent(before) }
	}
}

// Close implements ui.Closer.
func (s *screen) Close() {
	if s.restoreCollector != nil {
		s.restoreCollector()
	}
}
