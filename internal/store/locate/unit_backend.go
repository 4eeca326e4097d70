package locate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// backend puts together what init would: the backend block, then each -backend-config in the order in which Terragrunt passes them.
func (f *unitFinder) backend() (choice, error) {
	b, err := f.block()
	if err != nil {
		return choice{}, err
	}
	state := f.unit.RemoteState()
	f.encrypts = f.encrypts || (state != nil && len(state.Encryption) > 0)
	b, state = prevailing(b, state)
	chosen := choice{backendType: localType, config: settings{}}
	switch {
	case b != nil && b.doubt != "":
		return chosen, f.undecided(b.doubt + ". Mend that")
	case b != nil && state != nil && b.backendType != state.Backend:
		return chosen, f.undecided(fmt.Sprintf("%s has a %q backend, and remote_state a %q one. Keep one of them", b.file, b.backendType, state.Backend))
	case b != nil:
		chosen.backendType = b.backendType
		maps.Copy(chosen.config, b.config)
		maps.Copy(chosen.config, marshalled(b.constants))
	}
	ofState := settings{}
	if state != nil {
		chosen.backendType = state.Backend
		ofState = state.Settings()
		maps.Copy(chosen.config, ofState)
	}
	args, err := tfrun.InitArguments(f.getenv)
	if err != nil {
		return chosen, err
	}
	if err := followBackendArguments(chosen.config, args, f.backendFile); err != nil {
		return chosen, err
	}
	// A remote_state that generates no file is passed as arguments, which come after those of the environment.
	if state != nil && state.Generate == nil {
		maps.Copy(chosen.config, ofState)
	}
	if err := followBackendArguments(chosen.config, f.unit.InitArguments(), f.backendFile); err != nil {
		return chosen, err
	}
	if b != nil {
		for _, name := range b.variable {
			if chosen.config[name] == nil {
				return chosen, f.undecided(fmt.Sprintf("the backend's %s in %s is not a constant. Set it in remote_state", name, b.file))
			}
		}
	}
	return chosen, nil
}

// prevailing drops the user's block or remote_state, where Terraform reads the other's block in its place.
func prevailing(own *block, state *terragrunt.RemoteState) (*block, *terragrunt.RemoteState) {
	if own == nil || state == nil || state.Generate == nil {
		return own, state
	}
	generated := filepath.Clean(state.Generate.Path)
	ownOverrides := tffile.IsOverride(own.file) && (!tffile.IsOverride(generated) || own.file > generated)
	// Only `if_exists = "skip"` leaves a file of the user's under the generated one's name.
	if ownOverrides || own.file == generated {
		return own, nil
	}
	if tffile.IsOverride(generated) {
		return nil, state
	}
	return own, state
}

// block returns the backend block of the root module as Terragrunt puts it together, but for one that remote_state generates.
func (f *unitFinder) block() (*block, error) {
	// The hooks run first if they may write a block, and also to sweep away one that is merely left over.
	if f.unit.HookNamesConfiguration() || len(backendsOfHooks(f.unit)) > 0 {
		if err := f.runPlanHooks(); err != nil {
			return nil, err
		}
	}
	moduleDir := f.unit.ModuleDir()
	b, err := f.blockWith(moduleDir)
	state := f.unit.RemoteState()
	generated := b != nil || (state != nil && state.Generate != nil)
	if err != nil || moduleDir != "" || generated {
		return b, err
	}
	// The block is in a source that must be downloaded. An empty one is as empty in the source's next version.
	b, err = f.blockWith(f.unit.LatestCopy())
	if err != nil || (b != nil && len(b.constants)+len(b.config)+len(b.variable) == 0) {
		return b, err
	}
	if err := f.prepare(); err != nil {
		return nil, err
	}
	return f.blockWith(f.run.Dir)
}

func (f *unitFinder) blockWith(moduleDir string) (*block, error) {
	files, err := f.unit.Files(moduleDir)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, backendsOfHooks(f.unit))
	f.encrypts = tfrun.Encrypts(files)
	config := configOf(files)
	if strings.HasPrefix(filepath.Base(f.unit.Tool()), "terraform") {
		return config.terraform, nil
	}
	return config.tofu, nil
}

// backendsOfHooks returns the files with a backend block that hooks have put into the working copy.
func backendsOfHooks(unit *terragrunt.Unit) map[string][]byte {
	files := unit.MadeByHooks()
	maps.DeleteFunc(files, func(name string, src []byte) bool { return findBlock(name, src) == nil })
	return files
}

// followBackendArguments adds to given what each -backend-config among args sets.
func followBackendArguments(given settings, args []string, readFile func(name string) (settings, error)) error {
	for i, arg := range args {
		flag, value, inline := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if flag != "backend-config" {
			continue
		}
		if !inline && i+1 < len(args) {
			value = args[i+1]
		}
		if key, text, assigns := strings.Cut(value, "="); assigns {
			given[strings.TrimSpace(key)], _ = json.Marshal(text) // A string always marshals.
			continue
		}
		inFile, err := readFile(value)
		if err != nil {
			return err
		}
		maps.Copy(given, inFile)
	}
	return nil
}

func (f *unitFinder) backendFile(name string) (settings, error) {
	if !filepath.IsAbs(name) {
		if err := f.prepare(); err != nil {
			return nil, err
		}
	}
	given, err := readBackendFile(f.workDir(), name)
	if err != nil {
		return nil, f.undecided(fmt.Sprintf("%v. Mend its -backend-config", err))
	}
	return given, nil
}

func readBackendFile(dir, name string) (settings, error) {
	src, err := tffile.Read(tffile.Within(dir, name))
	if err != nil {
		return nil, err
	}
	file, diags := tffile.Parse(name, src)
	if diags.HasErrors() {
		return nil, errors.New(name + " does not parse")
	}
	return marshalled(constants(file.Body)), nil
}
