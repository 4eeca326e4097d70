package planmatch

import (
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
)

// places has a name here, since many variables are called identity.
var places = identity.Places

// place records where p's block puts its object. A provider block's own listing need not reach there.
func (p *planned) place(block *tfjson.ConfigResource, unknown Values) {
	for _, name := range places {
		switch text, _ := p.Values[name].(string); {
		case block.Expressions[name] == nil:
		case unknown[name] == true:
			p.unplaced = name
		case text != "":
			if p.within == nil {
				p.within = map[string]string{}
			}
			p.within[name] = text
			p.Scope += fmt.Sprintf("%s=%q", name, text)
		}
	}
}

// importSuffix follows the ID of an object whose block names a region of its own.
func (o *Object) importSuffix() string {
	if o.Scope == "" {
		return ""
	}
	return importid.InRegion(o.Type, "", spell(o.Values["region"]))
}
