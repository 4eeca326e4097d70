package backend

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
)

// secretKey also catches a misspelt key, those of backends that have no driver, and the parameters of a signed URL.
var secretKey = lazy.Regexp(`(?i)(password|passwd|passphrase|token|secret|secret_?key|access_?key|private_?key|signature|credential)$|^(sig|auth|authorization|api[_-]?key)$`)

// IsSecret reports whether key holds a credential: it is one of a Driver's Secrets, is below one, or is named like one.
func IsSecret(secrets []string, key string) bool {
	return secretKey().MatchString(key) ||
		slices.ContainsFunc(secrets, func(secret string) bool { return key == secret || strings.HasPrefix(key, secret+".") })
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
		if u, err := url.Parse(text); err == nil {
			if password, _ := u.User.Password(); password != "" {
				found = append(found, password)
			}
			for name, values := range u.Query() {
				if IsSecret(nil, name) {
					found = append(found, values...)
				}
			}
		}
	}
	return found
}

// PublicURL returns u without its user, or any parameter that is named like a credential.
func PublicURL(u *url.URL) *url.URL {
	public, query := *u, u.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool { return IsSecret(nil, name) })
	public.User, public.RawQuery = nil, query.Encode()
	return &public
}
