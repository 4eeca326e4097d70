package hcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	scheme      = "tfe"
	defaultHost = "app.terraform.io"
)

// Cloud is the driver of the cloud block, and of tfe:// URLs.
var Cloud = backend.Driver{
	Type:    "cloud",
	Schemes: []string{scheme},
	FromURL: fromURL,
	Open:    openCloud,
	Listing: &backend.Listing{Depth: 1, AnyName: "any", Spot: spotOf, Folder: storedInFolder},
	Secrets: []string{"token"},
}

// Remote is the driver of the remote backend. Its states have the same locations as those of Cloud.
var Remote = backend.Driver{Type: "remote", Open: openRemote, Secrets: []string{"token"}}

// Location is the URL of a workspace's state.
func Location(host, organization, workspace string) string {
	location := url.URL{Scheme: scheme, Host: host, Path: "/" + organization + "/" + workspace}
	return location.String()
}

// SplitLocation is the reverse of Location.
func SplitLocation(location string) (host, organization, workspace string, ok bool) {
	below, ok := strings.CutPrefix(location, scheme+"://")
	parts := strings.Split(below, "/")
	if !ok || len(parts) != 3 {
		return "", "", "", false
	}
	return parts[0], parts[1], parts[2], true
}

func fromURL(u *url.URL) (*backend.Settings, error) {
	organization, workspace, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	if u.User != nil {
		return nil, errors.New("it takes no user or password; run `terraform login`, or set TF_TOKEN_ followed by the host's name")
	}
	if u.Host == "" || organization == "" || workspace == "" {
		return nil, errors.New("write it as tfe://HOST/ORGANIZATION/WORKSPACE")
	}
	s := backend.NewSettings(nil)
	s.Set("hostname", u.Host)
	s.Set("organization", organization)
	s.Set("workspaces.name", workspace)
	return s, nil
}

func openCloud(s *backend.Settings) (backend.Workspaces, error) {
	o, err := newOrganization(s, s.Text("hostname", "TF_CLOUD_HOSTNAME"), s.Text("organization", "TF_CLOUD_ORGANIZATION"))
	if err != nil {
		return nil, err
	}
	o.project = s.Text("workspaces.project", "TF_CLOUD_PROJECT")
	o.tags = s.List("workspaces.tags")
	o.tagValues = s.Map("workspaces.tags")
	name := s.Text("workspaces.name")
	switch {
	case o.hasTags() && name != "":
		return nil, errors.New("a workspace is chosen by its name or by tags, not by both")
	case o.hasTags():
		return &group{organization: o}, nil
	case name == "" && s.Workspace != backend.DefaultWorkspace:
		name = cmp.Or(s.Workspace, s.Getenv("TF_WORKSPACE"))
	case name == "":
		name = s.Getenv("TF_WORKSPACE")
	}
	if name == "" {
		return nil, errors.New("it has neither a workspace's name nor tags; set TF_WORKSPACE")
	}
	if s.Bare {
		return newSingle(o, name, backend.DefaultWorkspace)
	}
	return newSingle(o, name, name)
}

func openRemote(s *backend.Settings) (backend.Workspaces, error) {
	o, err := newOrganization(s, s.Text("hostname"), s.Text("organization"))
	if err != nil {
		return nil, err
	}
	o.isRemoteBackend = true
	name := s.Text("workspaces.name")
	prefix := s.Text("workspaces.prefix")
	switch {
	case (name == "") == (prefix == ""):
		return nil, errors.New("its workspaces block needs either a name or a prefix")
	case name != "":
		return newSingle(o, name, backend.DefaultWorkspace)
	}
	return &group{organization: o, prefix: prefix}, nil
}

func newOrganization(s *backend.Settings, hostname, name string) (*organization, error) {
	host, err := svchost.ForComparison(cmp.Or(hostname, defaultHost))
	if err != nil {
		return nil, fmt.Errorf("its hostname is not valid: %w", err)
	}
	if err := checkName("organization", name); err != nil {
		return nil, err
	}
	return &organization{api: &api{host: host, settings: s, blockToken: s.Text("token")}, name: name, settings: s}, nil
}

// A name becomes part of a request's path, which it must not lead out of.
var namePattern = lazy.Regexp(`^[\w-][\w.-]*$`)

func checkName(kind, name string) error {
	if !namePattern().MatchString(name) {
		return fmt.Errorf("%q cannot be the name of the %s; use letters, digits, - and _", name, kind)
	}
	return nil
}

// spotOf gives each workspace a folder of its own in a tree of states.
func spotOf(stored backend.Stored, _ url.Values) backend.Spot {
	return backend.Spot{Path: path.Join(stored.Name, backend.DefaultName), Workspace: backend.DefaultWorkspace}
}

// storedInFolder names a workspace after a folder, since an organization has no folders.
func storedInFolder(folder string, _ url.Values) (backend.Stored, error) {
	name := cmp.Or(strings.ReplaceAll(folder, "/", "-"), backend.DefaultWorkspace)
	return backend.Stored{Name: name, Path: name}, checkName("workspace", name)
}
