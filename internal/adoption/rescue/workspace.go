package rescue

import (
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ForeignError says that errored.tfstate is a later copy of another state than the one being rescued.
type ForeignError struct{ Owner otherstates.Other }

func (e *ForeignError) Error() string {
	return fmt.Sprintf("errored.tfstate belongs to %s, whose lineage it has. Stored here, it would leave two states managing the same objects", e.Owner.Name)
}

// Destination is the state that errored.tfstate is about to join.
type Destination struct {
	Workspace string
	// State is nil if none is stored.
	State *statefile.State
	// Confirmed means that the user named the workspace, or that the apply left its lock there.
	Confirmed bool
}

// CheckOwner gives a *ForeignError if the file is another state's. If it could be, it returns the choice to put to the user.
func (e *Errored) CheckOwner(destination Destination, others []otherstates.Other) (*consent.Choice, error) {
	fit := e.fit(destination.State)
	var rivals []string
	for _, other := range others {
		otherFit := e.fit(other.State)
		switch {
		case otherFit > fit:
			return nil, &ForeignError{Owner: other}
		case !other.SameModule:
		case otherFit == fit && fit > 0:
			rivals = append(rivals, other.Workspace) // One workspace was copied from the other.
		case destination.State == nil && other.State == nil:
			rivals = append(rivals, other.Workspace) // Either could be waiting for its first state.
		}
	}
	if len(rivals) == 0 || destination.Confirmed {
		return nil, nil
	}
	slices.Sort(rivals)
	return &consent.Choice{
		Stake: fmt.Sprintf("Cannot tell which workspace errored.tfstate is from: it fits %s as well as %s. In the wrong one, the next apply would replace its objects. "+
			"Check which workspace the apply ran in, and name it with --workspace.", termtext.Some(rivals, 5), destination.Workspace),
		Question: fmt.Sprintf("Did the apply run in workspace %s?", destination.Workspace),
		Answers:  []hint.Choice{hint.Workspace.To(destination.Workspace)},
	}, nil
}

// fit is 0 for a state of another lineage. Otherwise it rises with each object that the state shares with the file.
func (e *Errored) fit(state *statefile.State) int {
	if state == nil || state.Lineage() == "" || state.Lineage() != e.State.Lineage() {
		return 0
	}
	fit := 1
	held := identities(state)
	for object := range identities(e.State) {
		if object.mark != "" && held[object] {
			fit++
		}
	}
	return fit
}
