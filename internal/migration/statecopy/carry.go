package statecopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/httpstate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// This file gives the destination what protects the source.

// Dropped is a protection of the source's that the copy will lack.
type Dropped struct {
	// Name is the source's setting, or "locking" for a lock that needs none.
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// carrier works out the settings that give one destination the protections of one source.
type carrier struct {
	m                   *Migration
	source, destination locate.Target
	// request names the destination as the user did.
	request Request
	// own are the protections that the destination has by itself.
	own protections
}

// carryProtections finds the destination again, with the source's protections added to its URL. It notes those that it cannot add.
func (m *Migration) carryProtections(ctx context.Context, r Request, workspaces []string) error {
	wanted, err := m.sourceProtections(ctx, workspaces)
	if err != nil {
		return fmt.Errorf("the source: %w", err)
	}
	c := &carrier{m: m, source: m.source.Target, destination: m.destination.Target, request: r, own: protectionsOf(m.destination.Target)}
	added := url.Values{}
	for _, p := range wanted {
		if c.settled(p) {
			c.noteIfSwitchedOff(p)
			continue
		}
		settings, err := c.carry(ctx, p)
		switch {
		case err == nil:
			maps.Copy(added, settings)
		case c.mayGoUnasked(p):
			c.noteIfSwitchedOff(p)
		default:
			m.Dropped = append(m.Dropped, Dropped{Name: p.name, Reason: err.Error()})
		}
	}
	maps.DeleteFunc(added, func(name string, _ []string) bool { return states(c.destination, name) })
	m.Carried = slices.Sorted(maps.Keys(added))
	if len(added) == 0 {
		return ctx.Err()
	}
	found, err := c.destinationWith(added)
	if err != nil {
		return m.aboutCarried(fmt.Errorf("the destination: %w", err))
	}
	m.destination.Target = found
	return nil
}

func (c *carrier) destinationWith(settings url.Values) (locate.Target, error) {
	separator := "?"
	if strings.Contains(c.request.Destination, "?") {
		separator = "&"
	}
	found, err := c.m.find(c.request.Destination+separator+settings.Encode(), c.request.ToWorkspace, true)
	return found.Target, err
}

// settled reports that the destination has a protection already, in some form, or says for itself whether it does.
func (c *carrier) settled(p protection) bool {
	destination := c.destination
	if states(destination, p.name) || c.own.named(p.name) {
		return true
	}
	switch p.purpose {
	case locking:
		// S3 has two locks, and each is carried by itself.
		bothS3 := c.source.Type == "s3" && destination.Type == "s3"
		return !bothS3 && (c.own.have(locking) || statesLocking(destination))
	case encryption:
		return c.own.have(ownKey) || slices.Contains(encryptingBackends, destination.Type)
	case ownKey:
		return c.own.have(ownKey)
	case accountCheck:
		return destination.Type != "s3" || c.own.have(accountCheck)
	default:
		return false
	}
}

// noteIfSwitchedOff records a protection that the destination's own settings do without.
func (c *carrier) noteIfSwitchedOff(p protection) {
	chosen := states(c.destination, p.name)
	if p.purpose == locking {
		chosen = statesLocking(c.destination)
	}
	if chosen && !c.own.have(p.purpose) {
		c.m.SwitchedOff = append(c.m.SwitchedOff, p.name)
	}
}

// mayGoUnasked reports a protection that cannot be carried, and whose loss leaves the state no worse off than the user said.
func (c *carrier) mayGoUnasked(p protection) bool {
	locksItsOwnWay := p.purpose == locking && statesLocking(c.destination)
	return locksItsOwnWay || p.name == "lock_tags"
}

// carry returns the settings that give the destination a protection. Its error says why there are none, and what to do.
func (c *carrier) carry(ctx context.Context, p protection) (url.Values, error) {
	destination := c.destination
	switch {
	case destination.Settings == nil:
		return nil, errors.New("a local file has nothing like it")
	case p.purpose == ownKey && states(destination, "encrypt") && !c.own.have(encryption):
		return nil, errors.New("the destination switches encrypt off, and so would use no key")
	case !destination.Settings.Bare && !c.hasSettingFor(p):
		return nil, fmt.Errorf("the %s backend has nothing like it", destination.Type)
	case !destination.Settings.Bare:
		return nil, fmt.Errorf("the backend of %s lacks it. Add it there", destination.RootDir)
	case p.purpose == locking:
		return c.carryLock(ctx, p)
	case !c.hasSettingFor(p):
		return nil, fmt.Errorf("the %s backend has nothing like it", destination.Type)
	case p.purpose == ownKey:
		return c.carryKey(p)
	case p.purpose == accountCheck && !c.sameIdentity():
		return nil, errors.New("the destination is reached with other credentials. Add the accounts that it may be in to its URL")
	}
	return p.settings, nil
}

func (c *carrier) hasSettingFor(p protection) bool {
	return slices.ContainsFunc(protectiveSettings[c.destination.Type], func(s protectiveSetting) bool { return s.purpose == p.purpose })
}

func (c *carrier) carryLock(ctx context.Context, p protection) (url.Values, error) {
	if c.destination.Type == "http" {
		return c.carryLockAddress()
	}
	if p.name == "dynamodb_table" {
		return c.carryTable(ctx, p)
	}
	if p.name == "use_lockfile" {
		return p.settings, nil
	}
	tool, found := c.m.sourceTool(ctx)
	if found && !tool.AtLeast("1.10.0") {
		return nil, fmt.Errorf("%s has no use_lockfile. Add dynamodb_table=NAME to the destination's URL", tool)
	}
	return url.Values{"use_lockfile": {"true"}}, nil
}

func (c *carrier) carryTable(ctx context.Context, p protection) (url.Values, error) {
	const advice = "Add dynamodb_table=NAME or use_lockfile=true to the destination's URL"
	settings := maps.Clone(p.settings)
	hasEndpoint := states(c.destination, "endpoints.dynamodb") || states(c.destination, "dynamodb_endpoint")
	if !hasEndpoint {
		if !c.sameServer() {
			return nil, errors.New("the destination is on another server. " + advice)
		}
		for _, name := range []string{"endpoints.dynamodb", "dynamodb_endpoint"} {
			if states(c.source, name) {
				settings.Set(name, c.source.Settings.Text(name))
			}
		}
	}
	// A read looks in the table for the state's digest.
	trial, err := c.destinationWith(settings)
	if err == nil {
		_, err = trial.Store.Read(ctx)
	}
	if errors.Is(err, backend.ErrNoContainer) || errors.Is(err, backend.ErrDenied) {
		return nil, fmt.Errorf("table %s cannot be reached with the destination's region and credentials. %s", p.value(), advice)
	}
	return settings, nil // Any other failure comes up again, and stops the migration.
}

// carryLockAddress never hands over the source's own address, which locks another state.
func (c *carrier) carryLockAddress() (url.Values, error) {
	address := c.destination.Settings.Text("address")
	if settings := httpstate.GitLabLocking(address); settings != nil {
		return settings, nil
	}
	unknown := errors.New("where this server locks a state cannot be told. Add lock_address and unlock_address to the destination's URL")
	if c.source.Type != "http" || !c.sameHost() {
		return nil, unknown
	}
	text := func(name string) string { return c.source.Settings.Text(name, "TF_HTTP_"+strings.ToUpper(name)) }
	settings := url.Values{}
	for _, action := range []string{"lock", "unlock"} {
		rest, below := strings.CutPrefix(text(action+"_address"), text("address"))
		if !below || strings.Contains(address, "?") {
			return nil, unknown
		}
		settings.Set(action+"_address", address+rest)
		if method := text(action + "_method"); method != "" {
			settings.Set(action+"_method", method)
		}
	}
	return settings, nil
}

func (c *carrier) carryKey(p protection) (url.Values, error) {
	settings := maps.Clone(p.settings)
	switch {
	case c.destination.Type == "azurerm":
		return nil, errors.New("an azurerm URL takes no key. Name a root module whose backend block has one as the destination")
	case c.source.Type != c.destination.Type:
		return nil, errors.New("the key is another cloud's. Add a key of the destination's own to its URL")
	case p.name == "encryption_key":
		// It may name a file, and the two sides need not start from the same directory.
		path := rest.FilePath(c.source.Settings.Dir, p.value())
		if _, err := os.Stat(path); err == nil {
			settings.Set(p.name, path)
		}
	case p.name == kmsSettings[c.source.Type]:
		if doubt := c.doubtAboutKMSKey(p.value()); doubt != "" {
			return nil, fmt.Errorf("%s. Add %s=KEY to the destination's URL", doubt, p.name)
		}
	}
	if c.destination.Type == "s3" {
		settings.Set("encrypt", "true")
	}
	return settings, nil
}

// doubtAboutKMSKey says why a key may not serve the destination, or is "".
func (c *carrier) doubtAboutKMSKey(key string) string {
	region := func(target locate.Target) string {
		return target.Settings.Text("region", "AWS_REGION", "AWS_DEFAULT_REGION")
	}
	switch {
	case !c.sameServer():
		return "the destination is on another server"
	case !c.sameIdentity():
		return "the destination is reached with other credentials, which may have no use of the key"
	case c.sameHost():
		return ""
	case c.source.Type == "gcs":
		return "a key serves the buckets of one location, and that of the destination cannot be told"
	}
	parsed, _ := arn.Parse(key) // An ID or an alias has no region but the source's.
	keyRegion := cmp.Or(parsed.Region, region(c.source))
	if keyRegion == "" || keyRegion != region(c.destination) {
		return fmt.Sprintf("a key serves its own region alone (%s)", cmp.Or(keyRegion, "which is not stated"))
	}
	return ""
}

// sameHost reports one bucket, or one HTTP server.
func (c *carrier) sameHost() bool {
	return parsedLocation(c.source).Host == parsedLocation(c.destination).Host
}

// sameServer reports that neither bucket is at a custom endpoint, or both at the same one.
func (c *carrier) sameServer() bool {
	endpoint := func(target locate.Target) string {
		query := parsedLocation(target).Query()
		return query.Get("endpoints.s3") + query.Get("storage_custom_endpoint")
	}
	return endpoint(c.source) == endpoint(c.destination)
}

func parsedLocation(target locate.Target) *url.URL {
	u, err := url.Parse(target.Store.Location())
	if err != nil {
		return &url.URL{}
	}
	return u
}

// identitySettings say whose credentials reach a bucket.
var identitySettings = []string{
	"profile", "access_key", "role_arn", "assume_role.role_arn", "assume_role_with_web_identity.role_arn",
	"credentials", "impersonate_service_account",
}

func (c *carrier) sameIdentity() bool {
	source := c.source.Settings
	// The new block goes into the same unit, but the copy is made with this process's credentials.
	if source.Overrides("AWS_PROFILE", "AWS_ACCESS_KEY_ID") && !c.sameHost() {
		return false
	}
	return !slices.ContainsFunc(identitySettings, func(name string) bool { return source.Text(name) != c.destination.Settings.Text(name) })
}

// aboutCarried adds to a destination's refusal that a setting which the user never gave it may be the cause.
func (m *Migration) aboutCarried(err error) error {
	unrelated := errors.Is(err, backend.ErrChanged) || errors.Is(err, backend.ErrNoContainer) ||
		errors.As(err, new(*backend.LockedError)) || errors.Is(err, context.Canceled)
	if err == nil || unrelated || len(m.Carried) == 0 {
		return err
	}
	return fmt.Errorf("%w\nThese settings were carried over from the source: %s. If one of them is the cause, give it another value, or an empty one, in the destination's URL",
		err, strings.Join(m.Carried, ", "))
}
