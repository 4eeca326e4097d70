package session

import (
	"context"
	"errors"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Describe is an error's message, without secrets.
func (s *Session) Describe(ctx context.Context, err error) string {
	text := err.Error()
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return s.Scrub(strings.ReplaceAll(text, context.Canceled.Error(), "interrupted"))
	}
	unreadable, ok := errors.AsType[*statefile.ParseError](err)
	if ok && unreadable.Problem == statefile.Retired {
		return s.Scrub(text) + "\n" + tombstone.Advice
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
	case txn.Nothing:
		return "Nothing was written."
	case txn.OnlyEarlierWork:
		return "What an earlier write had left undone is put right. Nothing else was written."
	}
	return ""
}

var curable = map[statefile.Problem]bool{statefile.Empty: true, statefile.Truncated: true, statefile.Damaged: true, statefile.Invalid: true}
