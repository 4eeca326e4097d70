package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
)

func newLockCommand(f *factory) *cobra.Command {
	return &cobra.Command{
		Use:     "lock",
		GroupID: groupLook,
		Short:   "Show who holds the state's lock",
		Long: `Show the lock's holder, operation, age and ID, without running a plan, and
whether the holder is provably alive, provably dead, or unknown.

It exits 3 if the state is locked. It leaves no lock behind.`,
		Example: `  tfsurgeon lock
  tfsurgeon lock --json | jq -r '.locks[0].id'`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			found, err := f.findLocks(cmd.Context())
			if err != nil {
				return err
			}
			if err := errors.Join(f.result(found.document()), found.show(f, f.screen())); err != nil {
				return err
			}
			if found.held() {
				return errkind.Transient.Mark(errFindings)
			}
			return nil
		},
	}
}

// stateLocks are the locks on one state. A backend may use several at once.
type stateLocks struct {
	target locate.Target
	keeper backend.LockKeeper
	locks  []backend.HeldLock
}

func (f *factory) findLocks(ctx context.Context) (found stateLocks, err error) {
	if found.target, err = f.Target(ctx); err != nil {
		return found, err
	}
	var ok bool
	if found.keeper, ok = found.target.Store.(backend.LockKeeper); !ok {
		return found, fmt.Errorf("tfsurgeon cannot see the locks of %s. In a root module, a refused `terraform plan` names the holder, and `terraform force-unlock ID` releases its lock",
			found.target.Store.Location())
	}
	found.locks, err = found.keeper.Locks(ctx)
	for i, lock := range found.locks {
		found.locks[i] = backend.Judge(lock)
	}
	// A mistyped URL is not locked either.
	if err == nil && len(found.locks) == 0 && found.target.MustExist {
		if _, err := found.target.Store.Read(ctx); errors.Is(err, backend.ErrNoState) {
			f.Warnf("no state is stored at %s; check the URL's spelling", found.target.Store.Location())
		}
	}
	return found, err
}

func (s stateLocks) held() bool {
	return slices.ContainsFunc(s.locks, func(lock backend.HeldLock) bool { return !lock.Leftover })
}

type locksDocument struct {
	Location string         `json:"location"`
	Locked   bool           `json:"locked"`
	Locks    []lockDocument `json:"locks"`
	Caveats  []string       `json:"caveats"`
}

type lockDocument struct {
	ID         string           `json:"id"`
	Kind       string           `json:"kind"`
	Readable   bool             `json:"readable"`
	Leftover   bool             `json:"leftover,omitempty"`
	Who        string           `json:"who,omitempty"`
	Operation  string           `json:"operation,omitempty"`
	Info       string           `json:"info,omitempty"`
	Version    string           `json:"version,omitempty"`
	Created    time.Time        `json:"created,omitzero"`
	AgeSeconds *int64           `json:"age_seconds,omitempty"`
	Liveness   backend.Liveness `json:"liveness"`
	Evidence   string           `json:"evidence"`
}

func newLockDocument(lock backend.HeldLock) lockDocument {
	d := lockDocument{ID: lock.ID, Kind: lock.Kind, Leftover: lock.Leftover, Liveness: lock.Liveness, Evidence: lock.Evidence}
	if h := lock.Holder; h != nil {
		d.Readable, d.Who, d.Operation, d.Info, d.Version, d.Created = true, h.Who, h.Operation, backend.WithoutStamp(h.Info), h.Version, h.Created
		if !h.Created.IsZero() {
			d.AgeSeconds = new(int64(max(time.Since(h.Created), 0).Seconds())) // The holder's clock may be ahead.
		}
	}
	return d
}

func (s stateLocks) document() locksDocument {
	document := locksDocument{Location: s.target.Store.Location(), Locked: s.held(), Caveats: pipeline.Caveats(s.target)}
	for _, lock := range s.locks {
		document.Locks = append(document.Locks, newLockDocument(lock))
	}
	return document
}

func (s stateLocks) show(f *factory, out io.Writer) error {
	status := "is not locked"
	if s.held() {
		status = "is locked"
	} else {
		for _, caveat := range pipeline.Caveats(s.target) {
			f.Warnf("%s", caveat)
		}
	}
	fmt.Fprintf(out, "%s %s.\n", termtext.Line(f.ShortPath(s.target.Store.Location())), status)
	for _, lock := range s.locks {
		fmt.Fprintln(out)
		if err := showLock(out, newLockDocument(lock)); err != nil {
			return err
		}
	}
	return nil
}

func showLock(out io.Writer, lock lockDocument) error {
	var table termtext.Table
	row := func(name, value string) {
		if value != "" {
			table.Row(name+":", value)
		}
	}
	row("ID", lock.ID)
	row("Kind", lock.Kind)
	if !lock.Readable {
		row("Holder", "not recorded, or unreadable")
	}
	row("Holder", lock.Who)
	row("Operation", lock.Operation)
	row("Info", lock.Info)
	row("Version", lock.Version)
	if lock.AgeSeconds != nil {
		row("Age", fmt.Sprintf("%s (since %s)", time.Duration(*lock.AgeSeconds)*time.Second, lock.Created.Local().Format(time.RFC3339)))
	}
	row("Holder is", string(lock.Liveness)+": "+lock.Evidence)
	return table.Write(out)
}
