package tfrun

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// publicKeyArguments only say where a key is kept. Their values, such as a region, are needed in messages.
var publicKeyArguments = []string{"region", "profile", "kms_key_id", "kms_encryption_key", "key_name", "encrypted_metadata_alias"}

// KeyVariables names the variables that reach the encryption settings of the root module in dir, directly or through locals.
func KeyVariables(dir string) (names []string) {
	bodies := moduleBodies(dir)
	locals := map[string][]hcl.Traversal{}
	for _, body := range bodies {
		for _, block := range blocksIn(body, "locals") {
			attributes, _ := block.Body.JustAttributes()
			for name, attribute := range attributes {
				locals[name] = append(locals[name], attribute.Expr.Variables()...)
			}
		}
	}
	var pending []hcl.Traversal
	for _, settings := range encryptionSettings(bodies) {
		pending = append(pending, keyReferences(settings)...)
	}
	for len(pending) > 0 {
		reference := pending[0]
		pending = pending[1:]
		name := referredName(reference)
		switch reference.RootName() {
		case "var":
			names = append(names, name)
		case "local":
			pending = append(pending, locals[name]...)
			delete(locals, name) // Locals may form a cycle.
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// KeyValues returns the values in Vars that reach the encryption settings of the root module in dir.
func (root Root) KeyValues(dir string) (values []string) {
	if len(root.Vars) == 0 {
		return nil
	}
	names := KeyVariables(dir)
	for _, assignment := range root.Vars {
		name, value, _ := strings.Cut(assignment, "=")
		if slices.Contains(names, name) {
			values = append(values, value)
		}
	}
	return values
}

func keyReferences(body hcl.Body) (references []hcl.Traversal) {
	// In JSON, a nested block is an argument too.
	attributes, _ := body.JustAttributes()
	for name, attribute := range attributes {
		if !slices.Contains(publicKeyArguments, name) {
			references = append(references, attribute.Expr.Variables()...)
		}
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, block := range native.Blocks {
			references = append(references, keyReferences(block.Body)...)
		}
	}
	return references
}

// referredName is the NAME of var.NAME or local.NAME, or "".
func referredName(reference hcl.Traversal) string {
	if len(reference) < 2 {
		return ""
	}
	switch step := reference[1].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}
