// Package script reads and writes migration files, their settings and their history,
// in tfmigrate's format with additions. It runs nothing.
package script

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Type is a migration block's first label.
type Type string

// The types.
const (
	State      Type = "state"
	MultiState Type = "multi_state"
	Backend    Type = "backend"
)

// Script is one migration file.
type Script struct {
	// File is the path that errors show, and Key the name that the history records.
	File, Key string
	Type      Type
	Name      string
	// Sides are one for State, the source and the destination for MultiState, and none for Backend.
	Sides   []Side
	Actions []Action
	// Copy is set only for Backend.
	Copy *Copy
	// Force accepts a plan with changes, and AllowOutputChanges one that changes only outputs.
	Force, AllowOutputChanges bool
	// Relocations are set by the run, for the history to keep.
	Relocations []Relocation
	// Warnings start with the file and line.
	Warnings []string
}

// Side is a root module's state, with the defaults filled in. A relative Dir starts from the working directory.
type Side struct {
	Dir, Workspace string
	SkipPlan       bool
}

// Copy moves states between backends, as the migrate command does.
type Copy struct {
	Source, Destination string
	// Workspace and ToWorkspace are "" unless the file names them.
	Workspace, ToWorkspace   string
	AllWorkspaces, Overwrite bool
	// Discard names what an overwritten destination may lose.
	Discard []string
	// DropProtections names those of the source's that the destination may lack.
	DropProtections []string
	RetireSource    bool
	SkipPlan        bool
}

// Action is one entry of a script's list. Exactly one of Ops, Import, Adopt and Upgrade is set.
// Those of a MultiState script are read through Pairs.
type Action struct {
	File string
	Line int
	Verb string
	// Text is the action for display, with values that may be secret masked.
	Text string

	Ops     []op.Op
	Import  *Import
	Adopt   *Adopt
	Upgrade *Upgrade

	// Secrets are values to keep out of all output, and Hidden is an attribute that a preview must mask.
	Secrets []string
	Hidden  statefile.Path

	settings hint.Offering // the flags that the action takes
}

// Import is `terraform import`: the configuration must have the block already.
type Import struct{ Address, ID string }

// Adopt is the adopt command for one object. Zero values leave its defaults.
type Adopt struct {
	Address, ID string
	verb.Adopt
}

// Upgrade is the upgrade command, in place.
type Upgrade struct {
	Sources map[string]string
	Flat    bool
}

// Wrap puts the action's file, line and text before err. It returns nil for nil.
func (a Action) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return &Error{File: a.File, Line: a.Line, Action: a.Text, Err: hint.Within(err, a.settings)}
}

// Error is a problem at one place in a file. Several come joined by errors.Join.
type Error struct {
	File   string
	Line   int    // 0 for the whole file
	Action string // masked; "" outside the list of actions
	Err    error
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", e.File, e.Line)
	}
	if e.Action != "" {
		place += ": " + e.Action
	}
	return termtext.Line(place) + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
