package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/discover"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	exitOK       = 0
	exitError    = 1
	exitFindings = 2 // differences, findings or a failed verification
	exitRetry    = 3 // locked, or changed meanwhile
)

// errFindings ends a command that has already shown what it found: exit 2, and no message.
var errFindings = errors.New("there are findings")

// besideFindings is what was joined to errFindings, such as a lock that could not be released.
func besideFindings(err error) error {
	if !errors.Is(err, errFindings) {
		return err
	}
	var others []error
	if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // only the outermost error is taken apart
		for _, part := range joined.Unwrap() {
			others = append(others, besideFindings(part))
		}
	}
	return errors.Join(others...)
}

// usageError is a mistake in the command line. Its report points to the help.
type usageError struct{ message string }

func (e *usageError) Error() string { return e.message }

func usageErrorf(format string, args ...any) error { return &usageError{fmt.Sprintf(format, args...)} }

// codedError chooses the exit code of the error that it wraps.
type codedError struct {
	error
	code int
}

func (e codedError) Unwrap() error { return e.error }

// advisedError adds what to do next, which ends the report of the error.
type advisedError struct {
	error
	advice string
}

func (e advisedError) Unwrap() error { return e.error }

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// isWholly reports that err is a T, and adds no text to it.
func isWholly[T error](err error) bool {
	cause, ok := errors.AsType[T](err)
	return ok && cause.Error() == err.Error()
}

func exitCode(err error) int {
	if coded, ok := errors.AsType[codedError](err); ok {
		return coded.code
	}
	// A plan that could not be made at all is an error like any other.
	refusal, refused := errors.AsType[*verify.RefusedError](err)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFindings), refused && refusal.Unwrap() == nil, is[*consent.RefusedError](err):
		return exitFindings
	case is[*discover.FailedListsError](err):
		return exitFindings
	case errors.Is(err, backend.ErrChanged), is[*backend.LockedError](err):
		return exitRetry
	}
	return exitError
}

// describe is an error's message, without secrets.
func (f *factory) describe(ctx context.Context, err error) string {
	if isWholly[*selector.NoMatchError](err) || isWholly[*noAttributeError](err) {
		return err.Error() // only names, so a large state need not be searched for secrets
	}
	text := f.Describe(ctx, err)
	// The other files that are no state are named for what they are.
	if other, ok := errors.AsType[*statefile.ParseError](err); ok && other.Problem == statefile.NotState && strings.Contains(other.Message, "JSON is ") {
		text += "\nIf it wraps a state, as a quoted string or an API's reply can, `tfsurgeon doctor` finds that, and `tfsurgeon repair` takes it out."
	}
	return text
}

// report is all that is said of an error that ends the command: what happened, what was written, and what to do.
func (f *factory) report(ctx context.Context, err error) string {
	text := f.describe(ctx, err)
	if written := f.WhatWasWritten(); f.writes && written != "" && !is[*usageError](err) {
		text += "\n" + written
	}
	if advised, ok := errors.AsType[advisedError](err); ok {
		text += "\n" + f.Scrub(advised.advice)
	}
	if refused, ok := errors.AsType[*consent.RefusedError](err); ok && !refused.Asked && len(refused.Choice.Flags) > 0 {
		text += "\nIf you mean that, run:\n  " + f.repeatWith(refused.Choice.Flags...)
	}
	return text
}
