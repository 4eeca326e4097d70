// Package report holds the plain data that adoption hands back.
package report

import (
	"errors"
	"fmt"
)

// Object says what became of one request.
type Object struct {
	Address string `json:"address"`
	// ID is the ID as the state stores it, masked if it is a secret.
	ID       string `json:"id,omitempty"`
	Provider string `json:"provider,omitempty"`
	// Method is "import" or "skeleton", and empty if neither was reached.
	Method string `json:"method,omitempty"`
	// Verified is true when the provider showed that the object exists. Proof says how, or why not.
	Verified bool   `json:"verified"`
	Proof    string `json:"proof,omitempty"`
	// File, relative to the root module, holds the resource block or is where it goes.
	File string `json:"file,omitempty"`
	// Block is the generated configuration, if any.
	Block       string       `json:"block,omitempty"`
	Corrections []Correction `json:"corrections,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	// Updates are the differences that were accepted, and that the next apply settles in place.
	Updates []Difference `json:"pending_updates,omitempty"`
	// Changing lists all that the plan changes with the Updates, such as tags_all with tags.
	Changing []string `json:"-"`
	// Unaccepted lists, with ErrNearMatch, the paths that Options.AllowUpdate would have to name.
	Unaccepted []string `json:"unaccepted_updates,omitempty"`
	// Suggested holds the lines that would make the user's block agree with the object.
	Suggested string   `json:"suggested,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	// Unread lists the arguments whose real values nobody read: those that were accepted or, with ErrUnread, those that were not.
	Unread []string `json:"unread,omitempty"`
	// Err is nil if the object is in the proposal.
	Err error `json:"-"`
}

// Correction is something done to an attribute to reach a plan with no change.
type Correction struct {
	// Kind is "configuration", "state", "sensitivity", "ignore_changes", "placeholder", "variable" or "unchecked".
	Kind   string `json:"kind"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Difference is a disagreement between an object and its block. Values are HCL, with secrets masked.
type Difference struct {
	Path       string `json:"path"`
	Actual     string `json:"actual"`
	Configured string `json:"configured"`
	Replaces   bool   `json:"forces_replacement"`
}

// The causes of failure that a caller may want to tell apart.
var (
	ErrManaged    = errors.New("already managed")
	ErrNotFound   = errors.New("no such object")
	ErrDiffers    = errors.New("a plan would still change the object")
	ErrDependents = errors.New("it would replace what depends on it")
	ErrUnverified = errors.New("unverified")
	ErrUnread     = errors.New("a value could not be read")
	ErrNeedsBlock = errors.New("the resource block has to be added by hand")

	// ErrNearMatch is the kind of ErrDiffers in which an update in place would settle every difference.
	ErrNearMatch = fmt.Errorf("%w", ErrDiffers)
	// ErrAdopted is the kind of ErrManaged in which the state is already as the request asks.
	ErrAdopted = fmt.Errorf("%w", ErrManaged)
)

// Round is how far a batch has come.
type Round struct {
	// Step is "import", "skeleton", "read", "validate" or "correct".
	Step   string `json:"step"`
	Number int    `json:"number"` // from 1, within the step
	// The batch's objects, by how they stand when the round starts.
	Settled   int `json:"settled"`
	Unsettled int `json:"unsettled"`
	Failed    int `json:"failed"`
}
