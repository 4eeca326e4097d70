package locate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

var urlScheme = lazy.Regexp(`^([A-Za-z][A-Za-z0-9+.-]+)://`)

// IsURL reports a location that is in a backend, and not on disk.
func IsURL(location string) bool { return urlScheme().MatchString(location) }

var nearlyURL = lazy.Regexp(`^\s*([A-Za-z][A-Za-z0-9]+)(:|;/|//)`)

// mistypedURL recognises s3:/bucket and the like, which would otherwise be created as a local file.
func mistypedURL(location string) bool {
	match := nearlyURL().FindStringSubmatch(location)
	if match == nil {
		return false
	}
	_, known := DriverOfScheme(match[1])
	return known
}

const workspaceKey = "workspace"

// DriverOfScheme finds the driver that takes a URL.
func DriverOfScheme(scheme string) (backend.Driver, bool) {
	return findDriver(func(d backend.Driver) bool { return slices.Contains(d.Schemes, strings.ToLower(scheme)) })
}

// openURL never quotes the URL in an error, as it may hold credentials.
func openURL(dir string, opts Options) (Target, error) {
	scheme := strings.ToLower(urlScheme().FindStringSubmatch(opts.State)[1])
	driver, ok := DriverOfScheme(scheme)
	if !ok {
		err := fmt.Errorf("%s:// locations are %w; name the root module's directory instead", scheme, ErrUnsupported)
		return Target{}, hint.With(err, "To look at the state, pipe `terraform state pull` into this command with %s.", hint.State.To("-"))
	}
	s, err := urlSettings(driver, opts)
	if err != nil {
		return Target{}, fmt.Errorf("that %s:// URL cannot be used: %w", scheme, err)
	}
	s.Dir = dir
	s.Bare = true
	named := s.Take(workspaceKey)
	isVersion := hasVersionKey(opts.State)
	version := s.Take(versionKey)
	opts.Create = opts.Create || isVersion // The workspace may have been deleted since.
	if named != "" && opts.Workspace != "" && named != opts.Workspace {
		return Target{}, fmt.Errorf("the URL names workspace %q, and %q is asked for too; drop one", named, opts.Workspace)
	}
	workspace := cmp.Or(named, opts.Workspace, backend.DefaultWorkspace)
	target := Target{Type: driver.Type, Settings: s, URL: Redact(opts.State), MustExist: !opts.Create}
	target.Workspaces, err = open(driver, s, opts)
	if errors.As(err, new(*backend.UnimplementedError)) {
		return Target{}, fmt.Errorf("%w. Check the URL's spelling, or name the root module's directory instead", err)
	} else if err != nil {
		return Target{}, err
	}
	if err := validWorkspace(workspace, ""); err != nil {
		return Target{}, err
	}
	if err := workspaceExists(workspace, "", target.URL, opts, target.Workspaces); err != nil {
		return Target{}, err
	}
	if named == "" && workspace != backend.DefaultWorkspace {
		target.URL = withQuery(target.URL, workspaceKey, workspace)
	}
	target.Store, err = target.Workspaces.Store(workspace)
	if err == nil && isVersion {
		return atVersion(target, version, opts)
	}
	return target, err
}

var errMalformedURL = errors.New("it is malformed; percent-encode any of # % / ? @ and space that a name or password holds")

// withQuery adds a setting to a URL.
func withQuery(location, key, value string) string {
	separator := "?"
	if strings.Contains(location, "?") {
		separator = "&"
	}
	return location + separator + key + "=" + url.QueryEscape(value)
}

func urlSettings(driver backend.Driver, opts Options) (*backend.Settings, error) {
	u, err := url.Parse(opts.State)
	if err != nil || strings.Contains(opts.State, "#") {
		return nil, errMalformedURL
	}
	opts.protect(secret.InURL(u)...)
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errors.New("its query is malformed; join settings with &, and percent-encode any % or ; in them")
	}
	u.RawQuery = ""
	u.ForceQuery = false
	s, err := driver.FromURL(u)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		if len(query[key]) > 1 {
			return nil, fmt.Errorf("it gives %s twice", key)
		}
		s.Set(key, query.Get(key))
	}
	return s, nil
}

// Redact returns a location without its password and secret settings. What is not a URL stays as it is.
func Redact(location string) string {
	prefix := urlScheme().FindStringSubmatch(location)
	if prefix == nil {
		return location
	}
	u, err := url.Parse(location)
	if err != nil || strings.Contains(location, "#") {
		return prefix[0] + "..."
	}
	driver, known := DriverOfScheme(u.Scheme)
	// A user with no password may be a token. Only a database's is plainly a name.
	if u.User != nil && driver.Type == "pg" {
		u.User = url.User(u.User.Username())
	} else {
		u.User = nil
	}
	kept := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool {
		escaped, _, _ := strings.Cut(pair, "=")
		key, _ := url.QueryUnescape(escaped)
		return !known || backend.IsSecret(driver.Secrets, key)
	})
	for i, pair := range kept { // A setting may itself be a URL, such as a proxy's.
		key, escaped, _ := strings.Cut(pair, "=")
		value, _ := url.QueryUnescape(escaped)
		public := secret.PublicParameter(key, value)
		if public != value || strings.Contains(value, "://") {
			kept[i] = key + "=" + url.QueryEscape(public)
		}
	}
	if !known || driver.Type == "http" { // Elsewhere a path is the name of a stored object.
		secret.RedactPath(u)
	}
	u.RawQuery = strings.Join(kept, "&")
	return u.String()
}
