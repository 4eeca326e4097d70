package timeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// All is the limit that leaves nothing out.
const All = math.MaxInt

// Log is the past of one state.
type Log struct {
	// Entries are newest first.
	Entries []*Entry
	// Records are all the journal's transactions on the state, newest first, whether or not they have an Entry.
	Records []*journal.Record
	// Unlisted says why the versions or some transactions could not be listed.
	Unlisted []string
	// Whole is a limit that leaves nothing out.
	Whole int
}

// Entry is one content that the state has had.
type Entry struct {
	// Name is version:ID, ID:before, ID:after or a backup's path. It is "" for a present state of which there is no copy.
	Name string
	// Version is the store's own ID for it, or "".
	Version string
	// Transaction wrote it. It is nil if the journal knows of none that did.
	Transaction *journal.Record
	// Time is when it was written or, for a backup, last known to be stored. It may be zero.
	Time    time.Time
	Size    int64
	Current bool
	// Deleted means that no state was stored.
	Deleted bool
	// Problem says why it cannot be read. The fields below are then zero.
	Problem string

	Serial uint64
	// Changes and Outputs lead here from the last entry that could be read.
	Changes []Change
	Outputs []string
	// Oldest means that what came before is not kept, so that its Changes only list what it holds.
	Oldest bool
	// Uncompared means that its Changes are not known, since the limit ends at a copy that cannot be read.
	Uncompared bool
	// Skipped counts the serials just before it of which no copy is kept.
	Skipped uint64
	// NewLineage means that it took the place of a state of another lineage.
	NewLineage bool

	// previous is what Changes lead from, or nil.
	previous *Entry
}

// Read returns the past of target. It goes back limit versions, transactions or backups, whichever ends first.
// What cannot be listed or read is named in the Log, and is no error.
func Read(ctx context.Context, sess *session.Session, target locate.Target, limit int) (*Log, error) {
	if target.Version != "" {
		return nil, fmt.Errorf("a version has no history of its own. Name the state without version %s", target.Version)
	}
	j, err := sess.Journal()
	if err != nil {
		return nil, err
	}
	log := &Log{}
	found := log.gather(ctx, sess, j, target, limit)
	c := openCache(sess, target)
	defer c.save() // An interrupted run keeps what it has learned.
	r := reader{sess: sess, cache: c}
	line, err := r.inOrder(ctx, found)
	if err != nil {
		return nil, err
	}
	if limit >= log.Whole && len(log.Unlisted) == 0 {
		c.keepOnly(line, found)
	}
	log.describe(line, c)
	return log, nil
}

// describe makes an entry of each point but the first, which is only there to be compared with.
func (l *Log) describe(line []*point, c *cache) {
	var previous *point // the last that is not unreadable
	var lastState *point
	var unread uint64 // since lastState
	for i, p := range line {
		entry := &p.Entry
		if i > 0 {
			l.Entries = append(l.Entries, entry)
		}
		if p.Problem != "" {
			unread++
			continue
		}
		entry.Serial = p.header.Serial
		entry.Uncompared = previous == nil
		if previous != nil {
			change := c.Deltas[pairKey(previous, p)]
			entry.previous = &previous.Entry
			entry.Changes = change.changes()
			entry.Outputs = change.Outputs
		}
		previous = p
		if p.Deleted {
			continue
		}
		switch {
		case lastState == nil:
			entry.Oldest = p.Serial > 1 && !p.first && !line[0].edge
		case lastState.header.Lineage != p.header.Lineage:
			entry.NewLineage = true
		case p.Transaction == nil && p.Serial > lastState.Serial+unread+1:
			entry.Skipped = p.Serial - lastState.Serial - unread - 1
		}
		lastState = p
		unread = 0
	}
	slices.Reverse(l.Entries)
}

// Label names the entry for a person.
func (e *Entry) Label() string {
	if e.Name == "" {
		return "the present state"
	}
	return e.Name
}

// TimeText is the Time for a table.
func (e *Entry) TimeText() string {
	if e.Time.IsZero() {
		return "-"
	}
	return e.Time.Local().Format(time.DateTime)
}

// SerialText is the Serial for a table.
func (e *Entry) SerialText() string {
	if e.Problem != "" || e.Deleted {
		return "-"
	}
	return strconv.FormatUint(e.Serial, 10)
}

// Gaps says, in a sentence each, where a change may be missing from the Log or a break lies in it.
func (l *Log) Gaps() []string {
	gaps := slices.Clone(l.Unlisted)
	for _, e := range l.Entries {
		switch {
		case e.Problem != "":
			gaps = append(gaps, fmt.Sprintf("%s cannot be read: %s", e.Label(), e.Problem))
		case e.NewLineage:
			gaps = append(gaps, fmt.Sprintf("%s starts a new lineage, so what came before it was another state", e.Label()))
		case e.Oldest:
			gaps = append(gaps, fmt.Sprintf("no copy is kept from before serial %d", e.Serial))
		case e.Skipped == 1:
			gaps = append(gaps, fmt.Sprintf("no copy is kept of serial %d, if that was ever stored", e.Serial-1))
		case e.Skipped > 1:
			gaps = append(gaps, fmt.Sprintf("no copy is kept of serials %d to %d, if those were ever stored", e.Serial-e.Skipped, e.Serial-1))
		}
	}
	return gaps
}

// HasCopies is false if nothing but the present state, if any, is known.
func (l *Log) HasCopies() bool {
	return slices.ContainsFunc(l.Entries, func(e *Entry) bool { return e.Name != "" })
}

// Unread reports that something which is kept could not be listed or read.
func (l *Log) Unread() bool {
	return len(l.Unlisted) > 0 || slices.ContainsFunc(l.Entries, func(e *Entry) bool { return e.Problem != "" })
}

// Write is one line of a state's history. Either part may be nil.
type Write struct {
	Entry  *Entry
	Record *journal.Record
}

// Writes joins the Entries and the Records, newest first, with each write once.
func (l *Log) Writes() (writes []Write) {
	hasEntry := map[*journal.Record]bool{}
	for _, e := range l.Entries {
		hasEntry[e.Transaction] = true
	}
	others := slices.DeleteFunc(slices.Clone(l.Records), func(r *journal.Record) bool { return hasEntry[r] })
	for _, e := range l.Entries {
		for len(others) > 0 && !e.Time.IsZero() && others[0].Time.After(e.Time) {
			writes = append(writes, Write{Record: others[0]})
			others = others[1:]
		}
		writes = append(writes, Write{Entry: e, Record: e.Transaction})
	}
	for _, r := range others {
		writes = append(writes, Write{Record: r})
	}
	return writes
}
