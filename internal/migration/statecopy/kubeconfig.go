package statecopy

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// rebaseKubeconfigs respells relative paths for a block in rootDir, or in full if that is "".
func rebaseKubeconfigs(values map[string]json.RawMessage, settings *backend.Settings, rootDir string) {
	if settings.Dir == rootDir {
		return
	}
	for _, key := range []string{"config_path", "config_paths"} {
		files := settings.List(key)
		for i, file := range files {
			if filepath.IsAbs(file) || strings.HasPrefix(file, "~/") {
				continue
			}
			file = filepath.Join(settings.Dir, file)
			if relative, err := filepath.Rel(rootDir, file); err == nil {
				file = relative
			}
			files[i] = filepath.ToSlash(file)
		}
		if len(files) > 0 {
			values[key], _ = json.Marshal(strings.Join(files, ",")) // A string always marshals.
		}
	}
}

// lacksKubeconfig reports settings that suffice for a URL and not for Terraform, which outside a pod refuses a host alone.
func lacksKubeconfig(settings *backend.Settings) bool {
	hasFile := settings.Text("config_path", "KUBE_CONFIG_PATH") != "" || settings.Text("config_paths", "KUBE_CONFIG_PATHS") != ""
	isInPod := settings.Getenv("KUBERNETES_SERVICE_HOST") != ""
	return settings.Bare && !hasFile && !isInPod
}
