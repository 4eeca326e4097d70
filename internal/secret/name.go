// Package secret decides which values of a state are sensitive, and hides them.
package secret

import (
	"slices"
	"strings"
	"unicode"
)

// Mask stands in for a sensitive value.
const Mask = "(sensitive)"

var (
	// A name that ends in one of these holds a secret: db_password, but not password_length.
	secretEndings = []string{
		"password", "passwords", "passwd", "passphrase", "passcode", "secret", "secrets", "token", "tokens",
		"credential", "credentials", "apikey", "privatekey", "secretkey", "accesskey", "authkey",
		"kubeconfig", "connectionstring",
	}
	secretWords = set("pass", "pwd", "psk", "dsn", "jwt", "sas", "plaintext", "authorization", "bcrypt", "pfx", "keytab")
	// What makes a "key" a secret, unlike an object's key or a table's hash_key.
	keyKinds = set("private", "secret", "access", "api", "app", "application", "auth", "shared", "preshared",
		"master", "primary", "secondary", "readonly", "license", "client", "encryption", "signing", "account",
		"admin", "instrumentation", "integration", "routing", "subscription", "storage", "customer", "hmac", "unseal")
	// Words that say how a value is written, not what it is: private_key_pem.
	formats = set("pem", "raw", "base64", "b64", "hex", "json", "yaml", "value", "values", "string", "strings", "binary",
		"data", "text", "content", "contents", "hash", "wo", "openssh", "pkcs8", "material", "encrypted", "map", "v4")
	secretPhrases = [][]string{{"connection", "string"}, {"connection", "strings"}, {"conn", "str"}, {"kube", "config"},
		{"kube", "admin", "config"}, {"key", "material"}, {"sas", "url"}, {"webhook", "url"}, {"sensitive", "content"}}
	// Words that make the whole name harmless: public_key_token, has_secret.
	harmlessStarts = set("has", "is", "use", "enable", "require", "allow", "manage", "generate")
	harmlessNames  = set("http_tokens", "creation_token", "idempotency_token", "next_token", "get_password_data")
)

// Name reports whether an attribute, map key or output is named like a secret.
func Name(attributeName string) bool { return knownName(attributeName) }

var knownName = memo(isSecretName)

func isSecretName(attributeName string) bool {
	words := split(attributeName)
	if len(words) == 0 || harmlessStarts[words[0]] || harmlessNames[attributeName] {
		return false
	}
	for ; len(words) > 0; words = words[:len(words)-1] {
		if endsInSecret(words) {
			return true
		}
		if last := words[len(words)-1]; !formats[last] && strings.TrimFunc(last, unicode.IsDigit) != "" {
			return false
		}
	}
	return false
}

func endsInSecret(words []string) bool {
	n := len(words)
	last := strings.TrimRightFunc(words[n-1], unicode.IsDigit)
	if last == "key" || last == "keys" {
		return n > 1 && keyKinds[words[n-2]]
	}
	return secretWords[last] ||
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(last, ending) }) ||
		slices.ContainsFunc(secretPhrases, func(phrase []string) bool {
			return n >= len(phrase) && slices.Equal(words[n-len(phrase):], phrase)
		})
}

// split gives the lower-case words of snake_case, kebab-case and camelCase names.
func split(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func set(words ...string) map[string]bool {
	members := make(map[string]bool, len(words))
	for _, word := range words {
		members[word] = true
	}
	return members
}
