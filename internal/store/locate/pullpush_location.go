package locate

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const bridgeScheme = "bridge"

// bridgedLocation names a state by what says where it is, so that it has one name whichever directory reaches it.
func bridgedLocation(dir string, rec *record, workspace string, opts Options) string {
	s := backend.NewSettings(rec.Config)
	s.Dir = dir
	s.Workspace = workspace
	s.FindTool = opts.toolFinder(dir)
	if location := nativeLocation(rec.Type, s, workspace); location != "" {
		return location
	}
	location := url.URL{Scheme: bridgeScheme, Host: rec.Type}
	var place map[string]string
	switch rec.Type {
	case "oss":
		place = map[string]string{"bucket": s.Text("bucket"), "prefix": s.Text("prefix"), "key": s.Text("key")}
	case "oci":
		place = map[string]string{"region": s.Text("region", "OCI_REGION")}
		for _, key := range []string{"namespace", "bucket", "key", "workspace_key_prefix"} {
			place[key] = s.Text(key)
		}
	default:
		return directoryLocation(dir, rec, workspace)
	}
	location.RawQuery = placeQuery(place, workspace)
	return location.String()
}

// nativeLocation is "" unless a driver can name the state, although it lacks one of the settings.
func nativeLocation(backendType string, s *backend.Settings, workspace string) string {
	driver, native := Driver(backendType)
	if !native {
		return ""
	}
	workspaces, err := driver.Open(s)
	if workspaces == nil || (err != nil && !lacksDriver(err)) {
		return ""
	}
	store, err := workspaces.Store(workspace)
	if err != nil {
		return ""
	}
	return store.Location()
}

// placeSettings tell apart the states that one directory can be initialised for. None is a credential.
var placeSettings = []string{"bucket", "container_name", "prefix", "key", "path", "schema_name", "namespace", "secret_suffix", "organization", "workspaces.name"}

// directoryLocation is for a backend whose settings we do not know, where two states must not pass for one.
func directoryLocation(dir string, rec *record, workspace string) string {
	s := backend.NewSettings(rec.Config)
	place := map[string]string{}
	for _, key := range placeSettings {
		place[key] = s.Text(key)
	}
	location := url.URL{Scheme: bridgeScheme, Host: rec.Type, Path: filepath.ToSlash(dir), RawQuery: placeQuery(place, workspace)}
	return location.String()
}

func placeQuery(place map[string]string, workspace string) string {
	query := url.Values{}
	for key, value := range place {
		if value != "" {
			query.Set(key, value)
		}
	}
	if workspace != backend.DefaultWorkspace {
		query.Set(workspaceKey, workspace)
	}
	return query.Encode()
}

// CurrentLocation returns the name that the state at a place has now. The journal
// may know a bridged one by its directory, as every such state once was.
func CurrentLocation(place Place) string {
	if location, wasBridged := formerCOSLocation(place.Location); wasBridged {
		return location
	}
	if strings.HasPrefix(place.Location, formerKubernetes) {
		return cmp.Or(fromFormerKubernetes(place.Location), place.Location)
	}
	if location, ok := hcpLocationOf(place.Location); ok {
		return location
	}
	if !strings.HasPrefix(place.Location, bridgeScheme+"://") || place.RootDir == "" {
		return place.Location
	}
	workspace := cmp.Or(place.Workspace, backend.DefaultWorkspace)
	rec, err := readRecord(dataDir(place.RootDir))
	if err != nil || rec == nil || directoryLocation(place.RootDir, rec, workspace) != place.Location {
		return place.Location
	}
	return bridgedLocation(place.RootDir, rec, workspace, Options{})
}
