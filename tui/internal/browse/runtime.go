package browse

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneRuntime fits the process to a large state until the screen closes, unless the user has set it up.
func (s *screen) tuneRuntime() {
	const large, garbagePercent, leastThreads = 32 << 20, 35, 8
	if s.untune != nil || len(s.stage.Stored) < large {
		return
	}
	// Masking makes garbage, which by default may grow as large as the state itself.
	if os.Getenv("GOGC") == "" {
		before := debug.SetGCPercent(garbagePercent)
		s.untune = append(s.untune, func() { debug.SetGCPercent(before) })
	}
	// With as many jobs as threads, a key waits its turn at each goroutine on its way. The system's scheduler serves it first.
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < leastThreads {
		before := runtime.GOMAXPROCS(leastThreads)
		s.untune = append(s.untune, func() { runtime.GOMAXPROCS(before) })
	}
}

// Close implements ui.Closer.
func (s *screen) Close() {
	for _, undo := range s.untune {
		undo()
	}
}
