package session

import (
	"context"
	"errors"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Describe is an error's message and what to do about it, without secrets.
func (s *Session) Describe(ctx context.Context, err error) string {
	text := s.Message(ctx, err)
	if hints := hint.Text(hint.SpellOnly{Frontend: s.Frontend}, err); hints != "" {
		text += "\n" + s.Scrub(hints)
	}
	return text
}

// Hintf words advice for this front end, as hint.Sprintf does.
func (s *Session) Hintf(format string, args ...any) string {
	return hint.Sprintf(s.Frontend, format, args...)
}

// Message is an error's message without its hints, and without secrets.
func (s *Session) Message(ctx context.Context, err error) string {
	text := err.Error()
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return s.Scrub(strings.ReplaceAll(text, context.Canceled.Error(), "interrupted"))
	}
	unreadable, ok := errors.AsType[*statefile.ParseError](err)
	if ok && unreadable.Problem == statefile.Retired {
		return s.Scrub(text) + "\n" + tombstone.Advice
	}
	// The other files that are no state are named for what they are.
	if ok && unreadable.Problem == statefile.NotState && strings.Contains(unreadable.Message, "JSON is ") {
		return s.Scrub(text) + "\nIf it wraps a state, as a quoted string or an API's reply can, `tfsurgeon doctor` finds that, and `tfsurgeon repair` takes it out."
	}
	if ok && curable[unreadable.Problem] && !strings.Contains(text, "repair") {
		return s.Scrub(text) + "\n`tfsurgeon doctor` says more about a damaged state, and `tfsurgeon repair` can often cure it."
	}
	return s.Scrub(text)
}

// WhatWasWritten is the sentence that ends the report of a failed write. It is "" where
// something was written, since the error or the output then says what.
func (s *Session) WhatWasWritten() string {
	switch s.Written.Extent() {
	case journal.NothingWritten:
		return "Nothing was written."
	case journal.OnlyEarlierWork:
		return "What an earlier write had left undone is put right. Nothing else was written."
	}
	return ""
}

var curable = map[statefile.Problem]bool{statefile.Empty: true, statefile.Truncated: true, statefile.Damaged: true, statefile.Invalid: true}
