package selector

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

var anyKey = lazy.Regexp(`\["(?:[^"\\]|\\.)*"\]|\[[^"\]]*\]`)

// RespellKeys undoes what word processors and macOS make of the keys in an address: other
// quotes, and accents apart from their letters. Terraform composes those in every key.
func RespellKeys(address string) string {
	if !strings.ContainsFunc(address, func(r rune) bool { return r == '\'' || r > '~' }) {
		return address
	}
	return anyKey().ReplaceAllStringFunc(address, func(key string) string {
		const quotes = `'“”„‘’`
		if r := []rune(key); len(r) >= 4 && strings.ContainsRune(quotes, r[1]) && strings.ContainsRune(quotes, r[len(r)-2]) {
			key = `["` + string(r[2:len(r)-2]) + `"]`
		}
		return norm.NFC.String(key)
	})
}
