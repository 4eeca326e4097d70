package backend

import (
	"context"
	"net/url"
)

// MostReadsAtOnce hides a server's latency, and stays well below a database's usual limit of connections.
const MostReadsAtOnce = 16

// Listing says how a URL names many states. Its path is a container, and then a pattern for the names in that.
type Listing struct {
	// Depth is how many segments of the path name the container, beside the host.
	Depth int
	// AnyName completes the container's path to that of a state, so that the driver can open it. The result is a Lister.
	AnyName string

	// The rest says how a tree of states lies in the container. With none of it, a state's Path is its place, and its Query names the workspace.

	// Spot is for a backend whose listing does not tell workspaces apart. settings are the query of the container's URL.
	Spot func(stored Stored, settings url.Values) Spot
	// Folder is for one that names a state by a folder and a workspace alone. It gives the default workspace's in a folder.
	Folder func(folder string, settings url.Values) (Stored, error)
	// WorkspaceFolder is for one that keeps the other workspaces apart, at FOLDER/WORKSPACE/PATH.
	WorkspaceFolder func(settings url.Values) string
}

// Lister is a Workspaces whose whole container can be searched for states.
type Lister interface {
	// Stored returns all whose name begins with prefix, but for the parts of a state. A lock stands for its state. It may return more.
	// A listing that may be incomplete is an error, which comes with what was found.
	Stored(ctx context.Context, prefix string) ([]Stored, error)
}

// Stored is one thing in a container, which may be a state.
type Stored struct {
	// Name is what patterns are matched against.
	Name string
	// Group, unless it is "", is a name that the workspaces of one configuration share. Patterns are matched against it too.
	Group string
	// Store shares the Lister's connections. It is nil for something that the backend cannot take for a state.
	Store Store
	// Path follows the container in the state's own URL, and Query adds to its settings.
	Path  string
	Query url.Values
	// Size is 0 if the listing does not tell.
	Size int64
	// IsState means that nothing but states is kept in such a place.
	IsState bool
	// MayBeAbsent means that only a lock or a placeholder was seen, as during a first apply. The state may be listed again.
	MayBeAbsent bool
}

// WorkspaceQuery names a workspace in a URL. The default one needs no naming.
func WorkspaceQuery(workspace string) url.Values {
	if workspace == DefaultWorkspace {
		return url.Values{}
	}
	return url.Values{"workspace": {workspace}}
}
