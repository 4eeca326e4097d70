package repair

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// signsOfAnotherState lists what speaks against the source being of the first side's state, of which these are the copies.
func (s Source) signsOfAnotherState(ctx context.Context, w *pipeline.Write, copies []salvage.Backup) (signs []string) {
	side := w.Sides[0]
	target := side.Target
	if s.Backend.Workspace != "" && target.Workspace != "" && s.Backend.Workspace != target.Workspace {
		signs = append(signs, fmt.Sprintf("it was planned in workspace %s, and this is %s", termtext.Line(s.Backend.Workspace), target.Workspace))
	}
	own := s.ownCopy(copies)
	if !s.Shown {
		// The state's own lineage outweighs the rest: it may have been migrated, or copied to start a workspace.
		if own != nil || s.isNamedBy(side.Stored) {
			return signs
		}
		signs = append(signs, s.otherBackend(target)...)
		for _, c := range copies {
			// Terraform gives a new lineage to the empty state that it writes in place of a lost one.
			if len(c.State.Objects()) > 0 {
				signs = append(signs, "its lineage is not that of this state's copy "+c.Name)
			}
		}
	}
	for _, other := range slices.Concat(s.Others, s.statesBeside(ctx, w)) {
		if !s.Shown && s.sharesLineage(other.State) {
			signs = append(signs, "it has the lineage of "+other.Name)
			continue
		}
		if shared := s.objectsOf(other.State, own); len(shared) > 0 {
			signs = append(signs, other.Name+" manages the same objects: "+termtext.Some(shared, 5))
		}
	}
	return signs
}

// isNamedBy reports that the damaged bytes still show the source's lineage.
func (s Source) isNamedBy(stored []byte) bool {
	reading, err := salvage.Read(stored)
	return err == nil && reading.Lineage != "" && reading.Lineage == s.State.Lineage()
}

func (s Source) otherBackend(target locate.Target) []string {
	if s.Backend.Type == "" || target.Type == "" {
		return nil
	}
	if s.Backend.Type != target.Type {
		return []string{fmt.Sprintf("it was planned with the %s backend, and this is %s", termtext.Line(s.Backend.Type), target.Type)}
	}
	// The values stay out of the message, since an address may hold credentials.
	if setting := target.OtherPlace(s.Backend.Settings); setting != "" {
		return []string{"it was planned with another " + setting + " in its backend"}
	}
	return nil
}

// statesBeside reads the states of the other root module in which the file lies. Two root modules with local states
// record the same backend and workspace in their plans.
func (s Source) statesBeside(ctx context.Context, w *pipeline.Write) (states []salvage.Backup) {
	if s.Path == "" {
		return nil
	}
	sess := w.Session
	own := w.Sides[0].Target
	dir, err := tffile.WorkingDir(filepath.Dir(s.Path))
	if err != nil || dir == own.RootDir {
		return nil
	}
	names, _ := tffile.List(dir) // A folder that cannot be listed shows nothing.
	if !slices.ContainsFunc(names, tffile.IsConfig) {
		return nil
	}
	targets, _ := locate.Module(dir, sess.LocateOptions(ctx, locate.Options{})) // Nor does one that is no root module.
	for _, target := range targets {
		if target.Store.Location() == own.Store.Location() {
			continue
		}
		state, err := sess.ReadState(ctx, target)
		if err == nil && !s.isAmongOthers(state) {
			states = append(states, salvage.Backup{Name: "workspace " + target.Workspace + " of " + sess.ShortPath(dir), State: state})
		}
	}
	return states
}

func (s Source) isAmongOthers(state *statefile.State) bool {
	return slices.ContainsFunc(s.Others, func(other salvage.Backup) bool { return bytes.Equal(other.State.Text(), state.Text()) })
}

// objectsOf lists the source's objects that other has at the same address and the state's own copy, which may be nil, has not.
// It is nil if more of them differ, since workspaces often give some of their objects the same name.
func (s Source) objectsOf(other *statefile.State, own *salvage.Backup) (shared []string) {
	differing := 0
	for _, o := range s.State.Objects() {
		namesake := other.Object(o.Ref())
		switch {
		case namesake == nil, identity.Telling(o) == "":
		case own != nil && isSameObject(o, own.State.Object(o.Ref())):
		case isSameObject(o, namesake):
			shared = append(shared, o.Ref().String())
		default:
			differing++
		}
	}
	if differing > len(shared) {
		return nil
	}
	return shared
}

func isSameObject(o, other *statefile.Object) bool {
	if other == nil {
		return false
	}
	if identity.Generated(o) {
		return identity.Telling(o) == identity.Telling(other)
	}
	return identity.OneObject(o, other)
}
