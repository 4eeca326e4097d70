package locate

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/hcp"
	"github.com/tfsurgeon/tfsurgeon/internal/store/kubernetes"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/remotestate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// RemoteAddress is how a terraform_remote_state names the state. It reports false if that cannot be told.
func (t Target) RemoteAddress() (remotestate.Address, bool) {
	if location := t.Store.Location(); filepath.IsAbs(location) {
		return remotestate.InFile(location), true
	}
	if _, organization, name, ok := hcp.SplitLocation(t.Store.Location()); ok {
		return remotestate.InOrganization(organization, name), true
	}
	if t.Settings == nil {
		return remotestate.Address{}, false
	}
	values := settings(t.Settings.Values())
	return remotestate.InBackend(t.Type, t.Workspace, values.text)
}

// stateNames has the setting that names one root module's state among the others of a backend.
var stateNames = map[string]string{"s3": "key", "azurerm": "key", "gcs": "prefix", "consul": "path", "cos": "prefix", "pg": "schema_name", "kubernetes": "secret_suffix"}

// Beside returns a state for a new root module in dir: one in the same backend as t's, whose location has name in it.
func Beside(t Target, dir, name string, opts Options) (Target, error) {
	fresh := Target{RootDir: dir, Workspace: t.Workspace, Type: t.Type}
	var err error
	switch setting := stateNames[t.Type]; {
	case t.Type == localType && !isPullPush(t):
		values := besidePaths(t, dir, name)
		fresh.Settings = backend.NewSettings(values)
		fresh.Workspaces = localPaths(dir, values)
	case setting == "" || isPullPush(t):
		return Target{}, fmt.Errorf("a new root module cannot be given a backend like this one (%s). Create %s with a backend block, run `terraform init` there, and try again", t.Type, dir)
	default:
		values := settings(t.Settings.Values())
		place := besideName(t.Type, values.text(setting), filepath.Base(t.RootDir), name)
		if t.Type == "cos" && values.text(setting) == "" { // Under any prefix, it would pass for a workspace of the source.
			setting = "key"
			place = name + ".tfstate"
		}
		values[setting], _ = json.Marshal(place)
		fresh.Settings = backend.NewSettings(values)
		fresh.Settings.Dir = t.RootDir
		driver, _ := Driver(t.Type)
		fresh.Workspaces, err = open(driver, fresh.Settings, opts)
		if err != nil {
			return Target{}, err
		}
	}
	fresh.Store, err = fresh.Workspaces.Store(t.Workspace)
	return fresh, err
}

// besidePaths keeps a local state inside its root module, or else beside the source's.
func besidePaths(t Target, dir, name string) settings {
	values := settings{}
	for _, setting := range []string{"path", "workspace_dir"} {
		old := settings(t.Settings.Values()).text(setting)
		place := old
		if old != "" && !filepath.IsLocal(old) {
			place = besideName(localType, filepath.ToSlash(filepath.Clean(tffile.Within(t.RootDir, old))), "", name)
		}
		if relative, err := filepath.Rel(dir, place); err == nil && !filepath.IsAbs(old) {
			place = filepath.ToSlash(relative)
		}
		if place != "" {
			values[setting], _ = json.Marshal(place)
		}
	}
	return values
}

// besideName puts the new root module's name where the old one's stands, or else adds it.
func besideName(backendType, old, oldName, name string) string {
	if backendType == "pg" {
		return "terraform_" + strings.ToLower(strings.NewReplacer("-", "_", ".", "_", " ", "_").Replace(name))
	}
	if backendType == kubernetes.Driver.Type {
		return kubernetes.SuffixFor(old + "-" + name)
	}
	steps := strings.Split(old, "/")
	for i, step := range slices.Backward(steps) {
		if extension, isNamed := strings.CutPrefix(step, oldName); oldName != "" && isNamed && (extension == "" || extension[0] == '.') {
			steps[i] = name + extension
			return strings.Join(steps, "/")
		}
	}
	if backendType == "gcs" || backendType == "cos" || backendType == "consul" { // These name a folder of states.
		return strings.TrimPrefix(strings.TrimSuffix(old, "/")+"-"+name, "-")
	}
	return path.Join(path.Dir(old), name, path.Base(old))
}
