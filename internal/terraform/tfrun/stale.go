package tfrun

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

type stamp struct{ size, modified int64 }

// configStamps describes the configuration and variable files of one of the user's directories.
func (m *mirror) configStamps(dir string) map[string]stamp {
	return m.stampsOf(dir, func(name string) bool { return tffile.IsConfig(name) || tffile.IsVars(name) })
}

// stampsForUnit adds Terragrunt's own files. Above the unit it takes only those, and files of variables.
func (s *scratch) stampsForUnit(dir string) map[string]stamp {
	unit := s.site.unit
	above := dir != unit.Dir && dir != unit.ModuleDir() && tffile.IsWithin(dir, unit.Dir)
	return s.mirror.stampsOf(dir, func(name string) bool {
		isTerragrunts := filepath.Ext(name) == ".hcl" && name != lockFile
		return isTerragrunts || tffile.IsVars(name) || (tffile.IsConfig(name) && !above)
	})
}

func (m *mirror) stampsOf(dir string, matters func(name string) bool) map[string]stamp {
	stamps := map[string]stamp{}
	for _, e := range m.entries(dir) {
		if !matters(e.Name()) {
			continue
		}
		path := filepath.Join(dir, e.Name())
		if info, err := os.Stat(path); err == nil {
			stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return stamps
}

// watchUnit notes the files from which Terragrunt made the working copy.
func (s *scratch) watchUnit() {
	if s.site.unit == nil {
		return
	}
	s.unitStamps = map[string]map[string]stamp{}
	for _, dir := range s.site.unit.Watched(s.userDir, slices.Collect(maps.Keys(s.mirror.stamps))) {
		s.unitStamps[dir] = s.stampsForUnit(dir)
	}
}

// EditedFile names a configuration or variable file that has been changed, added or
// deleted since the scratch copy was made, so that its plans are out of date. It is "" if there is none.
func (r *Runner) EditedFile() string { return r.WatchFiles()() }

// WatchFiles returns an EditedFile that also works once the Runner is closed.
func (r *Runner) WatchFiles() func() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.scratch == nil {
		return func() string { return "" }
	}
	stamps := r.scratch.mirror.stamps
	stampsNow := r.scratch.mirror.configStamps
	if r.scratch.unitStamps != nil {
		stamps = r.scratch.unitStamps
		stampsNow = r.scratch.stampsForUnit
	}
	stamps = maps.Clone(stamps)
	return func() string { return firstEdited(stamps, stampsNow) }
}

func firstEdited(stamps map[string]map[string]stamp, stampsNow func(dir string) map[string]stamp) string {
	for _, dir := range slices.Sorted(maps.Keys(stamps)) {
		then := stamps[dir]
		now := stampsNow(dir)
		for _, path := range slices.Concat(slices.Sorted(maps.Keys(then)), slices.Sorted(maps.Keys(now))) {
			if then[path] != now[path] {
				return path
			}
		}
	}
	return ""
}
