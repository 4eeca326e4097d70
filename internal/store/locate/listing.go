package locate

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Container is a bucket, or the like, that a URL names together with a pattern.
type Container struct {
	// Pattern is the rest of the URL's path. It is all of the path if the backend cannot be listed.
	Pattern string

	listing *backend.Listing
	root    url.URL
	opts    Options
}

// ContainerOf reads opts.State as a URL whose path ends in a pattern. It makes no request.
func ContainerOf(opts Options) (Container, error) {
	u, err := url.Parse(opts.State)
	if err != nil || strings.Contains(opts.State, "#") {
		return Container{}, fmt.Errorf("that URL cannot be used: %w", errMalformedURL)
	}
	c := Container{Pattern: strings.TrimPrefix(u.Path, "/"), root: *u, opts: opts}
	driver, _ := DriverOfScheme(u.Scheme)
	if c.listing = driver.Listing; c.listing == nil {
		return c, nil
	}
	segments := strings.Split(c.Pattern, "/")
	depth := min(c.listing.Depth, len(segments))
	c.Pattern = strings.Join(segments[depth:], "/")
	c.root.Path = strings.Join(segments[:depth], "/")
	if strings.Contains(c.root.Host+c.root.Path, "*") {
		return Container{}, errors.New("a wildcard cannot stand for a bucket, container or database; repeat the pattern for each")
	}
	return c, nil
}

// CanList is false of a backend whose states can only be named one by one.
func (c Container) CanList() bool { return c.listing != nil }

// List returns what the container holds below a prefix. An error comes with what was found before it.
func (c Container) List(prefix string) ([]backend.Stored, error) {
	if c.root.Query().Has(workspaceKey) {
		return nil, errors.New("a pattern takes no ?workspace=; name the workspaces in its path")
	}
	opts := c.opts
	opts.State = c.urlOf(c.listing.AnyName, c.root.Query())
	target, err := Resolve(opts)
	if err != nil {
		return nil, err
	}
	lister, ok := target.Workspaces.(backend.Lister)
	if !ok {
		return nil, errUnsupportedType(target.Type)
	}
	return lister.Stored(opts.context(), prefix)
}

// Name is a stored state's URL without the settings that all in the container share.
func (c Container) Name(stored backend.Stored) string {
	name := Redact(c.urlOf(stored.Path, stored.Query))
	return strings.NewReplacer("%5B", "[", "%5D", "]").Replace(name)
}

// Target is what Resolve gives for a stored state's URL, but that it shares the container's connections.
func (c Container) Target(stored backend.Stored) (Target, error) {
	opts := c.opts
	opts.State = c.URL(stored)
	opts.Create = true // The listing has shown that it exists.
	dir, err := tffile.WorkingDir(opts.Dir)
	if err != nil {
		return Target{}, err
	}
	target, err := openURL(dir, opts)
	target.Store = stored.Store
	target.MustExist = true
	return target, err
}

func (c Container) urlOf(path string, query url.Values) string {
	u := c.root
	u.Path = "/" + strings.Join(slices.DeleteFunc([]string{u.Path, path}, func(part string) bool { return part == "" }), "/")
	u.RawPath = ""
	u.RawQuery = strings.NewReplacer("%3A", ":", "%2F", "/").Replace(query.Encode())
	return u.String()
}
