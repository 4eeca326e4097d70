package tfrun

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/remotestate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// offer has Terragrunt prepare a unit anew if its dependencies are to have other outputs than last time. The caller holds r.mu.
func (r *Runner) offer(ctx context.Context, candidates []remotestate.Candidate) error {
	offered := terragrunt.Outputs{}
	for _, candidate := range candidates {
		if r.root.Unit != nil && r.root.Unit.DependsOn(candidate.Dir) {
			offered[candidate.Dir] = printedOutputs(candidate.State)
		}
	}
	if maps.EqualFunc(offered, r.offered, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		return nil
	}
	r.offered = offered
	if err := r.discard(); err != nil {
		return err
	}
	_, err := r.prepare(ctx)
	return rejectedByTerragrunt(ctx, err)
}

// printedOutputs are a state's as `output -json` prints them.
func printedOutputs(data []byte) json.RawMessage {
	type printed struct {
		Sensitive bool            `json:"sensitive"`
		Type      json.RawMessage `json:"type"`
		Value     json.RawMessage `json:"value"`
	}
	all := map[string]printed{}
	if state, err := statefile.Parse(data); err == nil {
		for _, output := range state.Outputs() {
			all[output.Name] = printed{output.Sensitive, output.Type, output.Value}
		}
	}
	text, _ := json.Marshal(all) // They were read as JSON.
	return text
}

// redirectReaders puts the candidates of other states in the scratch copy, and changes files so that every module reads those.
func (st *staging) redirectReaders(files map[string][]byte, candidates []remotestate.Candidate) error {
	if len(candidates) == 0 {
		return nil
	}
	var paths []string
	for i, candidate := range candidates {
		path := filepath.Join(st.s.base, "candidate-"+strconv.Itoa(i)+".tfstate")
		if err := st.replace(path, candidate.State); err != nil {
			return err
		}
		paths = append(paths, filepath.ToSlash(path))
	}
	for _, stamps := range st.s.mirror.stamps {
		for path := range stamps {
			name, _ := filepath.Rel(st.s.userDir, path) // Both are absolute.
			if _, given := files[name]; given || !tffile.IsConfig(filepath.Base(path)) {
				continue
			}
			if src, err := tffile.Read(path); err == nil && remotestate.Mentioned(src) {
				files[name] = src
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch {
		case !tffile.IsConfig(filepath.Base(name)) || !remotestate.Mentioned(files[name]):
		case filepath.Ext(name) == ".json":
			return fmt.Errorf("%s reads another state, and configuration in JSON cannot be planned against one that is yet to be written", name)
		default:
			files[name] = remotestate.Redirect(name, files[name], candidates, paths)
		}
	}
	return nil
}
