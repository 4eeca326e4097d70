// Package recorder writes edits into a migration script, in place of making them.
package recorder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Sides names each root module from the working directory, where the script is to be run.
func Sides(sess *session.Session, targets []locate.Target) (sides []script.Side, err error) {
	here, err := filepath.Abs(sess.Dir)
	if err != nil {
		return nil, err
	}
	for _, target := range targets {
		if target.RootDir == "" {
			return nil, fmt.Errorf("a script names a state by its root module, and %s was not reached through one; give the directory", target.Store.Location())
		}
		dir, err := filepath.Rel(disk.RealPath(here), disk.RealPath(target.RootDir))
		if err != nil {
			return nil, err
		}
		sides = append(sides, script.Side{Dir: filepath.ToSlash(dir), Workspace: target.Workspace})
	}
	return sides, nil
}

// SetsSecret ignores --show-sensitive, which is about the screen and not about a file that will be committed.
func SetsSecret(sess *session.Session, d *op.Draft, edit op.Op) bool {
	if field, ok := edit.(op.SetField); ok {
		return field.Path == "private" || sess.HoldsSecret(field.Value.Text)
	}
	set, ok := edit.(op.Set)
	if !ok {
		return false
	}
	policy := d.Secrets
	policy.Reveal = false
	path, _ := statefile.ParsePath(set.Path)                                      // The script has been read.
	found, _ := selector.New(d.Editor.Select(statefile.Addr{})).Find(set.Address) // The rehearsal has reported that.
	given := []byte(set.Value.Text)                                               // The present value is not masked if it is empty.
	if set.Value.Reading == op.AsString || !jsonspan.Valid(given) {
		given = jsonspan.Quote(set.Value.Text)
	}
	return sess.HoldsSecret(set.Value.Text) || slices.ContainsFunc(found, func(m selector.Match) bool {
		present, _ := m.Object.Attribute(path)
		masker := policy.For(m.Object)
		at := m.Object.Resolve(path)
		return masker.Sensitive(at, present) || masker.Sensitive(at, given)
	})
}

// SecretInput is a variable that a script reads in place of a secret.
type SecretInput struct {
	Variable string
	Place    op.Place
}

// Save writes a new script that makes ops, which it tries on d. It replaces no file.
func Save(sess *session.Session, path string, target locate.Target, d *op.Draft, ops []op.Op) (inputs []SecretInput, err error) {
	sides, err := Sides(sess, []locate.Target{target})
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(path); err == nil {
		return nil, fmt.Errorf("%s exists; name a new file", path)
	}
	var content []byte
	reader := script.Reader{Dir: sess.Dir}
	for _, edit := range ops {
		words := script.OpWords(edit, d.Editor, "")
		if words == nil {
			return nil, errors.New("a script has no action for one of the edits")
		}
		longer, read, err := reader.Append(path, content, sides, words)
		if set, ok := edit.(op.Set); ok && set.Value.Text != "" && (SetsSecret(sess, d, set) || (err == nil && len(read.Actions[len(read.Actions)-1].Secrets) > 0)) {
			input := SecretInput{fmt.Sprintf("TFSURGEON_SECRET_%d", len(inputs)+1), set.Place}
			inputs = append(inputs, input)
			reader.Env = append(reader.Env, input.Variable+"="+set.Value.Text)
			longer, _, err = reader.Append(path, content, sides, script.OpWords(set, d.Editor, input.Variable))
		}
		if err := errors.Join(err, d.Apply(edit)); err != nil {
			return nil, err
		}
		content = longer
	}
	return inputs, script.Save(path, content)
}
