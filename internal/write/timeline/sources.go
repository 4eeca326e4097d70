package timeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// point is an Entry with the way to its bytes.
type point struct {
	Entry
	// key stands for the same bytes for ever. It is "" where they may change.
	key string
	// load gives no bytes where no state was stored.
	load func() ([]byte, error)
	// header is nil until the bytes are known.
	header *header
	// first means that no state was stored before it.
	first bool
	// edge means that the limit has left out older points of its source.
	edge bool
}

// nothing is the point at which no state is stored.
func nothing() *point {
	return &point{Entry: Entry{Deleted: true}, header: &header{}, load: func() ([]byte, error) { return nil, nil }}
}

// sources are the points of one state, oldest first in each list. One content may be in several lists.
type sources struct {
	versions, copies, backups []*point
	// live is nil if the newest version is the present state, or that is not needed.
	live *point
}

// gather lists the sources, and reads none of them.
func (l *Log) gather(ctx context.Context, sess *session.Session, j *journal.Journal, target locate.Target, limit int) sources {
	var found sources
	location := target.Store.Location()
	if keeper, ok := target.Store.(backend.VersionKeeper); ok {
		versions, err := keeper.Versions(ctx)
		if err != nil {
			l.Unlisted = append(l.Unlisted, "the store's own versions cannot be listed: "+sess.Describe(ctx, err))
		}
		found.versions = newest(l, versions, limit, func(v backend.Version) []*point { return []*point{versionPoint(ctx, keeper, v)} })
	}

	records, err := j.List(location)
	if err != nil {
		l.Unlisted = append(l.Unlisted, err.Error())
	}
	l.Records = records
	writes := slices.DeleteFunc(slices.Clone(records), func(r *journal.Record) bool {
		state, _ := r.StateAt(location)
		return state.After == nil
	})
	found.copies = newest(l, writes, limit, func(r *journal.Record) []*point { return journalPoints(ctx, sess, j, r, target) })

	found.backups = newest(l, backupPoints(ctx, sess, target), limit, func(p *point) []*point { return []*point{p} })

	isKept := slices.ContainsFunc(found.versions, func(p *point) bool { return p.Current })
	// A list of recent writes has no use for a present state with nothing before it, and reading that may take Terraform.
	isOfUse := limit == All || l.Whole > 0
	if !isKept && isOfUse {
		found.live = livePoint(ctx, target)
	}
	return found
}

// newest takes items that are newest first, and returns the points of limit of them, and of one more to compare with.
func newest[Item any](l *Log, items []Item, limit int, pointsOf func(Item) []*point) (points []*point) {
	l.Whole = max(l.Whole, len(items))
	isCut := len(items) > limit
	if isCut {
		items = items[:limit+1]
	}
	for i, item := range slices.Backward(items) {
		points = append(points, pointsOf(item)...)
		if isCut && i == limit && len(points) > 0 {
			points[len(points)-1].edge = true
		}
	}
	return points
}

func versionPoint(ctx context.Context, keeper backend.VersionKeeper, v backend.Version) *point {
	p := nothing()
	if !v.Deleted {
		p = &point{load: func() ([]byte, error) { return keeper.ReadVersion(ctx, v.ID) }}
	}
	p.Entry = Entry{Name: backend.VersionPrefix + v.ID, Version: v.ID, Time: v.Time, Size: v.Size, Current: v.Current, Deleted: v.Deleted}
	if v.Mutable {
		p.load = sync.OnceValues(p.load)
	} else {
		p.key = fmt.Sprint(p.Name, " ", v.Time.UnixNano(), " ", v.Size)
	}
	return p
}

// journalPoints returns the state that a transaction found, and the one that it is known to have stored.
func journalPoints(ctx context.Context, sess *session.Session, j *journal.Journal, r *journal.Record, target locate.Target) (points []*point) {
	state, _ := r.StateAt(target.Store.Location())
	// A migration to a URL or a file records no root module, though one has the keys now.
	var keysFrom string
	if state.RootDir == "" && target.Encrypted() {
		state.RootDir = target.RootDir
		state.Workspace = target.Workspace
		keysFrom = target.RootDir
	}
	copyPoint := func(moment string, c *journal.Copy) *point {
		name := r.ID + ":" + moment
		return &point{
			Entry: Entry{Name: name, Time: r.Time, Size: c.Size},
			key:   fmt.Sprint(name, " ", c.Size, " ", c.CRC32C) + keysFrom,
			load: func() ([]byte, error) {
				return txn.LoadState(ctx, j, r, state, c, sess.LocateOptions(ctx, locate.Options{}))
			},
		}
	}
	if state.Before != nil {
		points = append(points, copyPoint("before", state.Before))
	}
	if r.Status == journal.Committed {
		after := copyPoint("after", state.After)
		after.Transaction = r
		after.first = state.Before == nil
		points = append(points, after)
	}
	return points
}

// backupPoints returns Terraform's backups of a local file, newest first. Those of a remote state may be another workspace's.
func backupPoints(ctx context.Context, sess *session.Session, target locate.Target) (points []*point) {
	if !filepath.IsAbs(target.Store.Location()) {
		return nil
	}
	for _, path := range history.BackupFiles(target) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || !strings.HasSuffix(path, ".backup") {
			continue
		}
		name := path
		if sess.Dir == "" { // Otherwise a relative name would be looked up in that directory.
			name = sess.ShortPath(path)
		}
		points = append(points, &point{
			Entry: Entry{Name: name, Time: info.ModTime(), Size: info.Size()},
			load:  func() ([]byte, error) { return history.ReadBackupFile(ctx, target, path) },
		})
	}
	slices.SortStableFunc(points, func(a, b *point) int { return b.Time.Compare(a.Time) })
	return points
}

func livePoint(ctx context.Context, target locate.Target) *point {
	p := &point{Entry: Entry{Current: true}}
	if info, err := os.Stat(target.Store.Location()); err == nil {
		p.Time = info.ModTime()
	}
	p.load = sync.OnceValues(func() ([]byte, error) {
		data, err := target.Store.Read(ctx)
		if errors.Is(err, backend.ErrNoState) {
			return nil, nil
		}
		return data, err
	})
	return p
}
