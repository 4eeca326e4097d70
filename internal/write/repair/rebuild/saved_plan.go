package rebuild

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var errNothingStored = errors.New("it holds no objects and no outputs: there was no state when it was made")

// fromSavedPlan joins the two states of the archive. "tfstate" has the lineage and the serial, but also
// the outputs that the plan proposes, and it lacks what the refresh did not find. "tfstate-prev" is what was stored.
func fromSavedPlan(data []byte) (*Result, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("it is not a whole saved plan: %w", err)
	}
	refreshed, err := stateIn(archive, "tfstate")
	if err != nil {
		return nil, fmt.Errorf("it is an archive with no state that can be read: %w", err)
	}
	notes := []string{laterChanges}
	var text jsonspan.Value
	previous, err := stateIn(archive, "tfstate-prev")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		text = withField(refreshed.Text(), "outputs", jsonspan.NewObject())
		notes = append(notes, "A plan from before Terraform 0.15 may hold the outputs that it proposed, so none are restored. The next apply stores them.")
	case err != nil:
		return nil, fmt.Errorf("its state cannot be read: %w", err)
	default:
		text = withField(previous.Text(), "serial", fmt.Append(nil, refreshed.Serial()))
		text = withField(text, "lineage", jsonspan.Quote(refreshed.Lineage()))
	}
	state, err := statefile.Parse(text)
	if err != nil {
		return nil, err
	}
	isEmpty := len(state.Objects())+len(state.Outputs()) == 0
	if isEmpty || state.Lineage() == "" {
		return nil, errNothingStored
	}
	return &Result{State: state, Notes: notes}, nil
}

func stateIn(archive *zip.Reader, name string) (*statefile.State, error) {
	file, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := textenc.MaxState.ReadSized(file, textenc.SizeOf(file))
	if err != nil {
		return nil, err
	}
	return statefile.Parse(data)
}

func withField(text []byte, name string, value jsonspan.Value) jsonspan.Value {
	root := jsonspan.NewCursor(text).Skip()
	changed := jsonspan.StyleOf(text).SetKey(root.Of(text), name, value)
	return jsonspan.Splice(text, jsonspan.Replace(root, changed))
}
