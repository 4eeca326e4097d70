package backend

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

// IsSecret reports whether key holds a credential: it is one of a Driver's Secrets, is below one, or is named like one.
func IsSecret(secrets []string, key string) bool {
	return secret.Parameter(key) ||
		slices.ContainsFunc(secrets, func(name string) bool { return key == name || strings.HasPrefix(key, name+".") })
}

// Secrets returns the credentials among the settings, and among the variables read in their place.
func (s *Settings) Secrets(keys []string) (found []string) {
	texts := maps.Clone(s.fromEnv)
	for key, value := range s.values {
		var text string
		if json.Unmarshal(value, &text) == nil && text != "" {
			texts[key] = text
		}
	}
	for name, value := range s.Env {
		if value != "" && IsSecret(nil, name) {
			found = append(found, value)
		}
	}
	for key, text := range texts {
		if text != "" && IsSecret(keys, key) {
			found = append(found, text)
		}
		if u, err := url.Parse(text); err == nil && u.Scheme != "" {
			found = append(found, secret.InURL(u)...)
		}
	}
	return found
}
