package estate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// standing is what is known of a member.
type standing int

const (
	unread standing = iota
	counted
	unapplied
	otherFile
	unreadable
)

// row is a member, as it was last read.
type row struct {
	member stateset.Member
	// name is fit for a terminal, and lowered is that in lower case.
	name, lowered string

	standing standing
	objects  int
	problem  string
}

// census counts the objects of each state, in the background.
type census struct {
	host *ui.Host
	rows []*row
	// job reads them all. It is nil when it has ended.
	job *ui.Job
	// followed counts the transactions whose states have been read again.
	followed int
}

func newCensus(host *ui.Host, set stateset.Set) *census {
	c := &census{host: host}
	for _, m := range set.Members {
		name := termtext.Line(m.Name())
		c.rows = append(c.rows, &row{member: m, name: name, lowered: strings.ToLower(name)})
	}
	return c
}

func (c *census) readAll() {
	if c.job != nil {
		c.job.Cancel()
	}
	for _, r := range c.rows {
		r.standing = unread
	}
	c.job = c.read(func(*session.Session) []*row { return c.rows })
}

// followWrites reads again the states that have been written since it was last called.
func (c *census) followWrites() {
	written := c.host.Transactions()[c.followed:]
	if len(written) == 0 {
		return
	}
	c.followed += len(written)
	c.read(func(sess *session.Session) []*row {
		records, err := findRecords(sess, written)
		if err != nil {
			return c.rows
		}
		return slices.DeleteFunc(slices.Clone(c.rows), func(r *row) bool { return !r.isIn(records) })
	})
}

func findRecords(sess *session.Session, ids []string) ([]*journal.Record, error) {
	j, err := sess.Journal()
	if err != nil {
		return nil, err
	}
	var records []*journal.Record
	for _, id := range ids {
		record, err := j.Find(id)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

func (r *row) isIn(records []*journal.Record) bool {
	touches := func(record *journal.Record) bool { return record.Touches(r.member.Target.Store.Location()) }
	return r.member.Err == nil && slices.ContainsFunc(records, touches)
}

// read counts the rows that choose returns. Choose runs in the job, so it may look only at their members.
func (c *census) read(choose func(*session.Session) []*row) *ui.Job {
	sess := c.host.Session
	return c.host.Start("", func(ctx context.Context, job *ui.Job) (func(), error) {
		feed := job.Feed()
		var set stateset.Set
		byName := map[string]*row{}
		for _, r := range choose(sess) {
			set.Members = append(set.Members, r.member)
			byName[r.member.Name()] = r
		}
		_, err := session.Visit(ctx, sess, set, session.Visitor[int]{
			Work: countObjects,
			Take: func(m stateset.Member, objects int) error {
				feed.Add(func() { byName[m.Name()].count(objects) })
				return nil
			},
			Missed: func(m stateset.Member, why session.Miss) {
				feed.Add(func() { byName[m.Name()].miss(why) })
			},
		})
		if errors.Is(err, stateset.ErrNoMatch) {
			err = nil // The rows say so themselves.
		}
		return func() {
			feed.Flush()
			if c.job == job {
				c.job = nil
			}
		}, err
	})
}

func countObjects(ctx context.Context, sess *session.Session, m stateset.Member) (int, error) {
	state, err := sess.ReadMember(ctx, m)
	if err != nil {
		return 0, err
	}
	return len(state.Objects()), nil
}

func (r *row) count(objects int) {
	r.standing = counted
	r.objects = objects
}

func (r *row) miss(why session.Miss) {
	r.problem = why.Problem
	switch {
	case why.OtherFile:
		r.standing = otherFile
	case why.Problem != "":
		r.standing = unreadable
	default:
		r.standing = unapplied
	}
}

// status is what follows the name in a list.
func (r *row) status() string {
	switch r.standing {
	case counted:
		return termtext.Count(r.objects, "object")
	case unapplied:
		return ui.Dim.Render("no state yet")
	case unreadable:
		return problemLine(r.problem)
	default:
		return ui.Dim.Render("…")
	}
}

func problemLine(problem string) string {
	first, _, _ := strings.Cut(problem, "\n")
	return ui.Red.Render("✗ " + termtext.Line(first))
}

func (c *census) summary() string {
	var with [unreadable + 1]int
	objects := 0
	for _, r := range c.rows {
		with[r.standing]++
		if r.standing == counted {
			objects += r.objects
		}
	}
	states := len(c.rows) - with[otherFile]
	parts := []string{termtext.Count(states, "state"), termtext.Count(objects, "object")}
	if with[unread] > 0 {
		parts[0] = fmt.Sprintf("Read %d of %s…", states-with[unread], parts[0])
	}
	if with[unreadable] > 0 {
		parts = append(parts, ui.Red.Render(fmt.Sprintf("%d cannot be read", with[unreadable])))
	}
	if with[otherFile] > 0 {
		parts = append(parts, termtext.Count(with[otherFile], "other file"))
	}
	return strings.Join(parts, ui.Dim.Render(" · "))
}
