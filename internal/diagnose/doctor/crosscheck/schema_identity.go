package crosscheck

import (
	"errors"
	"fmt"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// IdentitySource looks up a provider's identity schemas, with the errors of a SchemaSource.
type IdentitySource func(source string) (tfrun.Identities, error)

// identity holds an object's identity against its provider's. A type with no identity schema has version 0, and takes any.
func (c *schemaCheck) identity(o *statefile.Object, source string) []doctor.Finding {
	record := jsonspan.Value(o.JSON())
	stored := record.Field("identity")
	version, _ := strconv.ParseUint(record.Field("identity_schema_version").Scalar(), 10, 64)
	if c.Identities == nil || (version == 0 && stored.Kind() != jsonspan.Object) {
		return nil
	}
	identities, asked := c.identities[source]
	if !asked {
		var err error
		if identities, err = c.Identities(source); err != nil {
			c.identityFailures[source] = err
		}
		c.identities[source] = identities
	}
	if identities == nil {
		return nil
	}
	schema := identities[o.Addr().Type]
	var installed uint64
	if schema != nil {
		installed = schema.Version
	}
	switch {
	case version > installed:
		return []doctor.Finding{identityTooNew(o.Ref(), version, installed, stored != nil)}
	case version == installed && schema != nil && stored != nil && !c.decoder.fits(stored, identityType(schema), true):
		return []doctor.Finding{c.wrongIdentity(o.Ref())}
	}
	return nil
}

func identityType(schema *tfjson.IdentitySchema) cty.Type {
	types := make(map[string]cty.Type, len(schema.Attributes))
	for name, attribute := range schema.Attributes {
		types[name] = attribute.IdentityType
	}
	return cty.Object(types)
}

func identityTooNew(ref statefile.Ref, version, installed uint64, stored bool) doctor.Finding {
	return doctor.Finding{
		Code: SchemaTooNew, Severity: doctor.Error, Address: ref.String(),
		Explanation: fmt.Sprintf("Its identity schema version is %d and the installed provider's is %d, so every plan fails.", version, installed),
		Cure:        "Install the newer provider, or have repair lower the number on request.",
		Options: []doctor.Option{{
			Name: "lower", Description: fmt.Sprintf("set the identity schema version to %d and delete the identity, which a refresh reads again", installed),
			Fix: doctor.Fix{Edit: func(e *statefile.Editor) error {
				err := e.SetField(ref, statefile.Path{statefile.StringKey("identity_schema_version")}, strconv.AppendUint(nil, installed, 10))
				if stored {
					err = errors.Join(err, e.SetField(ref, statefile.Path{statefile.StringKey("identity")}, nil))
				}
				return err
			}},
		}},
	}
}

func (c *schemaCheck) wrongIdentity(ref statefile.Ref) doctor.Finding {
	words := []string{"unset", ref.Addr.String(), "--field", "identity"}
	if ref.Deposed != "" {
		words = append(words, "--deposed", ref.Deposed)
	}
	return doctor.Finding{
		Code: doctor.WrongKind, Severity: doctor.Error, Address: ref.String(),
		Explanation: "Its identity does not fit the installed provider's schema, so Terraform cannot decode the object.",
		Cure:        "Install the provider version that wrote it, or delete the identity, which a refresh reads again: " + c.command(words...),
	}
}
