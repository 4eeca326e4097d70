package secret

import (
	"slices"
	"strings"
	"unicode"
)

// naming is what a name says of the value that it is given.
type naming uint8

const (
	innocent naming = iota
	// descriptive names, such as "name" and "type", say which secret is meant and do not hold it.
	descriptive
	// keyLike names, such as STRIPE_KEY, hold a secret if the value is long and looks generated.
	keyLike
	// qualified names, such as TOKEN_GITHUB, add a word to a secret's name. They hold one unless the value reads as a name or a number.
	qualified
	// authLike names, such as REDIS_AUTH, hold a secret unless the value names a method.
	authLike
	secretive
)

var (
	// A name that ends in one of these holds a secret: db_password, but not password_length.
	secretEndings = []string{
		"password", "passwords", "passwd", "passphrase", "passcode", "secret", "secrets", "token", "tokens",
		"credential", "credentials", "apikey", "privatekey", "secretkey", "accesskey", "authkey", "accountkey",
		"kubeconfig", "connectionstring", "requirepass", "masterauth", "storepass", "keypass", "bindpw", "rootpw",
		"adminpw", "userpw", "dbpw",
	}
	// Any other word that ends in "pass" or "pwd" is a password, as dbpass is.
	notPasswords = []string{"bypass", "compass", "encompass", "surpass", "overpass", "underpass", "multipass", "lowpass", "highpass", "askpass", "sshpass", "proxypass", "oldpwd"}
	secretWords  = []string{"pass", "pw", "pwd", "psk", "dsn", "jwt", "sas", "creds", "plaintext", "authorization", "bcrypt", "pfx", "keytab"}
	// These make a "key" a secret, unlike an object's key or a table's hash_key.
	secretKeyKinds = []string{
		"private", "secret", "access", "api", "app", "application", "auth", "shared", "preshared",
		"master", "primary", "secondary", "readonly", "license", "client", "encryption", "signing", "account",
		"admin", "instrumentation", "integration", "routing", "subscription", "storage", "customer", "hmac", "unseal", "activation",
	}
	publicKeyKinds = []string{
		"public", "pub", "publishable", "site", "ssh", "host", "authorized", "kms", "crypto", "gpg", "pgp",
		"s3", "object", "bucket", "source", "hash", "range", "partition", "sort", "row", "tag", "cache", "idempotency",
	}
	keyLikeWords = []string{"salt", "pepper", "seed", "signature", "sig", "cookie", "encrypt"}
	// These say how a value is written, not what it is: private_key_pem.
	formats = []string{
		"pem", "raw", "base64", "b64", "hex", "json", "yaml", "value", "values", "string", "strings", "binary", "base",
		"data", "text", "content", "contents", "hash", "wo", "openssh", "pkcs8", "material", "encrypted", "map", "v4",
	}
	secretPhrases = []string{
		"connection string", "connection strings", "conn str", "kube config", "kube admin config",
		"key material", "sas url", "webhook url", "sensitive content",
		"activation code", "access code", "auth code", "authorization code", "recovery code", "recovery codes", "backup codes",
	}
	descriptiveWords = []string{
		"name", "names", "namespace", "key", "id", "arn", "ref", "from", "path", "mode", "type", "kind", "format", "version",
		"description", "status", "length", "pattern", "user", "username", "region", "provider", "source", "header", "url", "uri",
	}
	// A name that starts with one of these holds a switch or a count: has_secret, max_tokens.
	harmlessStarts = []string{"has", "is", "use", "no", "enable", "require", "allow", "manage", "generate", "max", "min", "num", "checksum"}
	harmlessNames  = []string{
		"http tokens", "creation token", "idempotency token", "next token", "get password data", "proxy pass", "fastcgi pass", "uwsgi pass", "grpc pass", "nopasswd",
		"update token", "lock token", "change token", "version token", "dkim tokens",
	}
)

// Name reports whether an attribute, map key, variable or output is named like a secret.
func Name(name string) bool {
	naming := namingOf(name)
	return naming == secretive || naming == qualified
}

// Named reports whether a value is a secret by its name. An ARN is none, whatever it is called.
func Named(name, value string) bool { return namingOf(name).hides(value) }

func (n naming) hides(value string) bool {
	switch n {
	case secretive:
		return !isSwitch(value) && !isIdentifier(value) && !isTemplate(value)
	case authLike:
		return len(value) >= distinctive && !strings.ContainsAny(value, " \n") && !isWordy(value) && !isLocation(value) && !isTemplate(value)
	case qualified:
		return secretive.hides(value) && !isLocation(value) && looksLikePassword(value)
	case keyLike:
		return len(value) >= 2*distinctive && !isLocation(value) && !strings.Contains(value, ".") && looksGenerated(value)
	}
	return false
}

var namings memo[naming]

func namingOf(name string) naming { return namings.get(name, judgeName) }

func judgeName(name string) naming {
	words := split(name)
	if len(words) == 0 || slices.Contains(harmlessStarts, words[0]) || slices.Contains(harmlessNames, strings.Join(words, " ")) {
		return innocent
	}
	if namesKubernetesSecret(words) {
		return descriptive
	}
	found := judgeWords(words)
	if found != innocent {
		return found
	}
	return judgeQualified(words, name == strings.ToUpper(name))
}

// judgeWords goes by the last word that says what a value is.
func judgeWords(words []string) naming {
	for ; len(words) > 0; words = words[:len(words)-1] {
		last := words[len(words)-1]
		found := judgeEnding(words)
		isSuffix := slices.Contains(formats, last) || strings.TrimFunc(last, unicode.IsDigit) == ""
		if found != innocent || !isSuffix {
			return found
		}
	}
	return innocent
}

func judgeEnding(words []string) naming {
	last := strings.TrimRightFunc(words[len(words)-1], unicode.IsDigit)
	if len(words) > 1 && (last == "key" || last == "keys") {
		return judgeKey(words[len(words)-2])
	}
	const longestPhrase = 3
	spaced := " " + strings.Join(words[max(0, len(words)-longestPhrase):], " ")
	endsInWord := slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(last, ending) })
	endsInPhrase := slices.ContainsFunc(secretPhrases, func(phrase string) bool { return strings.HasSuffix(spaced, " "+phrase) })
	endsInPass := (strings.HasSuffix(last, "pass") || strings.HasSuffix(last, "pwd")) && !slices.Contains(notPasswords, last)
	switch {
	case endsInWord, endsInPhrase, endsInPass, slices.Contains(secretWords, last):
		return secretive
	case last == "pat": // a personal access token
		return qualified
	case last == "auth":
		return authLike
	case slices.Contains(keyLikeWords, last):
		return keyLike
	case slices.Contains(descriptiveWords, last):
		return descriptive
	}
	return innocent
}

func judgeKey(kind string) naming {
	switch {
	case slices.Contains(secretKeyKinds, kind):
		return secretive
	case slices.Contains(publicKeyKinds, kind):
		return descriptive
	}
	return keyLike
}

// isLabelField recognises the first half of a pair such as {name = "DB_PASSWORD", value = "…"},
// or {ParameterKey = "DbPassword", ParameterValue = "…"}.
func isLabelField(field string) bool {
	return hasSuffixFold(field, "name") || hasSuffixFold(field, "key")
}

// isValueField recognises the second half.
func isValueField(field string) bool { return hasSuffixFold(field, "value") || field == "values" }

// labels reports whether two fields are the halves of one pair.
func labels(labelField, valueField string) bool {
	if valueField == "values" { // as in a load balancer's rule
		return hasSuffixFold(labelField, "header_name")
	}
	prefix := valueField[:len(valueField)-len("value")]
	rest := labelField
	if len(rest) > len(prefix) && strings.EqualFold(rest[:len(prefix)], prefix) {
		rest = rest[len(prefix):]
	}
	return hasSuffixFold(rest, "header_name") || strings.EqualFold(rest, "name") || strings.EqualFold(rest, "key")
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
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
