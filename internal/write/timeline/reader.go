package timeline

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// At most this many copies, and about this many bytes of them, are fetched ahead of the comparison.
const (
	mostAhead      = 8
	mostBytesAhead = 64 << 20
)

// reader fills a cache.
type reader struct {
	sess  *session.Session
	cache *cache
}

// content is what fetching a point gave. Its state is nil unless that can be read.
type content struct {
	header header
	state  *statefile.State
	size   int64
	err    error
}

// compare gives each point its header or its Problem, and has the cache hold the change from each readable one to the next.
func (r reader) compare(ctx context.Context, points []*point) {
	for _, p := range points {
		known, isKnown := r.cache.Headers[p.key]
		if isKnown && p.header == nil {
			p.setHeader(known)
		}
	}
	// A copy that fails on being read again gives its neighbours each other to compare with.
	for needed := r.needed(points); len(needed) > 0 && ctx.Err() == nil; needed = r.needed(points) {
		r.read(ctx, points, needed)
	}
}

// needed returns the points whose bytes the cache cannot stand in for.
func (r reader) needed(points []*point) map[*point]bool {
	needed := map[*point]bool{}
	var previous *point
	for _, p := range points {
		if p.Problem != "" {
			continue
		}
		if p.header == nil {
			needed[p] = true
		}
		if previous != nil && !r.cache.compared(previous, p) {
			needed[previous] = true
			needed[p] = true
		}
		previous = p
	}
	return needed
}

// read goes through the needed points in order, and keeps only the last state beside those that are fetched ahead.
func (r reader) read(ctx context.Context, points []*point, needed map[*point]bool) {
	room := semaphore.NewWeighted(mostBytesAhead)
	arrivals := make(chan arrival, mostAhead)
	go r.fetchAhead(ctx, points, needed, room, arrivals)

	var previous *point
	var previousState *statefile.State
	for _, p := range points {
		var state *statefile.State
		if needed[p] {
			next, more := <-arrivals
			if !more {
				return // interrupted
			}
			got := <-next.content
			room.Release(next.weight)
			r.note(ctx, p, got)
			state = got.state
		}
		if p.Problem != "" {
			continue
		}
		if previousState != nil && state != nil && !r.cache.compared(previous, p) {
			r.cache.addDelta(pairKey(previous, p), r.cache.deltaOf(previousState, state))
		}
		previous = p
		previousState = state
	}
}

// arrival is a fetch under way, with the room that it takes.
type arrival struct {
	content chan content
	weight  int64
}

func (r reader) fetchAhead(ctx context.Context, points []*point, needed map[*point]bool, room *semaphore.Weighted, arrivals chan<- arrival) {
	defer close(arrivals)
	for _, p := range points {
		if !needed[p] {
			continue
		}
		next := arrival{content: make(chan content, 1), weight: min(max(p.Size, mostBytesAhead/mostAhead), mostBytesAhead)}
		if room.Acquire(ctx, next.weight) != nil {
			return
		}
		go func() { next.content <- r.fetch(p) }()
		arrivals <- next
	}
}

func (r reader) fetch(p *point) content {
	data, err := p.load()
	if err != nil {
		return content{err: err}
	}
	if len(data) == 0 { // Terraform takes zero bytes for no state.
		return content{state: statefile.New()}
	}
	got := content{header: header{Content: r.cache.digest(data)}, size: int64(len(data))}
	state, err := statefile.Parse(data)
	if refusal, ok := errors.AsType[*statefile.ParseError](err); ok {
		got.header.Problem = refusal.Problem
		return got
	}
	if err != nil {
		return content{err: err}
	}
	got.state = state
	got.header.Serial = state.Serial()
	got.header.Lineage = r.cache.digest([]byte(state.Lineage()))
	return got
}

// note records what a fetch gave. A failure is not cached, since the next try may work.
func (r reader) note(ctx context.Context, p *point, got content) {
	if got.err != nil {
		p.Problem = r.sess.Describe(ctx, got.err)
		return
	}
	if p.header != nil && *p.header != got.header {
		p.Problem = "it changed while it was being read"
		return
	}
	p.setHeader(got.header)
	if p.Size == 0 {
		p.Size = got.size
	}
	if p.key != "" {
		r.cache.addHeader(p.key, got.header)
	}
}

func (p *point) setHeader(h header) {
	p.header = &h
	p.Deleted = h.Content == ""
	switch h.Problem {
	case "":
	case statefile.Encrypted:
		p.Problem = "it is encrypted, and only its root module has the keys"
	case statefile.Retired:
		p.Problem = "it only marks that the state was migrated elsewhere"
	default:
		p.Problem = "it is not a usable state (" + string(h.Problem) + ")"
	}
}
