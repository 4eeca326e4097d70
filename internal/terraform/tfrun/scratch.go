package tfrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/proxy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/runvar"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

const (
	scratchPrefix = scratchdir.Prefix
	// stopGrace is how long an interrupted Terraform has to stop its providers.
	stopGrace = 3 * time.Second
)

// scratch is a copy of a root module, with its own data directory and no backend.
type scratch struct {
	base      string // holds everything; removed by Close
	dir       string // the root module's copy
	site      *site
	userDir   string // the site's
	workspace string
	binary    Binary
	progress  func(Event)
	tf        *tfexec.Terraform
	mirror    *mirror
	outputs   outputFiles
	proxies   proxies
	onlyKeys  bool // the Root's

	config        map[string][]byte // the root module as first read
	configBroken  bool
	importTargets []string
	extra         extraArgs
	vars          []varSource
	varFiles      map[string][]byte
	aliases       map[string]string // our variables files, by the names the user knows
	remoteVars    runvar.Set
	// missingVars are those of the staged input whose value only the remote workspace knows.
	missingVars []string
	// unitStamps take the place of the mirror's for a Terragrunt unit, whose working copy the user does not edit.
	unitStamps map[string]map[string]stamp

	// storedObjects counts the managed objects of the staged input.
	storedObjects func() int
	// env is that of the staged input.
	env map[string]string

	initialised bool
	borrowed    []Provider // linked from the user's data directory, hashes unchecked
}

func newScratch(ctx context.Context, root Root, at *site, binary Binary) (*scratch, error) {
	s := &scratch{site: at, userDir: at.dir, binary: binary, progress: root.Progress, varFiles: map[string][]byte{}, aliases: map[string]string{}}
	s.onlyKeys = root.onlyKeys
	if s.progress == nil {
		s.progress = func(Event) {}
	}
	if err := s.read(root); err != nil {
		return nil, err
	}
	mode, err := chooseProxyMode(at.env, binary)
	if err != nil {
		return nil, err
	}
	s.remoteVars, err = root.remoteVariables(ctx)
	if err != nil {
		return nil, err
	}
	base, err := scratchdir.Make()
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch copy: %w", err)
	}
	s.base = resolve(base)
	s.proxies = proxies{
		mode: mode, home: cmp.Or(root.Home, s.base), base: s.base,
		started: map[Provider]*proxy.Proxy{}, connected: map[string]*providercall.Provider{},
	}
	if err := s.populate(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a scratch copy of %s: %w", s.userDir, err), s.remove())
	}
	if err := s.connect(ctx); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func (s *scratch) read(root Root) (err error) {
	if s.workspace, err = s.site.workspace(root.Workspace); err != nil {
		return err
	}
	if s.extra, err = s.site.extraArgs(); err != nil {
		return err
	}
	s.vars = slices.Concat(s.extra.vars, root.varSources(s.site))
	s.config, err = readModule(s.userDir)
	if errors.Is(err, fs.ErrNotExist) && root.SplitFrom != "" {
		s.config = map[string][]byte{}
	} else if err != nil {
		return fmt.Errorf("cannot read the root module: %w", err)
	}
	maps.Copy(s.config, s.site.files)
	return nil
}

func (s *scratch) populate() error {
	s.mirror = newMirror(filepath.Join(s.base, "fs"))
	s.dir = s.mirror.at(s.userDir)
	s.outputs = outputFiles{dir: filepath.ToSlash(filepath.Join(s.base, "outputs"))}
	if !s.binary.Legacy() { // Terraform 0.11 has another language.
		drive := filepath.VolumeName(s.userDir)
		mirrorRoot := filepath.ToSlash(s.mirror.at(drive + string(filepath.Separator)))
		s.mirror.rewrite = pathRewriter{mirrorRoot: mirrorRoot, realRoot: filepath.ToSlash(drive), outputs: s.outputs}.rewrite
	}
	s.mirror.hidden[s.site.dataDir()] = true
	// Terraform writes to these, so the copy has its own.
	for _, name := range []string{tffile.DefaultDataDir, lockFile, stateFile, stateFile + ".backup", workspacesDir, "crash.log"} {
		s.mirror.hidden[filepath.Join(s.userDir, name)] = true
	}
	for _, name := range s.site.hidden {
		s.mirror.hidden[filepath.Join(s.userDir, name)] = true
	}
	s.mirror.hidden[s.userDir] = false // TF_DATA_DIR=. must not hide the module
	if err := s.copyModules(outlineOf(s.config, s.binary)); err != nil {
		return err
	}
	s.watchUnit()
	return s.borrowDataDir()
}

// copyModules copies the root module and the local modules it calls. They must
// be real directories: init resolves links, which would change path.module.
func (s *scratch) copyModules(root outline) error {
	dirs := []string{s.userDir}
	outlines := map[string]outline{s.userDir: root}
	for i := 0; i < len(dirs); i++ {
		caller := outlines[dirs[i]]
		s.mirror.withStates = s.mirror.withStates || caller.readsStates
		for _, source := range caller.localCalls {
			dir := resolve(filepath.Join(dirs[i], source))
			if _, seen := outlines[dir]; seen || s.mirror.copied[dir] {
				continue
			}
			if files, err := readModule(dir); err == nil {
				dirs = append(dirs, dir)
				outlines[dir] = outlineOf(files, s.binary)
			}
		}
	}
	for _, dir := range dirs {
		if err := s.mirror.copyTree(dir); err != nil {
			return err
		}
	}
	return nil
}

func (s *scratch) connect(ctx context.Context) (err error) {
	if s.tf, err = tfexec.NewTerraform(s.dir, s.binary.Path); err != nil {
		return err
	}
	// terraform-exec drops this variable, unless it is told to set it.
	pluginTLS := s.tf.SetDisablePluginTLS(s.site.env["TF_DISABLE_PLUGIN_TLS"] != "")
	if err := errors.Join(pluginTLS, s.tf.SetEnv(s.site.childEnv())); err != nil {
		return err
	}
	if s.onlyKeys { // Its commands run without terraform-exec.
		return nil
	}
	_ = s.tf.SetWaitDelay(stopGrace) // refused on Windows, which kills at once
	if _, _, err := s.tf.Version(ctx, false); err != nil {
		return fmt.Errorf("cannot run %s: %w", s.binary.Path, err)
	}
	if !s.binary.AtLeast("0.15.0") {
		return nil
	}
	return errors.Join(s.tf.SetLogCore("ERROR"), s.tf.SetLogPath(s.logPath()))
}

func (s *scratch) logPath() string { return filepath.Join(s.base, "core.log") }

func (s *scratch) planPath() string { return filepath.Join(s.base, "plan") }

func (s *scratch) dataPath(elem ...string) string {
	return filepath.Join(s.dir, tffile.DefaultDataDir, filepath.Join(elem...))
}

func (s *scratch) statePath() string {
	if s.workspace == defaultWorkspace {
		return filepath.Join(s.dir, stateFile)
	}
	return filepath.Join(s.dir, workspacesDir, s.workspace, stateFile)
}

func (s *scratch) remove() error {
	s.proxies.close()
	if err := scratchdir.Remove(s.base); err != nil {
		return fmt.Errorf("cannot remove the scratch copy, which may hold secrets: %w", err)
	}
	return nil
}
