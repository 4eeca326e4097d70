package pipeline

import (
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// CheckingPolicy knows the cached schemas, and fetches the others if a plan will run anyway.
func (w *Write) CheckingPolicy(ctx context.Context, side *txn.Side) secret.Policy {
	policy := w.Session.Secrets(side.Target)
	if !side.Plans(w.Policy) {
		return policy
	}
	runner := w.Session.Runner(side.Target)
	policy.Schema = secret.Schemas(func(mode statefile.Mode, source, name string) *tfjson.Schema {
		fetch := runner.Schema
		if mode == statefile.Data {
			fetch = runner.DataSchema
		}
		schema, _ := fetch(ctx, source, name) // The plan reports whatever is wrong.
		return schema
	})
	return policy
}

// noteUnmarkedSecret says so if only this command knows that the value is a secret.
func (w *Write) noteUnmarkedSecret(side *txn.Side) {
	if len(w.Hidden) == 0 {
		return
	}
	policy := w.Session.Secrets(side.Target)
	policy.Reveal = false
	for _, change := range side.Difference().Objects {
		masker := policy.For(change.After)
		if slices.ContainsFunc(change.Attributes, func(v diff.ValueChange) bool { return v.After != nil && !masker.Sensitive(v.Path, v.After) }) {
			w.Notes = append(w.Notes, "Nothing in the state marks this value sensitive, so show, history and undo will print it. In a version 4 state, --sensitive marks it.")
			return
		}
	}
}
