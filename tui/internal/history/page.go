package history

import (
	"context"
	"errors"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// page shows what one row of a list changed, and takes that row's keys.
type page struct {
	host  *ui.Host
	keys  func(*ui.Host) []key.Binding
	press func(*ui.Host, tea.Msg)

	title string
	job   *ui.Job
	pager ui.Pager
}

func (p *page) open(title string, describe func(context.Context, *session.Session, locate.Target) (string, error)) {
	current := p.host.Stage()
	p.title = termtext.Line(title)
	p.host.Open(p)
	p.job = p.host.Start("Comparing", func(ctx context.Context, job *ui.Job) (func(), error) {
		sess := reading(current, job)
		defer sess.Close()
		text, err := describe(ctx, sess, current.Target)
		return func() { p.pager.SetText(text) }, described(ctx, sess, err)
	})
}

// reading returns a Session for earlier copies, which also masks in them what the open state marks. The caller must Close it.
func reading(current *stage.Stage, job *ui.Job) *session.Session {
	sess := current.Fork(job.Listener())
	sess.Protect(current.Target, current.Base)
	return sess
}

// described words an error while the secrets of those copies are known.
func described(ctx context.Context, sess *session.Session, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.New(sess.Describe(ctx, err))
}

func (p *page) Title() string                 { return p.title }
func (p *page) Keys() []key.Binding           { return append(p.keys(p.host), ui.Back) }
func (p *page) View(width, height int) string { return p.pager.View(width, height) }
func (p *page) Close()                        { p.job.Cancel() }

var backKey = ui.Key("back", "esc", "h", "left")

func (p *page) Update(msg tea.Msg) tea.Cmd {
	if ui.Pressed(msg, backKey) {
		p.host.Close(p)
	} else if !p.pager.Update(msg) {
		p.press(p.host, msg)
	}
	return nil
}
