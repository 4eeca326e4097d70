package tfrun

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// borrowDataDir gives the copy all that the user's init left, except the backend
// record, so that it rarely needs an init of its own.
func (s *scratch) borrowDataDir() error {
	user := s.site.dataDir()
	if err := s.mirror.open(filepath.Join(s.userDir, tffile.DefaultDataDir)); err != nil {
		return err
	}
	// The manifest is kept as it is, since path.module comes from it.
	if modules := filepath.Join(user, "modules"); exists(modules) && !filepath.IsAbs(s.site.env["TF_DATA_DIR"]) {
		if err := s.mirror.copyTree(modules); err != nil {
			return err
		}
	}
	return errors.Join(
		borrowFile(filepath.Join(user, "modules", "modules.json"), s.dataPath("modules", "modules.json")),
		borrowFile(filepath.Join(s.site.providersDir(), "plugin_path"), s.dataPath("plugin_path")),
		borrowFile(filepath.Join(s.userDir, lockFile), filepath.Join(s.dir, lockFile)),
		writeFile(s.dataPath("environment"), []byte(s.workspace)),
		borrowOldPlugins(filepath.Join(user, "plugins"), s.dataPath("plugins")),
		s.borrowProviders(s.site.providersDir()),
	)
}

func borrowFile(src, dst string) error {
	data, err := os.ReadFile(src)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return writeFile(dst, data)
}

func borrowLink(src, dst string) error {
	if err := os.MkdirAll(filepath.Dir(dst), 0o700); err != nil {
		return err
	}
	return link(src, dst)
}

// borrowOldPlugins serves Terraform 0.13 and older: it links the executables and
// copies the records that init rewrites.
func borrowOldPlugins(src, dst string) error {
	entries, _ := os.ReadDir(src)
	var errs []error
	for _, e := range entries {
		borrow := borrowLink
		if e.IsDir() {
			borrow = borrowOldPlugins
		} else if strings.HasSuffix(e.Name(), ".json") {
			borrow = borrowFile
		}
		errs = append(errs, borrow(filepath.Join(src, e.Name()), filepath.Join(dst, e.Name())))
	}
	return errors.Join(errs...)
}

func (s *scratch) borrowProviders(user string) error {
	s.borrowed = packagesIn(filepath.Join(user, "providers"))
	for _, p := range s.borrowed {
		if err := borrowLink(filepath.Dir(p.executable), s.packagePath(p)); err != nil {
			return err
		}
	}
	return nil
}

func (s *scratch) packagePath(p Provider) string {
	return s.dataPath("providers", p.Source, p.Version, platform)
}

// dropUnlockedProviders unlinks the packages that init would install afresh,
// for it would unpack them through the link.
func (s *scratch) dropUnlockedProviders() (dropped bool, err error) {
	locks := readLocks(s.dir)
	for _, p := range s.borrowed {
		lock := locks[p.Source]
		if _, isLocked := lockedBuild(s.proxies.home, p, lock); isLocked && len(lock.hashes) > 0 {
			continue
		}
		dropped = true
		if err := os.RemoveAll(s.packagePath(p)); err != nil {
			return dropped, err
		}
	}
	return dropped, nil
}

// pluginDirs returns the -plugin-dir arguments that init recorded.
func pluginDirs(data string) []string {
	var dirs []string
	record, _ := os.ReadFile(filepath.Join(data, "plugin_path"))
	_ = json.Unmarshal(record, &dirs) // no record means none
	return dirs
}

// install runs init, for whatever the staged files and state need.
func (s *scratch) install(ctx context.Context) error {
	s.progress(Event{Phase: PhaseInit})
	s.initialised = true
	s.proxies.close() // init may install other builds.
	dropped, err := s.dropUnlockedProviders()
	if err != nil {
		return err
	}
	user := s.site.providersDir()
	dirs := slices.Concat(s.extra.pluginDirs, pluginDirs(user))
	if dropped { // the user's own packages may still do, and need no download
		if s.initWith(ctx, append([]string{filepath.Join(user, "providers")}, dirs...)) == nil {
			return nil
		}
	}
	return s.initWith(ctx, dirs)
}

func (s *scratch) initWith(ctx context.Context, pluginDirs []string) error {
	if err := os.RemoveAll(s.dataPath("plugin_path")); err != nil {
		return err
	}
	opts := []tfexec.InitOption{tfexec.Backend(false)}
	for _, dir := range pluginDirs {
		opts = append(opts, tfexec.PluginDir(dir))
	}
	if _, err := s.run(ctx, "init", func(*output) error { return s.tf.Init(ctx, opts...) }); err != nil {
		return err
	}
	return s.rewriteDownloads()
}

// rewriteDownloads treats the modules that init has fetched like those that were copied.
func (s *scratch) rewriteDownloads() error {
	modules := s.dataPath("modules")
	if !exists(modules) {
		return nil
	}
	return filepath.WalkDir(modules, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !tffile.IsConfig(entry.Name()) {
			return err
		}
		src, err := tffile.Read(path)
		// A file that has been rewritten names the copy.
		if err != nil || bytes.Contains(src, []byte(filepath.Base(s.base))) {
			return err
		}
		if diags := tffile.Check(path, src); diags.HasErrors() {
			return diags
		}
		return writeFile(path, s.mirror.rewrite(entry.Name(), src))
	})
}
