package ui

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

// Story is all that a write has printed. A screen reads it while a job adds to it.
type Story struct {
	mu     sync.Mutex
	text   strings.Builder
	marked int
}

func (s *Story) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *Story) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// Mark starts a paragraph that the screen will scroll to.
func (s *Story) Mark() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text.Len() > s.marked {
		s.text.WriteByte('\n')
		s.marked = s.text.Len()
	}
}

// LastMark is the byte offset of that paragraph.
func (s *Story) LastMark() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.marked
}

// Warn adds a warning that holds no secret.
func (s *Story) Warn(text string) {
	fmt.Fprintln(s, Yellow.Render("Warning:"), termtext.Text(text))
}

// Fail tells why a step of sess has stopped, and what was written until then.
func (s *Story) Fail(ctx context.Context, sess *session.Session, err error) {
	if ctx.Err() != nil && sess.Written.Extent() != journal.SomethingWritten {
		fmt.Fprintln(s, Yellow.Render("Cancelled."), sess.WhatWasWritten())
		return
	}
	s.Mark()
	fmt.Fprintln(s, Red.Render("Error:"), termtext.Text(sess.Describe(ctx, err)))
	fmt.Fprintln(s, sess.WhatWasWritten())
}
