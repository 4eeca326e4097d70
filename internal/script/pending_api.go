package script

import (
	"context"
	"errors"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var errSoon = errors.New("not written yet")

// Reader reads files. Relative paths start from Dir ("" is the working directory), and Env is as os.Environ gives it.
type Reader struct {
	Dir string
	Env []string
}

// Settings reads the file that --config names, else TFMIGRATE_CONFIG, else .tfmigrate.hcl, which may be absent.
func (r Reader) Settings(config string) (*Settings, error) { return nil, errSoon }

// Scripts reads the named files, relative ones from the migration directory, and reports the problems of all at once.
func (r Reader) Scripts(s *Settings, names ...string) ([]*Script, error) { return nil, errSoon }

// Parse reads one migration. The file's extension picks the syntax.
func (r Reader) Parse(file string, data []byte) (*Script, error) { return nil, errSoon }

// Split splits text into words as an action is. It suits TFMIGRATE_EXEC_PATH too.
func Split(text string) ([]string, error) { return nil, errSoon }

// Settings is a settings file, or the defaults.
type Settings struct {
	File           string // "" if there is none
	MigrationDir   string // with the Reader's Dir joined
	TerraformCloud bool
	History        *History // nil without a history block
}

// Files names all migrations in the migration directory, in order.
func (s *Settings) Files() ([]string, error) { return nil, errSoon }

// Pending names the Files that are not recorded.
func (s *Settings) Pending(records *Records) ([]string, error) { return nil, errSoon }

// Pairs returns the moves of a mv, xmv or move action, looked up in the source as it is now.
// Each group is one op.Move's Pairs, and the groups are to be applied in order.
func (a Action) Pairs(source *statefile.Editor) ([][]op.Pair, error) { return nil, errSoon }

// History is where applied migrations are recorded.
type History struct{}

// Location names the history without credentials.
func (h *History) Location() string { return "" }

// Read takes no lock.
func (h *History) Read(ctx context.Context) (*Records, error) { return nil, errSoon }

// Lock takes the history's lock, then reads. A held lock gives a *backend.LockedError. Waiting may be nil.
func (h *History) Lock(ctx context.Context, info backend.LockInfo, timeout time.Duration, waiting func(*backend.LockedError)) (*LockedHistory, error) {
	return nil, errSoon
}

// Locks shows who holds the lock.
func (h *History) Locks(ctx context.Context) ([]backend.HeldLock, error) { return nil, errSoon }

// Release removes a dead job's lock. Offer it as `run --unlock-history ID`, which errors name.
func (h *History) Release(ctx context.Context, id string) error { return errSoon }

// LockedHistory is a history that no other run can write.
type LockedHistory struct{ Records *Records }

// Record adds the scripts by their Key and stores the history. It may be called repeatedly.
func (l *LockedHistory) Record(ctx context.Context, at time.Time, scripts ...*Script) error {
	return errSoon
}

// Unlock releases the lock, even if ctx is cancelled.
func (l *LockedHistory) Unlock(ctx context.Context) error { return errSoon }

// Records is a history's content.
type Records struct{}

// Record is one applied migration.
type Record struct {
	Type      string    `json:"type"`
	Name      string    `json:"name"`
	AppliedAt time.Time `json:"applied_at"`
}

// Applied finds the record of a file, however its name was spelled ("./a.hcl" or "a.hcl").
func (r *Records) Applied(name string) (Record, bool) { return Record{}, false }
