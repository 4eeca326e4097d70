package locate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/store/azurerm"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/consul"
	"github.com/tfsurgeon/tfsurgeon/internal/store/cos"
	"github.com/tfsurgeon/tfsurgeon/internal/store/gcs"
	"github.com/tfsurgeon/tfsurgeon/internal/store/hcp"
	"github.com/tfsurgeon/tfsurgeon/internal/store/httpstate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/kubernetes"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/pg"
	"github.com/tfsurgeon/tfsurgeon/internal/store/s3"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// ErrUnsupported means that a state is kept in a backend that cannot be reached.
var ErrUnsupported = errors.New("not supported")

// drivers are the native remote backends.
var drivers = []backend.Driver{azurerm.Driver, consul.Driver, cos.Driver, gcs.Driver, hcp.Cloud, hcp.Remote, httpstate.Driver, kubernetes.Driver, pg.Driver, s3.Driver}

// Driver returns the native driver for the type in a backend block.
func Driver(backendType string) (backend.Driver, bool) {
	return findDriver(func(d backend.Driver) bool { return d.Type == backendType })
}

func findDriver(match func(backend.Driver) bool) (backend.Driver, bool) {
	if i := slices.IndexFunc(drivers, match); i >= 0 {
		return drivers[i], true
	}
	return backend.Driver{}, false
}

// settings are a backend's arguments. They may hold credentials.
type settings map[string]json.RawMessage

func (s settings) text(key string) string {
	var text string
	_ = json.Unmarshal(s[key], &text) // unset and null are both ""
	return text
}

const localType = "local"

func localPaths(dir string, config settings) local.Workspaces {
	return local.Workspaces{
		Path: tffile.Within(dir, cmp.Or(config.text("path"), local.DefaultPath)),
		Dir:  within(dir, cmp.Or(config.text("workspace_dir"), local.DefaultWorkspaceDir)),
	}
}

func errUnsupportedType(backendType string) error {
	return fmt.Errorf("the %q backend is %w", backendType, ErrUnsupported)
}

// open gives a driver its settings, and refuses those that it leaves unread.
func open(driver backend.Driver, s *backend.Settings, opts Options) (backend.Workspaces, error) {
	s.Reader = opts.toolFinder(s.Dir)
	if !s.Bare {
		s.FindTool = s.Reader
	}
	s.MayCreate = opts.Create
	workspaces, err := driver.Open(s)
	opts.protect(s.Secrets(driver.Secrets)...)
	if err != nil {
		return nil, err
	}
	return workspaces, s.Err(driver.Type)
}

// toolFinder identifies, at most once, the Terraform or OpenTofu that runs in dir.
func (o Options) toolFinder(dir string) func() (backend.Tool, error) {
	root := o.root(dir)
	if o.unit != nil { // dir may be a working copy that does not exist yet.
		root.Dir = o.unit.Dir
		root.Unit = o.unit
	}
	return sync.OnceValues(func() (backend.Tool, error) {
		binary, err := tfrun.New(root).Binary(o.context())
		return backend.Tool{Name: binary.Name, Version: binary.Version, OpenTofu: binary.OpenTofu}, err
	})
}
