package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/discover"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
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

// codedError chooses the exit code of the error that it wraps.
type codedError struct {
	error
	code int
}

func (e codedError) Unwrap() error { return e.error }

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
	switch errkind.Of(err) {
	case errkind.Undone:
		return exitFindings
	case errkind.Transient:
		return exitRetry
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

// sharedExitCode is that of one or more errors if they agree, and otherwise that of a plain error.
func sharedExitCode(errs []error) int {
	code := exitCode(errs[0])
	if slices.ContainsFunc(errs, func(err error) bool { return exitCode(err) != code }) {
		return exitError
	}
	return code
}

// message is an error's message, without hints or secrets.
func (f *factory) message(ctx context.Context, err error) string {
	if isWholly[*selector.NoMatchError](err) || isWholly[*noAttributeError](err) {
		return err.Error() // only names, so a large state need not be searched for secrets
	}
	return f.Message(ctx, err)
}

// report is all that is said of an error that ends the command: what happened, what was written, and what to do.
func (f *factory) report(ctx context.Context, err error) string {
	text := f.message(ctx, err)
	if written := f.WhatWasWritten(); f.writes && written != "" && !is[*cmdline.UsageError](err) {
		text += "\n" + written
	}
	if hints := hint.Text(f, err); hints != "" {
		text += "\n" + f.Scrub(hints)
	}
	return text
}
