package tfrun

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/tffile"
)

type stamp struct{ size, modified int64 }

// configStamps describes the configuration and variable files of one of the user's directories.
func (m *mirror) configStamps(dir string) map[string]stamp {
	stamps := map[string]stamp{}
	for _, e := range m.entries(dir) {
		if tffile.IsConfig(e.Name()) || tffile.IsVars(e.Name()) {
			path := filepath.Join(dir, e.Name())
			if info, err := os.Stat(path); err == nil {
				stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
			}
		}
	}
	return stamps
}

// EditedFile names a configuration or variable file that has been changed, added or
// deleted since the scratch copy was made, so that its plans are out of date. It is "" if there is none.
func (r *Runner) EditedFile() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.scratch == nil {
		return ""
	}
	m := r.scratch.mirror
	for _, dir := range slices.Sorted(maps.Keys(m.stamps)) {
		then, now := m.stamps[dir], m.configStamps(dir)
		for _, path := range slices.Concat(slices.Sorted(maps.Keys(then)), slices.Sorted(maps.Keys(now))) {
			if then[path] != now[path] {
				return path
			}
		}
	}
	return ""
}
