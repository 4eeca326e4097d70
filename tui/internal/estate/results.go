package estate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/browse"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/match"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// result is a row of a search: a hit, the hits of a state that are not listed, or a state that could not be searched.
type result struct {
	member *stateset.Member
	hit
	unlisted int
	problem  string
}

// results are those of one query, as far as it has come.
type results struct {
	text  string
	query match.Query
	// job is nil once the search has ended.
	job *ui.Job

	found, failed []result
	hits, holders int
	// reached counts the members that are done with, of all.
	reached, all int
	// coverage is that of a search that has run to its end.
	coverage *session.Coverage
}

func startSearch(host *ui.Host, set stateset.Set, text string) *results {
	r := &results{text: text, query: match.Parse(text), all: len(set.Members)}
	sess := host.Session
	r.job = host.Start("Searching the states", func(ctx context.Context, job *ui.Job) (func(), error) {
		feed := job.Feed()
		listed := 0
		coverage, err := session.Visit(ctx, sess, set, session.Visitor[findings]{
			Work: func(ctx context.Context, sess *session.Session, m stateset.Member) (findings, error) {
				return scan(ctx, sess, m, r.query)
			},
			Take: func(m stateset.Member, found findings) error {
				if listed >= mostInAll {
					found.first = nil
				}
				listed += len(found.first)
				feed.Add(func() { r.take(m, found) })
				return nil
			},
			Missed: func(m stateset.Member, why session.Miss) {
				feed.Add(func() { r.miss(m, why) })
			},
		})
		if errors.Is(err, stateset.ErrNoMatch) {
			err = nil // The coverage says so.
		}
		return func() {
			feed.Flush()
			r.job = nil
			if err == nil {
				r.coverage = &coverage
			}
		}, err
	})
	return r
}

func (r *results) take(m stateset.Member, found findings) {
	r.reached++
	if found.total == 0 {
		return
	}
	r.hits += found.total
	r.holders++
	r.found = slices.Grow(r.found, len(found.first)+1)
	for _, h := range found.first {
		r.found = append(r.found, result{member: &m, hit: h})
	}
	if unlisted := found.total - len(found.first); unlisted > 0 {
		r.found = append(r.found, result{member: &m, hit: hit{spot: browse.Spot{Query: r.text}}, unlisted: unlisted})
	}
}

func (r *results) miss(m stateset.Member, why session.Miss) {
	r.reached++
	if why.Problem != "" {
		r.failed = append(r.failed, result{member: &m, problem: why.Problem})
	}
}

func (r *results) count() int { return len(r.found) + len(r.failed) }

// at puts the failures last, so that a hit keeps its place while more arrive.
func (r *results) at(i int) result {
	if i < len(r.found) {
		return r.found[i]
	}
	return r.failed[i-len(r.found)]
}

// summary never lets a search that missed a state pass for a whole one.
func (r *results) summary() []string {
	line := fmt.Sprintf("%d found in %s. ", r.hits, termtext.Count(r.holders, "state"))
	if r.hits == 0 {
		line = "0 found. "
	}
	switch {
	case r.job != nil:
		line += fmt.Sprintf("Searched %d of %d so far…", r.reached, r.all)
	case r.coverage == nil:
		line += ui.Yellow.Render(fmt.Sprintf("Stopped after %d of %s.", r.reached, termtext.Count(r.all, "state")))
	default:
		line += r.coverage.Summary("Searched")
	}
	if len(r.failed) == 0 {
		return []string{line}
	}
	names := make([]string, len(r.failed))
	for i, failure := range r.failed {
		names[i] = failure.member.Name()
	}
	const mostNamed = 3
	return []string{line, ui.Red.Render("Not searched, and listed last: " + termtext.Line(termtext.Some(names, mostNamed)))}
}
