package app

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

const (
	lockInterval = 5 * time.Second
	lockUnknown  = "lock unknown"
	lockFree     = "unlocked"
)

// lockWatch keeps the header's word on who holds the lock.
type lockWatch struct {
	text, holder string
	base         *statefile.State // tells when the state has been read again
	// round outdates the answers and timers of earlier polls.
	round int
}

func (l *lockWatch) follow(host *ui.Host) {
	if s := host.Stage(); s != nil && s.Base != l.base {
		l.poll(host)
	}
}

func (l *lockWatch) poll(host *ui.Host) {
	s := host.Stage()
	l.round++
	if s.Base != l.base {
		l.base = s.Base
		l.text = lockUnknown
		l.holder = ""
	}
	round := l.round
	target := s.Target
	host.Start("", func(ctx context.Context, _ *ui.Job) (func(), error) {
		text, holder := describeLock(ctx, target)
		return func() {
			if round != l.round {
				return
			}
			l.text = text
			l.holder = holder
			host.Run(tea.Tick(lockInterval, func(time.Time) tea.Msg {
				return ui.Call(func() {
					if round == l.round {
						l.poll(host)
					}
				})
			}))
		}, nil
	})
}

func describeLock(ctx context.Context, target locate.Target) (text, holder string) {
	keeper, ok := target.Store.(backend.LockKeeper)
	if !ok || target.Type == "http" { // That protocol can only find a lock by trying to take it.
		return lockUnknown, ""
	}
	locks, err := keeper.Locks(ctx)
	if err != nil {
		return lockUnknown, ""
	}
	for _, lock := range locks {
		if lock.Leftover {
			continue
		}
		if lock.Holder != nil {
			holder = termtext.Line(lock.Holder.Who)
		}
		return ui.Red.Render("LOCKED"), holder
	}
	return lockFree, ""
}
