package moves

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/remotestate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// NewOutputs plans a side's proposal, and returns those of its new outputs that are wanted, and whose values are known with no apply.
func NewOutputs(ctx context.Context, w *pipeline.Write, side *txn.Side, wanted func(name string) bool) (outputs []statefile.Output, err error) {
	plan, err := side.Plan(ctx, w.Session.Runner(side.Target))
	if err != nil {
		return nil, err
	}
	refreshed, err := statefile.Parse(plan.Refreshed)
	if err != nil || plan.JSON == nil {
		return nil, errors.New("the plan does not give up its outputs, as an encrypted one or one from before Terraform 0.12 does not")
	}
	w.Session.Protect(side.Target, refreshed)
	for _, output := range refreshed.Outputs() {
		change := plan.JSON.OutputChanges[output.Name]
		if change != nil && change.Actions.Create() && !attr.AnyMarked(change.AfterUnknown) && wanted(output.Name) {
			outputs = append(outputs, output)
		}
	}
	return outputs, nil
}

// StoreOutputs adds NewOutputs to a side's proposal, so that another root module can read them at once.
func StoreOutputs(ctx context.Context, w *pipeline.Write, side *txn.Side, wanted func(name string) bool) error {
	outputs, err := NewOutputs(ctx, w, side, wanted)
	if err != nil || len(outputs) == 0 {
		return err
	}
	return side.Amend(func(editor *statefile.Editor) (err error) {
		for _, output := range outputs {
			err = errors.Join(err, editor.SetOutput(output))
		}
		return err
	})
}

// storeReadOutputs stores the new outputs of each side that the other's configuration names.
func storeReadOutputs(ctx context.Context, w *pipeline.Write, source, destination *txn.Side) {
	for _, pair := range [][2]*txn.Side{{destination, source}, {source, destination}} {
		read := pair[0]
		text := readingText(pair[1])
		if len(text) == 0 || read.Target.RootDir == "" || !read.Plans(w.Policy) {
			continue
		}
		// The verification makes the same plan, and reports what is wrong with it.
		_ = StoreOutputs(ctx, w, read, func(name string) bool { return bytes.Contains(text, []byte(name)) })
	}
}

// readingText is the configuration of a side that reads other states, or else nil.
func readingText(side *txn.Side) (text []byte) {
	if side.Target.RootDir == "" {
		return nil
	}
	isUnit := side.Target.Unit != nil
	_ = filepath.WalkDir(side.Target.RootDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || (entry.IsDir() && path != side.Target.RootDir && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if tffile.IsConfig(entry.Name()) || (isUnit && filepath.Ext(path) == ".hcl") {
			src, _ := tffile.Read(path)
			text = append(text, src...)
		}
		return nil
	})
	if !remotestate.Mentioned(text) && !isUnit {
		return nil
	}
	return text
}
