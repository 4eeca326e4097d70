package tfconfig

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Event is the moment in an object's life at which an action is invoked.
type Event string

// The events that follow a change.
const (
	AfterCreate Event = "after_create"
	AfterUpdate Event = "after_update"
)

// Trigger is one action that an action_trigger block invokes at one event.
type Trigger struct {
	Event Event
	// Action is "action.TYPE.NAME", without its module and its key.
	Action string
}

var triggerSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "action_trigger"}}}

func triggersIn(lifecycle hcl.Body) []Trigger {
	var triggers []Trigger
	content, _, _ := lifecycle.PartialContent(triggerSchema)
	for _, block := range content.Blocks {
		args := arguments(block.Body)
		for _, event := range elementsOf(args["events"]) {
			for _, action := range elementsOf(args["actions"]) {
				triggers = append(triggers, Trigger{Event: Event(hcl.ExprAsKeyword(event)), Action: actionIn(action)})
			}
		}
	}
	return triggers
}

func elementsOf(list *hcl.Attribute) []hcl.Expression {
	if list == nil {
		return nil
	}
	elements, _ := hcl.ExprList(list.Expr) // Terraform reports anything but a list.
	return elements
}

// actionIn reads action.TYPE.NAME, which a key may follow, and which JSON puts in quotes.
func actionIn(expr hcl.Expression) string {
	references := expr.Variables()
	if len(references) == 0 {
		name, _, _ := strings.Cut(tffile.Text(expr), "[")
		return name
	}
	return strings.Join(namesIn(references[0]), ".")
}
