package secret

import (
	"slices"
	"strings"
)

// This file judges a name in which more words follow those of a secret. Either they say which
// secret it is, as in DB_PASSWORD_PROD, or they name something about it, as in password_length.

const mostQualifiers = 3

var (
	// variants say which of several secrets it is.
	variants = []string{
		"prod", "production", "prd", "live", "dev", "development", "stage", "staging", "stg", "test", "qa", "uat", "sandbox", "local",
		"old", "new", "previous", "prev", "current", "next", "primary", "secondary", "backup", "fallback",
		"readonly", "ro", "rw", "read", "write", "only", "reader", "writer", "replica", "admin", "root", "master", "plain", "confirm", "confirmation",
	}
	// properties name something about a secret. So do the descriptiveWords.
	properties = []string{
		"ttl", "age", "validity", "lifetime", "duration", "timeout", "interval", "period", "expiry", "expiration", "expires", "rotation",
		"seconds", "minutes", "hours", "days", "date", "time", "timestamp", "at", "used", "updated", "changed", "created",
		"size", "count", "limit", "rounds", "cost", "min", "max", "required", "enabled", "disabled", "reset", "history", "reuse",
		"policy", "policies", "complexity", "strength", "regex", "rule", "rules", "expression", "template", "prompt", "label", "hint",
		"algorithm", "alg", "encoder", "encoding", "encryption", "method", "scheme", "strategy", "authentication", "scope", "scopes", "types",
		"file", "files", "filename", "dir", "location", "store", "backend", "engine", "manager", "vault", "table", "bucket", "param", "parameter",
		"field", "column", "attribute", "property", "env", "var", "variable", "variables", "prefix", "suffix", "alias", "mount", "role", "owner",
		"endpoint", "host", "port", "server", "domain", "issuer", "audience", "claim", "project", "reference", "selector", "link",
		"ids", "arns", "uuid", "identifier", "accessor", "versions", "state", "fingerprint", "thumbprint", "digest", "checksum",
		"md5", "sha1", "sha256", "sha512", "etag", "public", "pub",
	}
)

// judgeQualified is for a name whose last word tells nothing.
func judgeQualified(words []string, isUpperCase bool) naming {
	onlyVariants := true
	for end := len(words) - 1; end > 0 && len(words)-end <= mostQualifiers; end-- {
		qualifier := words[end]
		onlyVariants = onlyVariants && slices.Contains(variants, strings.TrimRight(qualifier, "0123456789"))
		stem := judgeEnding(words[:end])
		if stem != secretive && stem != qualified {
			continue
		}
		if slices.ContainsFunc(words[end:], isProperty) {
			return innocent
		}
		// Providers have many settings about passwords, but an environment has few.
		isPasswordVariable := isUpperCase && strings.HasSuffix(words[end-1], "password")
		if onlyVariants || isPasswordVariable {
			return stem
		}
		return qualified
	}
	return innocent
}

func isProperty(word string) bool {
	return slices.Contains(properties, word) || slices.Contains(descriptiveWords, word)
}
