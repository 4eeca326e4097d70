package terragrunt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

type dependency struct {
	ConfigPath    string `json:"config_path"`
	Enabled       *bool
	Skip          bool
	MockOutputs   json.RawMessage `json:"mock_outputs"`
	MergeStrategy string          `json:"mock_outputs_merge_strategy_with_state"`
	Merge         bool            `json:"mock_outputs_merge_with_state"`
}

// keys is the outline of a JSON object, without its values.
type keys map[string]keys

func keysOf(value json.RawMessage) keys {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(value, &members) // Any other value has no keys.
	outline := keys{}
	for name, member := range members {
		outline[name] = keysOf(member)
	}
	return outline
}

// covers reports whether k has every key of mock, and with deep those below them too.
func (k keys) covers(mock keys, deep bool) bool {
	for name, below := range mock {
		found, present := k[name]
		if !present {
			return false
		}
		if deep && !found.covers(below, true) {
			return false
		}
	}
	return true
}

// outputs is what `output -json` gave in one directory.
type outputs struct {
	Dir  string
	Keys keys
}

func outputKeys(printed []byte) keys {
	outline := keys{}
	for name, output := range keysOf(printed) {
		outline[name] = output["value"]
	}
	return outline
}

// mocked names the dependencies whose mock outputs were used. unapplied are the files of those that gave no outputs.
func (u *Unit) mocked(ctx context.Context, unapplied []string, read []outputs) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(u.config.Dependency)) {
		d := u.config.Dependency[name]
		mock := keysOf(d.MockOutputs)
		// An apply takes the mocks of a dependency that is switched off, too.
		switchedOff := d.Skip || (d.Enabled != nil && !*d.Enabled)
		if len(mock) == 0 || switchedOff {
			continue
		}
		if u.isAmong(d, unapplied) || u.usesMergedMock(ctx, name, mock, read) {
			names = append(names, name)
		}
	}
	return names
}

// usesMergedMock reports a mock that fills in for an output which the dependency's state lacks, and which the unit refers to.
func (u *Unit) usesMergedMock(ctx context.Context, name string, mock keys, read []outputs) bool {
	d := u.config.Dependency[name]
	if !d.merges() || u.hasEveryOutput(d, mock, read) {
		return false
	}
	used, known := u.outputsUsed(ctx, name)
	if !known {
		return true
	}
	mock = maps.Clone(mock)
	maps.DeleteFunc(mock, func(output string, _ keys) bool { return !slices.Contains(used, output) })
	return len(mock) > 0 && !u.hasEveryOutput(d, mock, read)
}

func (d dependency) merges() bool {
	return d.Merge || cmp.Or(d.MergeStrategy, "no_merge") != "no_merge"
}

func (u *Unit) isAmong(d dependency, files []string) bool {
	path := resolve(u.Dir, d.ConfigPath)
	return slices.ContainsFunc(files, func(file string) bool {
		file = resolve(u.Dir, file)
		return file == path || filepath.Dir(file) == path
	})
}

func (u *Unit) hasEveryOutput(d dependency, mock keys, read []outputs) bool {
	dir := resolve(u.Dir, d.ConfigPath)
	return slices.ContainsFunc(read, func(o outputs) bool {
		// In a shared download directory, nothing tells whose outputs they are.
		mayBeIts := tffile.IsWithin(dir, resolve(u.Dir, o.Dir)) || u.SharesCache()
		return mayBeIts && o.Keys.covers(mock, d.MergeStrategy == "deep_map_only")
	})
}

// MockIn names a dependency whose mock output is the value of one of a backend's settings that say where the state is. It is "" if there is none.
func (u *Unit) MockIn(settings map[string]json.RawMessage) string {
	for _, name := range slices.Sorted(maps.Keys(u.config.Dependency)) {
		d := u.config.Dependency[name]
		if !u.isAmong(d, u.unapplied) {
			continue
		}
		var mocks map[string]json.RawMessage
		_ = json.Unmarshal(d.MockOutputs, &mocks) // null is none
		for _, mock := range mocks {
			if slices.ContainsFunc(placeSettings, func(key string) bool { return bytes.Equal(settings[key], mock) }) {
				return name
			}
		}
	}
	return ""
}

var placeSettings = []string{"address", "bucket", "conn_str", "container_name", "key", "path", "prefix", "storage_account_name"}
