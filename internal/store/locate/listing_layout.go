package locate

import (
	"maps"
	"net/url"
	"path"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// layout is the plain one for a backend that cannot be listed, whose URL ends in the state's name.
func (c Container) layout() backend.Listing {
	if c.listing == nil {
		return backend.Listing{}
	}
	return *c.listing
}

// SpotOf tells where a stored state lies in the container.
func (c Container) SpotOf(stored backend.Stored) backend.Spot {
	return c.layout().SpotOf(stored, c.root.Query())
}

// Below takes the Pattern for a prefix, and gives the default workspace of a Spot's path below that.
func (c Container) Below(spotPath string) (backend.Stored, error) {
	return c.layout().StoredAt(path.Join(c.Pattern, spotPath), c.root.Query())
}

// URL is a stored state's own, with the container's settings and credentials.
func (c Container) URL(stored backend.Stored) string {
	query := c.root.Query()
	maps.Copy(query, stored.Query)
	if c.listing == nil {
		c.root.Path = "" // It is all in the Pattern.
	}
	return c.urlOf(stored.Path, query)
}

// WorkspacePattern is the URL of the same pattern among the other workspaces. It is "" if the pattern reaches those itself.
func (c Container) WorkspacePattern() string {
	if c.layout().WorkspaceFolder == nil {
		return ""
	}
	folder := c.listing.WorkspaceFolder(c.root.Query())
	if folder == "" || c.Pattern == "" || strings.HasPrefix(c.Pattern, "**") || strings.HasPrefix(c.Pattern, folder+"/") {
		return ""
	}
	return c.urlOf(folder+"/*/"+c.Pattern, c.root.Query())
}

// Is reports whether two are one container, however their URLs spell it.
func (c Container) Is(other Container) bool {
	own := c.identity()
	return own != "" && own == other.identity()
}

func (c Container) identity() string {
	anyState, err := c.layout().StoredAt(backend.DefaultName, url.Values{})
	if err != nil {
		return ""
	}
	target, err := c.Target(anyState)
	if err != nil {
		return ""
	}
	store, err := target.Workspaces.Store(backend.DefaultWorkspace)
	if err != nil {
		return ""
	}
	return store.Location()
}
