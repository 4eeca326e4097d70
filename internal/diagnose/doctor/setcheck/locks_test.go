package setcheck

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/locks"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func TestOnlyADeadHolderProvesALockStale(t *testing.T) {
	minute := new(int64(60))
	day := new(int64(24 * 60 * 60))
	for name, test := range map[string]struct {
		lock locks.Lock
		want doctor.Code
	}{
		"dead":          {locks.Lock{Liveness: backend.Dead, AgeSeconds: minute}, StaleLock},
		"old":           {locks.Lock{Liveness: backend.Unknown, AgeSeconds: day}, OldLock},
		"undated":       {locks.Lock{Liveness: backend.Unknown}, OldLock},
		"recent":        {locks.Lock{Liveness: backend.Unknown, AgeSeconds: minute}, ""},
		"old but alive": {locks.Lock{Liveness: backend.Alive, AgeSeconds: day}, ""},
		"left over":     {locks.Lock{Liveness: backend.Dead, Leftover: true}, ""},
	} {
		if finding, isStale := judgeLock(test.lock, "unlock"); finding.Code != test.want || isStale != (test.want != "") {
			t.Errorf("%s: got %q, want %q", name, finding.Code, test.want)
		}
	}
}
