package timeline

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// inOrder reads the sources and joins them, oldest first. The first point is only there to be compared with.
func (r reader) inOrder(ctx context.Context, found sources) ([]*point, error) {
	// What may change is read on its own, so that its neighbours are fetched only if it has.
	for _, p := range found.all() {
		if p.key == "" {
			r.compare(ctx, []*point{p})
		}
	}
	// Each list is nearly always a part of the result, so comparing it as it is read saves a second fetch.
	r.compare(ctx, fromStart(found.versions))
	r.compare(ctx, found.copies)

	line := withCopies(found.versions, found.copies)
	line = withLive(line, found.live)
	line = withBackups(line, found.backups)
	line = fromStart(line)
	r.compare(ctx, line)
	return line, ctx.Err()
}

func (s sources) all() []*point {
	points := slices.Concat(s.versions, s.copies, s.backups)
	if s.live != nil {
		points = append(points, s.live)
	}
	return points
}

// fromStart begins the points where the limit has cut them, or else with no state.
func fromStart(points []*point) []*point {
	for i, p := range slices.Backward(points) {
		if p.edge {
			return points[i:]
		}
	}
	return slices.Concat([]*point{nothing()}, points)
}

func sameContent(a, b *point) bool {
	return a.header != nil && b.header != nil && a.header.Content == b.header.Content
}

// absorb makes p stand for another point with the same content too.
func (p *point) absorb(other *point) {
	p.Name = cmp.Or(p.Name, other.Name)
	if p.Transaction == nil {
		p.Transaction = other.Transaction
	}
	p.Current = p.Current || other.Current
	p.first = p.first || other.first
	p.edge = p.edge || other.edge
}

// withCopies adds those of the journal's copies that are no version, by their time.
func withCopies(versions, copies []*point) []*point {
	byContent := map[string]*point{}
	for _, version := range slices.Backward(versions) {
		if version.header != nil {
			byContent[version.header.Content] = version
		}
	}
	var line []*point
	var reached time.Time // that of the version that the last copy was
	for i, c := range copies {
		if c.header != nil && byContent[c.header.Content] != nil {
			version := byContent[c.header.Content]
			version.absorb(c)
			// A snapshot of what a transaction found is taken after that began, and still precedes what it wrote.
			if version.Time.Sub(c.Time) < longestWrite {
				reached = version.Time
			}
			continue
		}
		precedes := func(version *point) bool {
			// A store may round its times down to the second, which would put what a transaction wrote before what it found.
			if i+1 < len(copies) && sameContent(version, copies[i+1]) && !version.Time.Before(c.Time.Truncate(time.Second)) {
				return false
			}
			// The present version stays last, even if this machine's clock is ahead.
			return !version.Current && (!version.Time.After(c.Time) || !version.Time.After(reached))
		}
		for len(versions) > 0 && precedes(versions[0]) {
			line = append(line, versions[0])
			versions = versions[1:]
		}
		line = appendChanged(line, c)
	}
	return append(line, versions...)
}

// longestWrite allows for a slow upload, and for two clocks that differ.
const longestWrite = time.Hour

// appendChanged joins only neighbours: the same content after another is a state that was put back.
func appendChanged(line []*point, p *point) []*point {
	if len(line) > 0 && sameContent(line[len(line)-1], p) {
		line[len(line)-1].absorb(p)
		return line
	}
	return append(line, p)
}

func withLive(line []*point, live *point) []*point {
	if live == nil {
		return line
	}
	return appendChanged(line, live)
}

// withBackups adds the backups that hold something new, by their serial: copying a folder changes the times of its files.
func withBackups(line, backups []*point) []*point {
	for _, backup := range backups {
		same := slices.IndexFunc(line, func(p *point) bool { return sameContent(p, backup) })
		if same >= 0 {
			line[same].absorb(backup)
			continue
		}
		place := slices.IndexFunc(line, func(p *point) bool { return p.Current || follows(p, backup) })
		line = slices.Insert(line, max(place, 0), backup)
	}
	return line
}

// follows reports whether p was stored after a backup.
func follows(p, backup *point) bool {
	related := p.header != nil && backup.header != nil && p.header.Lineage == backup.header.Lineage
	if related && p.header.Serial != backup.header.Serial {
		return p.header.Serial > backup.header.Serial
	}
	return p.Time.After(backup.Time)
}
