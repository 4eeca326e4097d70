package verify

import (
	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// holders says which object of the state before has a value, in which attribute. A value that several have maps to no object.
type holders map[string]holder

type holder struct {
	object    *statefile.Object
	attribute string
}

// namingAttributes are those by which other objects refer to one.
var namingAttributes = []string{"id", "arn", "self_link", "name", "result"}

func holdersIn(state *statefile.State) holders {
	found := holders{}
	for _, o := range state.Objects() {
		if !isManaged(o) {
			continue
		}
		for _, attribute := range namingAttributes {
			value := jsonspan.Value(o.Attributes()).Key(attribute).Str()
			first, taken := found[value]
			switch {
			case value == "":
			case !taken:
				found[value] = holder{o, attribute}
			case first.object != o:
				found[value] = holder{}
			}
		}
	}
	return found
}

// crosses reports a value that named one object, and now names another that the write has moved. The plan before
// cannot object, since it was to create the block's object and so knew no value. It is the sign of a wrong pairing.
func (j *judge) crosses(value tfrun.Value) bool {
	from, _ := value.From.(string)
	to, _ := value.To.(string)
	if from == "" || to == "" || value.InList {
		return false
	}
	if j.holders == nil {
		j.holders = holdersIn(j.edit.before)
	}
	was, now := j.holders[from], j.holders[to]
	if was.object == nil || now.object == nil || was.object == now.object {
		return false
	}
	alike := was.attribute == now.attribute && was.object.Addr().Type == now.object.Addr().Type
	return alike && j.edit.left[now.object.Ref()].Kind == diff.Moved
}
