package tfconfig

import (
	"bytes"
	"slices"
)

// WithoutSensitiveDefaults puts mask in place of the default of each sensitive variable in a file.
func WithoutSensitiveDefaults(src []byte, mask string) []byte {
	if !bytes.Contains(src, []byte("variable")) || !bytes.Contains(src, []byte("default")) {
		return src
	}
	for _, block := range slices.Backward(NewLocator(src).blocks()) {
		arguments := block.Body.Attributes
		isSensitive := arguments["sensitive"] != nil || arguments["ephemeral"] != nil
		if fallback := arguments["default"]; block.Type == "variable" && isSensitive && fallback != nil {
			at := fallback.Expr.Range()
			src = slices.Concat(src[:at.Start.Byte], []byte(mask), src[at.End.Byte:])
		}
	}
	return src
}
