package backend

import (
	"fmt"
	"net/url"
	"strings"
)

// Driver is one type of remote backend. None of its functions makes a request or builds a client.
type Driver struct {
	// Type is the name in a backend block.
	Type string
	// Schemes are those of its URLs. The first is the one that a Location has.
	Schemes []string
	// FromURL returns the settings that a URL's user, host and path stand for. The caller adds those of its query.
	FromURL func(*url.URL) (*Settings, error)
	// Open reads every setting that it honours, and calls Ignore for those that cannot matter. The caller refuses the rest.
	// Workspaces that come with an *UnimplementedError serve only to name the states.
	Open func(*Settings) (Workspaces, error)
	// Listing is nil if its states can only be named one by one.
	Listing *Listing
	// Secrets are the settings that hold credentials, which are never stored or shown.
	Secrets []string
	// BlockOnly are the nested blocks that a URL cannot have, such as one that runs a program.
	BlockOnly []string
}

// UnimplementedError is a setting that a driver cannot honour. The state is then reached through Terraform, or not at all.
type UnimplementedError struct {
	Type string
	Keys []string
}

func (e *UnimplementedError) Error() string {
	return fmt.Sprintf("tfsurgeon does not implement the %s backend's %s", e.Type, strings.Join(e.Keys, ", "))
}
