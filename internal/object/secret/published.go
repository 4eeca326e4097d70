package secret

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file is about the parameters through which one configuration tells others a name or an ID.
// The provider marks the value of every parameter, so there the mark alone does not make it a secret.

// publishedValue is the value of a parameter that is neither encrypted nor named like a secret, and otherwise "".
func publishedValue(o *statefile.Object) string {
	if !typefacts.Of(o.Addr().Type).Parameter {
		return ""
	}
	attributes := jsonspan.Value(o.Attributes())
	kind := attributes.Key("type").Str()
	isPlain := kind == "String" || kind == "StringList"
	if !isPlain || Name(o.ID()) {
		return ""
	}
	return attributes.Key("value").Str()
}

// readsAsNames reports a list of one or more names such as acme-prod-assets, hosts or IDs.
func readsAsNames(value string) bool {
	for item := range strings.SplitSeq(value, ",") {
		isName := isWordy(item) && strings.ContainsAny(item, "-./")
		if !isName && !isIdentifier(item) {
			return false
		}
	}
	return true
}

var identifyingEndings = []string{"id", "arn", "name", "address", "endpoint", "url"}

// publishedIdentifiers returns the published values that identify one of the objects.
func publishedIdentifiers(objects []*statefile.Object) (identifiers []string) {
	published := map[string]bool{}
	for _, o := range objects {
		if value := publishedValue(o); value != "" {
			published[value] = true
		}
	}
	if len(published) == 0 {
		return nil
	}
	for _, o := range objects {
		// The ID of a generated value or of a token can be that very secret.
		if typefacts.Of(o.Addr().Type).KnownByValue || top(o.Addr(), nil).holdsPayload {
			continue
		}
		for name, value := range jsonspan.Value(o.Attributes()).Members() {
			if !published[string(value.Unquoted())] {
				continue
			}
			lastWord := name[strings.LastIndexByte(name, '_')+1:]
			if slices.Contains(identifyingEndings, lastWord) && !Evident(value.Str()) {
				identifiers = append(identifiers, value.Str())
			}
		}
	}
	return identifiers
}
