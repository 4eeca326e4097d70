// Package inventory reads and writes lists of objects to adopt.
package inventory

import "encoding/json"

// Row is one object. It has an Address or a Type, and an ID or an Identity.
type Row struct {
	Address string `json:"address,omitempty"`
	Type    string `json:"type,omitempty"`
	// Name is the resource block's name. Without one, adoption chooses it.
	Name string `json:"name,omitempty"`
	ID   string `json:"id,omitempty"`
	// Identity is a JSON object.
	Identity json.RawMessage `json:"identity,omitempty"`
	// Provider is NAME or NAME.ALIAS.
	Provider string `json:"provider,omitempty"`
	// Origin is where the row was read, as FILE:LINE.
	Origin string `json:"-"`
}

// Target is the row's address, or "" if it has only a type.
func (r Row) Target() string {
	if r.Address == "" && r.Name != "" {
		return r.Type + "." + r.Name
	}
	return r.Address
}
