package secret

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// credentialKey also catches a misspelt setting, those of backends that have no driver, and the parameters of a signed URL.
var credentialKey = lazy.Regexp(`(?i)(password|passwd|passphrase|token|secret|secret_?key|access_?key|private_?key|signature|credential)$|` +
	`^(sig|auth|authorization|api[_-]?key)$`)

// Parameter reports whether a URL's parameter, or a backend's setting, is named like a credential.
func Parameter(name string) bool { return credentialKey().MatchString(name) }

func parameterNaming(name string) naming {
	switch {
	case Parameter(name):
		return secretive
	case name == "key" || name == "code":
		return keyLike
	}
	return namingOf(name)
}

// PublicURL returns u without its credentials, wherever they are.
func PublicURL(u *url.URL) *url.URL {
	query := u.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool { return Parameter(name) })
	for name, values := range query {
		for i, value := range values {
			values[i] = PublicParameter(name, value)
		}
	}
	public := *u
	public.User = nil
	public.Fragment = ""
	public.RawQuery = query.Encode()
	RedactPath(&public)
	return &public
}

// PublicParameter returns the value of a URL's parameter, which may itself be a URL, without its credentials.
func PublicParameter(name, value string) string {
	if inner, ok := innerURL(value); ok {
		return PublicURL(inner).String()
	}
	if holdsCredential(name, value) {
		return redacted(value)
	}
	return value
}

func innerURL(value string) (*url.URL, bool) {
	u, err := url.Parse(value)
	return u, err == nil && u.Host != ""
}

func holdsCredential(name, value string) bool {
	return !IsRedacted(value) && (parameterNaming(name).hides(value) || Evident(value))
}

const redactedPrefix = "REDACTED-"

// redacted stands for a credential that may also be what tells one state's URL from another's.
func redacted(credential string) string {
	sum := sha256.Sum256([]byte(credential))
	return redactedPrefix + hex.EncodeToString(sum[:3])
}

// IsRedacted reports a URL that leads nowhere, since a part of its address was a credential.
func IsRedacted(location string) bool { return strings.Contains(location, redactedPrefix) }

// RedactPath takes any credential out of u's path.
func RedactPath(u *url.URL) {
	var patches []patch
	for _, secret := range pathSpans(u) {
		if !IsRedacted(secret.of(u.Path)) {
			patches = append(patches, patch{secret, redacted(secret.of(u.Path))})
		}
	}
	if len(patches) > 0 {
		u.Path = apply(u.Path, patches)
		u.RawPath = ""
	}
}

// pathSpans takes no guess from the names of folders: a state under secrets/ or token/ must be found again.
func pathSpans(u *url.URL) []span {
	spans := slices.Concat(tokenSpans(u.Path), settingSpans(u.Path, false))
	if hook, ok := webhookSpan(u.Host+u.Path, 0); ok {
		spans = append(spans, span{hook.start - len(u.Host), hook.end - len(u.Host)})
	}
	return spans
}

// InURL returns the credentials in a URL, wherever they are.
func InURL(u *url.URL) []string {
	var found []string
	if password, set := u.User.Password(); set {
		found = append(found, password)
	}
	if isTokenAsUser(u.User.Username()) {
		found = append(found, u.User.Username())
	}
	for _, secret := range pathSpans(u) {
		found = append(found, secret.of(u.Path))
	}
	for name, values := range u.Query() {
		for _, value := range values {
			if inner, ok := innerURL(value); ok && !Parameter(name) {
				found = append(found, InURL(inner)...)
			} else if Parameter(name) || holdsCredential(name, value) {
				found = append(found, value)
			}
		}
	}
	return slices.DeleteFunc(found, tellsNothing)
}

func isTokenAsUser(user string) bool {
	return len(user) >= 2*distinctive && !strings.Contains(user, "@") && looksGenerated(user)
}

// urlSpans finds the passwords of URLs and of the connection strings that resemble them, and the keys of webhooks.
// A query's parameters are settings.
func urlSpans(text string) []span {
	var spans []span
	lastAt := strings.LastIndexByte(text, '@')
	for at := next(text, 0, "://"); at >= 0; {
		host := at + len("://")
		isWeb := strings.HasSuffix(text[:at], "http") || strings.HasSuffix(text[:at], "https")
		secret, found := webhookSpan(text, host)
		if !found && host < lastAt {
			secret, found = userSpan(text, host, isWeb)
		}
		if found && !standsForSecret(secret.of(text)) {
			spans = append(spans, secret)
			host = secret.end
		}
		at = next(text, host, "://")
	}
	if lastAt >= 0 {
		for _, p := range driverPhrases {
			spans = p.appendSpans(spans, text)
		}
	}
	return spans
}

var goDriverPassword = lazy.Regexp(`(?:^|[\s"'=/])[\w.%-]+:([^\s/]\S*?)@(?:tcp|unix|cloudsql)\(`)

var driverPhrases = []phrase{
	{"@tcp(", goDriverPassword},
	{"@unix(", goDriverPassword},
	{"@cloudsql(", goDriverPassword},
	{"jdbc:oracle:", lazy.Regexp(`jdbc:oracle:\w+:[\w$#]+/([^\s@]+)@`)},
}

func isInURL(b byte) bool { return !isSpace(b) && b != '"' }

// userSpan finds the password that starts an authority. People paste one in unescaped, with its / ? # and @.
func userSpan(text string, start int, isWeb bool) (span, bool) {
	window := text[:min(len(text), start+longestPassword)]
	userEnd := skip(window, start, func(b byte) bool { return isInURL(b) && !strings.ContainsRune(":/?#[", rune(b)) })
	if byteAt(window, userEnd) != ':' {
		user, _, hasUser := strings.Cut(window[start:userEnd], "@")
		return span{start, start + len(user)}, hasUser && isWeb && isTokenAsUser(user)
	}
	password := userEnd + 1
	portEnd := skip(window, password, isDigit)
	rest := window[password:skip(window, password, isInURL)]
	// A database's path holds no @, so there the last one before a parameter's value ends the password.
	if beforeValue, _, _ := strings.Cut(rest, "="); isDatabase(text[:start]) && !strings.ContainsAny(beforeValue, ",;") {
		if last := strings.LastIndexByte(beforeValue, '@'); last > 0 && !mayBeWithinPassword(rest, last, len(beforeValue)) {
			return span{password, password + last}, true
		}
	}
	if isPort(window, password, portEnd) {
		return span{}, false
	}
	first := strings.IndexByte(rest, '@')
	if first < 0 {
		return span{}, false
	}
	hostEnd := skip(rest, first, func(b byte) bool { return !strings.ContainsRune("/?,;", rune(b)) })
	end := password + strings.LastIndexByte(rest[:hostEnd], '@')
	user := window[start:userEnd]
	if isWeb && isTokenAsUser(user) {
		return span{start, end}, true
	}
	return span{password, end}, end > password
}

// mayBeWithinPassword reports an @ that is followed by an = and a later @ before any query starts.
func mayBeWithinPassword(rest string, at, equals int) bool {
	return !strings.Contains(rest[at:equals], "?") && strings.Contains(rest[equals:], "@")
}

var databaseSchemes = []string{"postgres", "postgresql", "mysql", "mariadb", "mongodb", "mongodb+srv", "redis", "rediss", "amqp", "amqps", "sqlserver", "mssql"}

// isDatabase looks at the scheme with which a text ends.
func isDatabase(upToHost string) bool {
	scheme := strings.TrimSuffix(upToHost, "://")
	return slices.ContainsFunc(databaseSchemes, func(known string) bool { return strings.HasSuffix(scheme, known) })
}

// longestPassword allows for the tokens that registries take as one.
const longestPassword = 4096

func isPort(text string, start, end int) bool {
	const mostDigits = 5
	following := byteAt(text, end)
	return end > start && end-start <= mostDigits && (!isInURL(following) || strings.IndexByte("\x00/?,;'", following) >= 0)
}

// webhooks are the addresses whose remaining path is the credential.
var webhooks = []string{
	"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/",
	"discord.com/api/webhooks/", "discordapp.com/api/webhooks/",
	".webhook.office.com/webhookb2/", "outlook.office.com/webhook/",
	"api.telegram.org/bot", "hooks.zapier.com/hooks/catch/", "hooks.chime.aws/incomingwebhooks/",
	"events.pagerduty.com/integration/", "events.eu.pagerduty.com/integration/", "alert.victorops.com/integrations/",
}

// webhookSpan looks at the address whose host starts at an offset.
func webhookSpan(text string, host int) (span, bool) {
	domain := skip(text, host, func(b byte) bool { return isAlnum(b) || b == '-' })
	for _, hook := range webhooks {
		for _, at := range [...]int{host, domain} {
			if strings.HasPrefix(text[at:], hook) {
				start := at + len(hook)
				end := skip(text, start, func(b byte) bool { return isNameByte(b) || b == '/' || b == '@' || b == ':' })
				return span{start, end}, end-start >= distinctive
			}
		}
	}
	return span{}, false
}

// WithoutCredentials drops a URL's user and query, and masks any secret that is evident in the rest.
func WithoutCredentials(word string) string {
	scheme, rest, isURL := strings.Cut(word, "://")
	if !isURL {
		return Hide(word)
	}
	// A password that was pasted in unescaped may hold a question mark, so it goes first.
	_, rest, _ = strings.Cut(Hide("://"+rest), "://")
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
}
