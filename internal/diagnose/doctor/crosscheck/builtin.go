package crosscheck

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// builtinSchema describes the one resource type of the built-in provider, which only a run of Terraform could ask.
func builtinSchema(resourceType string) (*tfjson.Schema, error) {
	if resourceType != "terraform_data" {
		return nil, &tfrun.TypeNotFoundError{Source: tfrun.BuiltinProvider, Type: resourceType, Mode: tfjson.ManagedResourceMode}
	}
	attributes := map[string]*tfjson.SchemaAttribute{"id": {AttributeType: cty.String}}
	for _, name := range typefacts.Of(resourceType).Dynamic {
		attributes[name] = &tfjson.SchemaAttribute{AttributeType: cty.DynamicPseudoType}
	}
	return &tfjson.Schema{Block: &tfjson.SchemaBlock{Attributes: attributes}}, nil
}
