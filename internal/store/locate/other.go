package locate

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// OtherBackend is a backend that holds states of a module which the user did not name.
type OtherBackend struct {
	// Workspaces is nil if Err is not.
	Workspaces backend.Workspaces
	Err        error
	// Type and Settings are those of a remote backend that could be opened.
	Type     string
	Settings *backend.Settings
	// Remote is false of the local backend.
	Remote bool
	// Used means that init recorded it, or that it is the local default. Any other is only declared.
	Used bool
	// Presumed means that only the backend block leads here, and init may have been given other settings.
	Presumed bool
	// File is the *.tfbackend file that completes the block, relative to the module, or "".
	File string
}

// OtherBackends finds the backends of the module in dir: the one that init recorded, the one in its block,
// and one for each *.tfbackend file. It never runs Terraform, whose `state pull` can create a state.
// own is the state that the user works on, whose server may be sent the credentials in the environment.
func OtherBackends(dir string, own Target, opts Options) []OtherBackend {
	config, err := readConfig(dir)
	if err != nil {
		return []OtherBackend{{Err: err}}
	}
	recorded, err := otherRecord(dir)
	if err != nil {
		return []OtherBackend{{Err: err}}
	}
	var found []OtherBackend
	blockIsRecorded := false
	if recorded != nil {
		initialised := openOther(dir, recorded.Type, recorded.Config, opts)
		initialised.Used = true
		found = append(found, initialised)
		chosen, err := chooseBackend(dir, config, recorded)
		blockIsRecorded = err == nil && len(chosen.warnings) == 0
	} else {
		// A state stays here until init moves it, whatever the block says.
		found = append(found, OtherBackend{Workspaces: localPaths(dir, nil), Used: true})
	}
	for _, b := range slices.Compact([]*block{config.terraform, config.tofu}) {
		if b == nil {
			continue
		}
		files := backendFiles(dir)
		for _, file := range files {
			found = append(found, openBlock(dir, b, file, own, opts))
		}
		isComplete := len(files) == 0 || b.backendType == localType
		if isComplete && !blockIsRecorded {
			found = append(found, openBlock(dir, b, "", own, opts))
		}
	}
	return found
}

// otherRecord ignores a TF_DATA_DIR that leads out of the module, since that one holds the user's own record.
func otherRecord(dir string) (*record, error) {
	custom := os.Getenv("TF_DATA_DIR")
	if filepath.IsLocal(custom) {
		recorded, err := readRecord(tffile.DataDir(dir, custom))
		if recorded != nil || err != nil {
			return recorded, err
		}
	}
	return readRecord(tffile.DataDir(dir, ""))
}

// backendFiles lists the files with the name that Terraform recommends for -backend-config, in dir and one level below.
func backendFiles(dir string) []string {
	var files []string
	entries, _ := os.ReadDir(dir) // readConfig has listed it.
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) == ".tfbackend" {
			files = append(files, name)
		}
		if !entry.IsDir() {
			continue
		}
		configFiles, _ := tffile.List(filepath.Join(dir, name))
		if len(configFiles) > 0 {
			continue // They are that module's.
		}
		below, _ := os.ReadDir(filepath.Join(dir, name))
		for _, inner := range below {
			if filepath.Ext(inner.Name()) == ".tfbackend" {
				files = append(files, filepath.Join(name, inner.Name()))
			}
		}
	}
	return files
}

// openBlock opens what a backend block says, with the settings of file if that is not "".
func openBlock(dir string, b *block, file string, own Target, opts Options) OtherBackend {
	if b.doubt != "" {
		return OtherBackend{Err: errors.New(b.doubt)}
	}
	values := map[string]cty.Value{}
	maps.Copy(values, b.constants)
	if file != "" {
		src, err := tffile.Read(filepath.Join(dir, file))
		if err != nil {
			return OtherBackend{File: file, Err: err}
		}
		parsed, diags := tffile.Parse(file, src)
		if diags.HasErrors() {
			return OtherBackend{File: file, Err: errors.New("the file does not parse")}
		}
		maps.Copy(values, constants(parsed.Body))
	}
	config := marshalled(values)
	if b.backendType == localType {
		merged := settings{}
		maps.Copy(merged, b.config)
		maps.Copy(merged, config)
		return OtherBackend{Workspaces: localPaths(dir, merged), File: file}
	}
	if namesAnotherServer(b.backendType, config, own) {
		return OtherBackend{File: file, Err: fmt.Errorf("its %s backend is not initialised, and is on a server that this root module does not use", b.backendType)}
	}
	other := openOther(dir, b.backendType, config, opts)
	other.File = file
	other.Presumed = file == ""
	if other.Err != nil && !errors.Is(other.Err, errNeedsTerraform) {
		other.Err = fmt.Errorf("its %s backend is not initialised: %w", b.backendType, other.Err)
	}
	return other
}

var errNeedsTerraform = errors.New("can be read only by running Terraform there")

func openOther(dir, backendType string, config settings, opts Options) OtherBackend {
	if backendType == localType {
		return OtherBackend{Workspaces: localPaths(dir, config)}
	}
	needsTerraform := OtherBackend{Remote: true, Err: fmt.Errorf("its %s backend %w", backendType, errNeedsTerraform)}
	driver, native := Driver(backendType)
	if !native {
		return needsTerraform
	}
	s := backend.NewSettings(config)
	s.Dir = dir
	workspaces, err := open(driver, s, opts)
	if errors.As(err, new(*backend.UnimplementedError)) {
		return needsTerraform
	}
	if err != nil {
		return OtherBackend{Remote: true, Err: err}
	}
	return OtherBackend{Remote: true, Workspaces: workspaces, Type: backendType, Settings: s}
}

var serverSetting = lazy.Regexp(`address|conn_str|endpoint|host|proxy`)

// namesAnotherServer keeps the environment's credentials from a server that the user never chose, such as one in an example.
func namesAnotherServer(backendType string, config settings, own Target) bool {
	var ownValues settings
	if own.Settings != nil && own.Type == backendType {
		ownValues = own.Settings.Values()
	}
	var values settings = backend.NewSettings(config).Values()
	for key := range values {
		if serverSetting().MatchString(key) && serverOf(values.text(key)) != serverOf(ownValues.text(key)) {
			return true
		}
	}
	return false
}

func serverOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return address
	}
	return parsed.Scheme + "://" + parsed.Host
}
