package backend

import (
	"cmp"
	"net/url"
	"path"
	"strings"
)

// DefaultName is the file of a root module's state, and so ends the Path of one that has only a folder.
const DefaultName = "terraform.tfstate"

// Spot is where a state lies in a tree, in terms that every backend shares.
type Spot struct {
	// Path has slashes, and is the same for all workspaces of one configuration, such as net/vpc/terraform.tfstate.
	Path      string
	Workspace string
}

// SpotOf tells where a listed state lies. settings are the query of the container's URL.
func (l Listing) SpotOf(stored Stored, settings url.Values) Spot {
	workspace := cmp.Or(stored.Query.Get("workspace"), DefaultWorkspace)
	switch {
	case l.Spot != nil:
		return l.Spot(stored, settings)
	case l.Folder != nil:
		return Spot{path.Join(path.Dir(stored.Name), DefaultName), workspace}
	}
	return Spot{cmp.Or(stored.Path, stored.Name), workspace}
}

// StoredAt gives the Name, Path and Query that the default workspace of a Spot's path would have.
func (l Listing) StoredAt(spotPath string, settings url.Values) (Stored, error) {
	if l.Folder == nil {
		return Stored{Name: spotPath, Path: spotPath}, nil
	}
	folder := strings.TrimSuffix(spotPath, ".tfstate")
	if path.Base(spotPath) == DefaultName {
		folder = strings.TrimSuffix(strings.TrimSuffix(spotPath, DefaultName), "/")
	}
	return l.Folder(folder, settings)
}
