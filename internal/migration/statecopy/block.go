package statecopy

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// Backend is a backend block without credentials.
type Backend struct {
	// Omitted names the settings that lost a credential, which init must be given another way.
	Omitted []string

	block tfconfig.Block
}

// None reports that the module must have no block: the states are in its own default files. Given an
// empty local block, init would offer to migrate those onto themselves.
func (b *Backend) None() bool { return b.block.Type == "" }

// IsCloud reports a cloud block.
func (b *Backend) IsCloud() bool { return b.block.Type == "cloud" }

// Block is the backend's own. Its Type is "" for None.
func (b *Backend) Block() tfconfig.Block { return b.block }

// BackendOf returns the block that leads a root module to its state.
func BackendOf(target locate.Target) *Backend { return backendOf(end{Target: target}, target.RootDir) }

// IsRemoteState reports a block for one of Terragrunt's files.
func (b *Backend) IsRemoteState() bool { return b.block.Type == RemoteState }

// String is a remote_state block, a terraform block with the backend's inside, or "".
func (b *Backend) String() string {
	if b.None() {
		return ""
	}
	if b.IsRemoteState() {
		return string(tfconfig.Render(b.block))
	}
	return string(tfconfig.Render(tfconfig.Block{Type: "terraform", Blocks: []tfconfig.Block{b.block}}))
}

var (
	// listKeys take a list, which a URL spells with commas.
	listKeys = []string{
		"allowed_account_ids", "forbidden_account_ids", "shared_config_files", "shared_credentials_files",
		"assume_role.policy_arns", "assume_role.transitive_tag_keys", "assume_role_with_web_identity.policy_arns",
		"assume_role_policy_arns", "assume_role_transitive_tag_keys", "impersonate_service_account_delegates", "config_paths", "workspaces.tags",
	}
	// nestedBlocks are the settings that a backend takes as a block, and not as an object.
	nestedBlocks = map[string]string{"cloud": "workspaces", "remote": "workspaces", "kubernetes": "exec", "cos": "assume_role", "oss": "assume_role"}
)

// backendFor returns the block that leads the source's root module to the destination.
func backendFor(source, destination end) *Backend {
	if source.Unit == nil {
		return backendOf(destination, source.RootDir)
	}
	b := backendOf(destination, "") // A relative path would start in Terragrunt's cache.
	if old := source.Unit.RemoteState(); old != nil && b.block.Type == "backend" {
		b.block = asRemoteState(b.block, old)
	}
	return b
}

// backendOf spells local paths from rootDir, or in full if that is "".
func backendOf(destination end, rootDir string) *Backend {
	if destination.Type == "" || destination.Type == "local" {
		return localBackend(destination, rootDir)
	}
	b := &Backend{block: tfconfig.Block{Type: "backend", Labels: []string{destination.Type}}}
	if destination.Type == "cloud" {
		b.block = tfconfig.Block{Type: "cloud"}
	}
	arguments := map[string]any{}
	values := destination.Settings.Values()
	if destination.Type == "kubernetes" {
		rebaseKubeconfigs(values, destination.Settings, rootDir)
		if lacksKubeconfig(destination.Settings) {
			b.Omitted = append(b.Omitted, "config_path")
		}
	}
	// In a URL a key is enough, but Terraform uses one only along with encrypt.
	if destination.Type == "s3" && protectionsOf(destination.Target).have(ownKey) {
		values["encrypt"] = json.RawMessage("true")
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if string(values[key]) == `""` && isProtective(destination.Type, key) {
			continue // It only kept the source's from being carried.
		}
		value, whole := publicValue(destination.Type, key, values[key])
		if !whole {
			b.Omitted = append(b.Omitted, key)
		}
		if value != nil {
			put(arguments, key, value)
		}
	}
	if nested, ok := arguments[nestedBlocks[destination.Type]].(map[string]any); ok {
		delete(arguments, nestedBlocks[destination.Type])
		b.block.Blocks = []tfconfig.Block{{Type: nestedBlocks[destination.Type], Attrs: attrs(nested)}}
	}
	b.block.Attrs = attrs(arguments)
	return b
}

// publicValue returns what may be written of a setting, or nil, and whether that is all of it.
func publicValue(backendType, key string, raw json.RawMessage) (value any, whole bool) {
	value = attr.Decoded(raw)
	text, isText := value.(string)
	_, native := locate.Driver(backendType)
	switch {
	case key == "conn_str" && strings.Contains(text, "://"):
		return withoutCredentials(text)
	case isCredential(backendType, key) && (isText || native):
		return nil, false
	case !isText:
		return value, true
	case slices.Contains(listKeys, key):
		var list []any
		for item := range strings.SplitSeq(text, ",") {
			list = append(list, item)
		}
		return list, true
	case (text == "true" || text == "false") && !strings.HasPrefix(key, "workspaces."):
		return text == "true", true
	}
	return withoutCredentials(text)
}

func isCredential(backendType, key string) bool {
	driver, native := locate.Driver(backendType)
	if native {
		return backend.IsSecret(driver.Secrets, key) || key == "conn_str" || strings.HasPrefix(key, "exec.env.")
	}
	return secret.Name(key)
}

func withoutCredentials(text string) (_ string, whole bool) {
	redacted := locate.Redact(text)
	return redacted, redacted == text
}

// put stores a value under a dotted key. Only these objects hold others; elsewhere a dot is part of a name.
func put(object map[string]any, key string, value any) {
	name, rest, dotted := strings.Cut(key, ".")
	if !dotted {
		object[key] = value
		return
	}
	inner, ok := object[name].(map[string]any)
	if !ok {
		inner = map[string]any{}
		object[name] = inner
	}
	if strings.HasPrefix(rest, "tags.") {
		put(inner, rest, value)
	} else {
		inner[rest] = value
	}
}

func attrs(arguments map[string]any) (list []tfconfig.Attr) {
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		list = append(list, tfconfig.Attr{Name: name, Value: arguments[name]})
	}
	return list
}

func localBackend(destination end, rootDir string) *Backend {
	paths, ok := destination.NativeWorkspaces().(local.Workspaces)
	if !ok {
		paths.Path = destination.Store.Location()
	}
	arguments := map[string]any{}
	set := func(key, path, fallback string) {
		relative, err := filepath.Rel(disk.RealPath(rootDir), disk.RealPath(path))
		nearby := err == nil && rootDir != "" && path != "" && strings.Count(relative, "..") <= 1
		relative = filepath.ToSlash(relative)
		// A path that was given in full must lead to the same state from every checkout.
		staysAbsolute := destination.absolute && relative != fallback
		if nearby && !staysAbsolute {
			path = relative
		}
		if path != "" && path != fallback {
			arguments[key] = path
		}
	}
	set("path", paths.Path, local.DefaultPath)
	set("workspace_dir", paths.Dir, local.DefaultWorkspaceDir)
	if len(arguments) == 0 {
		return &Backend{}
	}
	return &Backend{block: tfconfig.Block{Type: "backend", Labels: []string{"local"}, Attrs: attrs(arguments)}}
}
