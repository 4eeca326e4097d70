package secret

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestCredentialsAnywhereInAURL(t *testing.T) {
	t.Parallel()
	const token = "glpat-" + generated
	for _, address := range []string{
		"https://ci:" + token + "@h/state",
		"https://" + token + "@h/state",
		"https://h/" + token + "/state",
		"https://h/state;token=" + token,
		"https://h/state?private_token=" + token,
		"https://h/state?t=" + token,
		"https://h/state?code=" + generated,
		"https://h/state?lock_address=" + url.QueryEscape("https://ci:"+token+"@h/lock?sig="+token),
	} {
		u, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		public := PublicURL(u)
		if strings.Contains(public.String(), generated) || !strings.Contains(public.String(), "/state") {
			t.Errorf("%s is shown as %s", address, public)
		}
		if again := PublicURL(public); again.String() != public.String() {
			t.Errorf("%s is shown again as %s", public, again)
		}
		if found := InURL(u); !slices.Contains(found, token) && !slices.Contains(found, generated) {
			t.Errorf("in %s, found %q", address, found)
		}
	}
}

func TestURLsOfDifferentStatesStayDifferent(t *testing.T) {
	t.Parallel()
	shown := map[string]bool{}
	for _, rest := range []string{"?key=a" + generated, "?key=b" + generated, "secrets/a", "secrets/b", "token/" + generated} {
		u, err := url.Parse("https://h/" + rest)
		if err != nil {
			t.Fatal(err)
		}
		public := PublicURL(u).String()
		if shown[public] || IsRedacted(public) != strings.HasPrefix(rest, "?") {
			t.Errorf("%s is shown as %s", u, public)
		}
		shown[public] = true
	}
}
