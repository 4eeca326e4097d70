// Package payload tells what an object holds, such as its content or a password, from the
// settings around it, and checks a payload against the digests that a provider does read.
package payload

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	// These arguments hold content, or say where it is.
	contentName = lazy.Regexp(`(^|_)(body|cert|certificate|code|contents?|data|document|file|filename|key|payload|pem|script|source|template|text|value|zip)(_base64|_json|_path|_uri|_url)?$`)
	// These only tell the provider when to act, and no object has them.
	providerOnlyName = lazy.Regexp(`^(keepers|timeouts|triggers(_replace)?|\w+_hash|\w+_wo_(version|revision))$`)
	localFileName    = lazy.Regexp(`^(source|filename|\w+_file|file_path|source_path)$`)
	// A keyword, a duration or an identifier is one word.
	oneWord = lazy.Regexp(`^[\w.:/@*+-]*$`)
)

// Is reports whether the value at path holds content or a secret, and is not merely a flag, a number or a keyword.
func Is(path statefile.Path, v any, isSecret func(statefile.Path, any) bool) bool {
	if providerOnlyName().MatchString(attr.Name(path[0])) {
		return false
	}
	found := false
	attr.Leaves(v, func(inner statefile.Path, leaf any) {
		text, _ := leaf.(string)
		if text == "" {
			return
		}
		at := slices.Concat(path, inner)
		named := slices.ContainsFunc(at, func(step statefile.Key) bool { return contentName().MatchString(attr.Name(step)) })
		prose := attr.LastName(at) != "name" && !oneWord().MatchString(text)
		found = found || named || prose || isSecret(at, leaf)
	})
	return found
}

// NamesFile reports whether the argument at path is the name of a local file that holds the content.
func NamesFile(path statefile.Path) bool { return localFileName().MatchString(attr.LastName(path)) }

// HasDigestIn reports whether one of an object's values is a digest of content, as an ETag often is.
func HasDigestIn(content []byte, values attr.Object) bool {
	md5Sum := md5.Sum(content)
	sha1Sum := sha1.Sum(content)
	sha256Sum := sha256.Sum256(content)
	var spellings []string
	for _, sum := range [][]byte{md5Sum[:], sha1Sum[:], sha256Sum[:]} {
		spellings = append(spellings, hex.EncodeToString(sum), base64.StdEncoding.EncodeToString(sum))
	}
	for _, v := range values {
		if slices.Contains(spellings, strings.Trim(attr.Text(v), `"`)) {
			return true
		}
	}
	return false
}
