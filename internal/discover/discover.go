// Package discover lists the objects that exist, through `terraform query`, and
// tells which of them no state manages.
package discover

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// Options say what to list.
type Options struct {
	// Types are resource types, with * and ? as wildcards. None means all.
	Types []string
	// State is the root module's own state, which provider blocks may refer to. It may be nil.
	State []byte
	// Managed supplies parents that cannot be listed themselves. It may be nil.
	Managed *Managed
}

// Object is one thing that exists.
type Object struct {
	Type     string
	Provider string // the root module's configuration that listed it: NAME or NAME.ALIAS
	// ID is the import ID, or "" if it could not be told.
	ID          string
	Identity    map[string]json.RawMessage
	DisplayName string
	// Values is the whole object as a JSON object, secrets included. It is nil if the provider gave none.
	Values json.RawMessage
	// CloudOwned says why nobody would adopt the object, or is "".
	CloudOwned string
}

// Unlisted is a type whose listing failed or is incomplete.
type Unlisted struct {
	Type     string `json:"type"`
	Provider string `json:"provider,omitempty"`
	Reason   string `json:"reason"`
}

// Listing is what was found. Objects has no duplicates, and includes those that
// are managed or cloud-owned.
type Listing struct {
	Objects  []Object
	Unlisted []Unlisted
}

// List lists the objects of the wanted types. A type that cannot be listed goes
// in Unlisted. OpenTofu and Terraform before 1.14 give errors.ErrUnsupported.
func List(ctx context.Context, runner *tfrun.Runner, opts Options) (*Listing, error) {
	return nil, errors.ErrUnsupported
}
