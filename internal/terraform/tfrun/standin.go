package tfrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// StandIn is a temporary copy of a root module that has only its backend and what that may refer to.
// Terraform can initialise it without any provider or module, and without touching the user's directory.
type StandIn struct {
	// Dir takes the place of the root module's directory. Relative paths lead to the user's own files.
	Dir  string
	base string
}

// notOfTheBackend are the blocks that a stand-in does without.
var notOfTheBackend = []string{
	"action", "check", "data", "ephemeral", "import", "module", "moved", "output", "provider", "removed", "resource",
	"terraform/provider_meta", "terraform/required_providers",
}

// NewStandIn makes the stand-in of the root module in dir. The caller must Close it.
func NewStandIn(dir string) (*StandIn, error) { return newStandIn(dir, notOfTheBackend) }

func newStandIn(dir string, omitted []string) (*StandIn, error) {
	userDir, err := Root{Dir: dir}.realDir()
	if err != nil {
		return nil, err
	}
	base, err := scratchdir.Make()
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch copy: %w", err)
	}
	s := &StandIn{base: resolve(base)}
	if err := s.populate(userDir, omitted); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a scratch copy of %s: %w", userDir, err), s.Close())
	}
	return s, nil
}

func (s *StandIn) populate(userDir string, omitted []string) error {
	names, err := tffile.List(userDir)
	if err != nil {
		return err
	}
	m := newMirror(filepath.Join(s.base, "fs"))
	s.Dir = m.at(userDir)
	// No link may lead to what init writes. Tests and queries can name modules and providers.
	hidden := append([]string{tffile.DefaultDataDir, lockFile, "crash.log", "errored.tfstate", "tests"}, names...)
	for _, entry := range m.entries(userDir) {
		if testOrQuery().MatchString(entry.Name()) {
			hidden = append(hidden, entry.Name())
		}
	}
	for _, name := range hidden {
		m.hidden[filepath.Join(userDir, name)] = true
	}
	if err := m.open(userDir); err != nil {
		return err
	}
	drive := filepath.VolumeName(userDir)
	paths := pathRewriter{
		mirrorRoot: filepath.ToSlash(m.at(drive + string(filepath.Separator))), realRoot: filepath.ToSlash(drive),
		outputs: outputFiles{dir: filepath.ToSlash(filepath.Join(s.base, "outputs"))}, keepsBackend: true,
	}
	for _, name := range names {
		src, err := tffile.Read(filepath.Join(userDir, name))
		if err != nil {
			return err
		}
		blank := blankHCL
		if strings.HasSuffix(name, ".json") {
			blank = blankJSON
		}
		if err := writeFile(filepath.Join(s.Dir, name), paths.rewrite(name, blank(src, omitted))); err != nil {
			return err
		}
	}
	return os.MkdirAll(s.noProviders(), 0o700)
}

var testOrQuery = lazy.Regexp(`\.(tftest|tofutest|tfquery)\.(hcl|json)$`)

// DataDir is where init leaves its record.
func (s *StandIn) DataDir() string { return filepath.Join(s.Dir, tffile.DefaultDataDir) }

// noProviders is an empty directory, which keeps init from downloading the providers that a state names.
func (s *StandIn) noProviders() string { return filepath.Join(s.base, "providers") }

// Close removes the stand-in.
func (s *StandIn) Close() error {
	if err := scratchdir.Remove(s.base); err != nil {
		return fmt.Errorf("cannot remove the scratch copy, which may hold secrets: %w", err)
	}
	return nil
}

// BackendIsAsInitialised has OpenTofu evaluate the backend block with root's variables, and compare it with the hash
// that init recorded. No backend is contacted: the stand-in's record pairs that hash with a local one.
func BackendIsAsInitialised(ctx context.Context, root Root, hash string) (same bool, err error) {
	binary, err := NewRemote(root).Binary(ctx)
	if err != nil {
		return false, err
	}
	variables, err := root.varArguments()
	if err != nil {
		return false, err
	}
	s, err := newStandIn(root.Dir, slices.Concat(notOfTheBackend, []string{"terraform/encryption"}))
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	record := fmt.Appendf(nil, `{"version":3,"backend":{"type":"local","config":{"path":null,"workspace_dir":null},"hash":%s}}`, hash)
	if err := writeFile(filepath.Join(s.DataDir(), stateFile), record); err != nil {
		return false, err
	}
	env := append(remoteEnv(os.Environ()), "TF_DATA_DIR="+s.DataDir(), "TF_ENCRYPTION=", "TF_WORKSPACE="+root.Workspace)
	_, err = runState(ctx, binary, s.Dir, env, nil, append([]string{"workspace", "list"}, variables...)...)
	if err != nil && errtext.NeedsBackendInit(err.Error()) {
		return false, nil
	}
	return err == nil, err
}

// varArguments are the variables that a plan would get, for a command that runs outside a Runner.
func (root Root) varArguments() (arguments []string, err error) {
	at, err := plainSite(root)
	if err != nil {
		return nil, err
	}
	extra, err := at.extraArgs()
	if err != nil {
		return nil, err
	}
	for _, source := range slices.Concat(extra.vars, root.varSources(at)) {
		if source.file == "" {
			arguments = append(arguments, "-var="+source.assignment)
			continue
		}
		path := tffile.Within(root.Dir, source.file)
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s can be read only once, and the plan needs it too; give a regular file, or TF_VAR_ variables", source.file)
		}
		arguments = append(arguments, "-var-file="+path)
	}
	return arguments, nil
}
