package locate

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
)

// Place is what the journal keeps of a Target.
type Place struct {
	Location  string `json:"location"`
	URL       string `json:"url,omitempty"`
	RootDir   string `json:"root_dir,omitempty"`
	Workspace string `json:"workspace,omitempty"`
}

// Place returns what Reopen needs to find the target again.
func (t Target) Place() Place {
	return Place{Location: t.Store.Location(), URL: t.PublicURL(), RootDir: t.RootDir, Workspace: t.Workspace}
}

// Address names the place on a command line.
func (p Place) Address() string {
	if p.URL == "" && strings.HasPrefix(p.Location, bridgeScheme+"://") {
		return p.RootDir
	}
	return cmp.Or(p.URL, p.Location)
}

// PublicURL reaches a remote state without its root module, whose backend may be another by then.
// It has the locking and the other settings that the location lacks, and no credentials. It is "" if there is none.
func (t Target) PublicURL() string {
	driver, native := Driver(t.Type)
	if t.URL != "" || !native {
		return t.URL
	}
	u, err := url.Parse(t.Store.Location())
	if err != nil || u.Scheme == bridgeScheme {
		return ""
	}
	if isHCP(t.Type) { // The other settings only choose among workspaces.
		return u.String()
	}
	query := u.Query()
	s := backend.NewSettings(t.Settings.Values())
	for key := range s.Values() {
		inLocation := query.Has(key) || slices.Contains(locationSettings, key)
		block, _, _ := strings.Cut(key, ".")
		if !inLocation && !slices.Contains(driver.BlockOnly, block) && !backend.IsSecret(driver.Secrets, key) {
			query.Set(key, strings.Join(s.List(key), ","))
		}
	}
	// A block that names no lock has none, whereas a URL must say so.
	switch {
	case t.Type == "s3" && !s.Has("use_lockfile") && s.Text("dynamodb_table") == "":
		query.Set("use_lockfile", "false")
	case t.Type == "http" && t.Settings.Text("lock_address", "TF_HTTP_LOCK_ADDRESS") == "":
		query.Set("lock", "false")
	}
	u.RawQuery = query.Encode()
	return Redact(u.String())
}

// locationSettings are spelled by a location's host and path.
var locationSettings = []string{"address", "bucket", "container_name", "host", "key", "namespace", "path", "prefix", "secret_suffix", "storage_account_name"}

// PlaceIsGivenToInit reports that -backend-config says where the state is, so that other arguments may lead to another.
func (t Target) PlaceIsGivenToInit() bool {
	return slices.ContainsFunc(t.GivenToInit, func(key string) bool { return slices.Contains(locationSettings, key) })
}

// Reopen returns the state at a place, with the root module and workspace that it had then,
// wherever that module's backend points now. If the state that opts name is the same remote
// one, it is reached their way, as the journal keeps no credentials.
func Reopen(place Place, opts Options) (Target, error) {
	remote := IsURL(place.Location)
	resolve := func(dir, state, workspace string) (Target, error) {
		if secret.IsRedacted(state) {
			return Target{}, errors.New("its URL holds a credential, which the journal does not keep")
		}
		o := opts
		o.Dir = dir
		o.State = state
		o.Workspace = workspace
		o.Create = remote
		o.asInitialised = remote // The location decides, and the record has the locking and credentials that it lacks.
		target, err := Resolve(o)
		if err == nil && target.Store.Location() != place.Location {
			err = fmt.Errorf("its settings now lead to %s", target.Store.Location())
		}
		return target, err
	}
	given := func() (Target, error) { return resolve(opts.Dir, opts.State, opts.Workspace) }
	// The root module knows more than a location does, such as its other workspaces.
	var unit *terragrunt.Unit
	module := func() (Target, error) {
		target, err := resolve(place.RootDir, "", place.Workspace)
		unit = target.Unit
		return target, err
	}

	var ways []func() (Target, error)
	if remote && (opts.State != "" || place.RootDir == "") {
		ways = append(ways, given)
	}
	if place.RootDir != "" {
		ways = append(ways, module)
	}
	if remote {
		ways = append(ways, given, func() (Target, error) { return resolve(opts.Dir, cmp.Or(place.URL, place.Location), "") })
	} else if filepath.IsAbs(place.Location) {
		ways = append(ways, func() (Target, error) { return Target{Store: local.New(place.Location)}, nil })
	}
	err := fmt.Errorf("%q is not the location of a stored state", place.Location)
	for _, way := range ways {
		var target Target
		if target, err = way(); err != nil {
			continue
		}
		target.Stale = nil // The place decides, whatever the backend block says now.
		if target.RootDir == "" {
			target.RootDir = place.RootDir
			target.Workspace = place.Workspace
			target.Unit = unit
		}
		return target, nil
	}
	if remote {
		err = hint.With(fmt.Errorf("cannot reopen %s: %w", place.Location, err), "Name it with %s or %s.", hint.State, hint.RootDir)
	}
	return Target{}, err
}
