package engine

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// maskPattern is what servers put in place of a secret. In a URL its asterisks may be escaped.
const maskPattern = `(?i:x{3,}|(?:[*•●#]|%2A){3,}|redacted|[<\[(](?:redacted|masked|hidden|sensitive)[>\])])`

var (
	wholeMask = lazy.Regexp(`^` + maskPattern + `$`)
	// Both patterns keep to a value of one line, since a document may well show such an address as an example.
	maskedURL     = lazy.Regexp(`^(?:[\w+.:-]+://)?[^\s:/]*:` + maskPattern + `@\S*$`)
	maskedSetting = lazy.Regexp(`^(?:.*[\s;?&])?(?i:password|pwd)=` + maskPattern + `(?:[\s;&].*)?$`)
)

// isMask reports a secret that is nothing but a mask, or a connection string whose password is.
func (o *object) isMask(path statefile.Path, v any) bool {
	text, _ := v.(string)
	if wholeMask().MatchString(text) {
		return o.secrets.holds(path, v)
	}
	return maskedURL().MatchString(text) || maskedSetting().MatchString(text)
}

// checkMasks doubts each argument that is planned as a mask. It plans clean, and is what an update would send.
func (o *object) checkMasks(planned any) {
	attr.Leaves(planned, func(path statefile.Path, leaf any) {
		isDoubted := slices.ContainsFunc(o.unreadValues, func(u unreadValue) bool { return path.HasPrefix(u.path) })
		if !isDoubted && o.isMask(path, leaf) && o.schema.SettableAt(path) {
			o.unreadValues = append(o.unreadValues, unreadValue{path, riskMasked})
		}
	})
}

// replacesMask reports a value that was given with --set, where the provider reads a mask.
// A generated block must keep that value, although it never plans clean.
func (o *object) replacesMask(d schema.Difference) bool {
	return o.generated() && o.wasGiven(d.Path) && o.isMask(d.Path, d.Before)
}
