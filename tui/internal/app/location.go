package app

import (
	"net/url"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

// remote is the location of a state that is no local file, in the parts that the header gives up one by one.
type remote struct{ scheme, bucket, key, query string }

// parseRemote takes a location with no scheme for a path.
func parseRemote(location string) (r remote, ok bool) {
	scheme, rest, ok := strings.Cut(location, "://")
	if !ok {
		return r, false
	}
	r.scheme = scheme + "://"
	rest, query, hasQuery := strings.Cut(rest, "?")
	if hasQuery {
		r.query = "?" + query
	}
	if plain, err := url.PathUnescape(rest); err == nil {
		rest = termtext.Line(plain)
	}
	r.bucket, r.key, _ = strings.Cut(rest, "/")
	if container, blob, found := strings.Cut(r.key, "/"); found && scheme == "azurerm" {
		r.bucket += "/" + container
		r.key = blob
	}
	return r, true
}

// fit returns the fullest spelling of at most width cells that has the whole bucket and key. If none does, it returns the shortest.
func (r remote) fit(width int) (text string, fits bool) {
	place := strings.TrimSuffix(r.bucket+"/"+r.key, "/")
	for _, spelling := range []string{r.scheme + place + r.query, r.scheme + place, place} {
		if ansi.StringWidth(spelling) <= width {
			return spelling, true
		}
	}
	return place, false
}

// squeeze shortens the middle of the key, and that of the bucket only where too little of the key would be left.
func (r remote) squeeze(width int) string {
	const leastKey = 20
	keyWidth := min(ansi.StringWidth(r.key), leastKey, width/2)
	bucket := withoutMiddle(r.bucket, width-keyWidth-1) + "/"
	return bucket + withoutMiddle(r.key, width-ansi.StringWidth(bucket))
}

func withoutMiddle(text string, width int) string {
	excess := ansi.StringWidth(text) - width
	if excess <= 0 {
		return text
	}
	head := max(width-1, 0) / 2
	return ansi.Truncate(text, head, "") + "…" + ansi.TruncateLeft(text, head+excess+1, "")
}
