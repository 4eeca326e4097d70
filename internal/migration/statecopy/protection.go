package statecopy

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// This file says what protects a state in each backend.

// purpose is what a protection is for. Backends spell one purpose in different ways.
type purpose int

const (
	locking purpose = iota
	encryption
	ownKey // encryption with a key that the user controls
	access
	tagging
	snapshots
	accountCheck
)

// protectiveSetting is a setting that protects a state while it is on.
type protectiveSetting struct {
	name    string
	purpose purpose
	// variables are read in its absence.
	variables []string
}

// builtInLock names the lock of a backend that has no setting for it.
const builtInLock = "locking"

var protectiveSettings = map[string][]protectiveSetting{
	"s3": {
		{name: "use_lockfile", purpose: locking},
		{name: "dynamodb_table", purpose: locking},
		{name: "encrypt", purpose: encryption},
		{name: "kms_key_id", purpose: ownKey},
		{name: "sse_customer_key", purpose: ownKey, variables: []string{"AWS_SSE_CUSTOMER_KEY"}},
		{name: "acl", purpose: access},
		{name: "state_tags", purpose: tagging},
		{name: "lock_tags", purpose: tagging},
		{name: "allowed_account_ids", purpose: accountCheck},
		{name: "forbidden_account_ids", purpose: accountCheck},
	},
	"gcs": {
		{name: "encryption_key", purpose: ownKey, variables: []string{"GOOGLE_ENCRYPTION_KEY"}},
		{name: "kms_encryption_key", purpose: ownKey, variables: []string{"GOOGLE_KMS_ENCRYPTION_KEY"}},
	},
	"azurerm": {
		{name: "customer_provided_key", purpose: ownKey, variables: []string{"ARM_CUSTOMER_PROVIDED_KEY"}},
		{name: "encryption_scope", purpose: ownKey, variables: []string{"ARM_ENCYRPTION_SCOPE"}}, //nolint:misspell // OpenTofu spells it so.
		{name: "snapshot", purpose: snapshots, variables: []string{"ARM_SNAPSHOT"}},
	},
	"http": {{name: "lock_address", purpose: locking, variables: []string{"TF_HTTP_LOCK_ADDRESS"}}},
	"oss":  {{name: "tablestore_table", purpose: locking}, {name: "encrypt", purpose: encryption}, {name: "acl", purpose: access}},
	"cos":  {{name: "encrypt", purpose: encryption}, {name: "acl", purpose: access}},
	"oci":  {{name: "kms_key_id", purpose: ownKey}, {name: "sse_customer_key", purpose: ownKey}},
}

var (
	// encryptingBackends encrypt what they store without being asked.
	encryptingBackends = []string{"azurerm", "cloud", "cos", "gcs", "oci", "remote"}
	// publicACLs expose a state, so they are not worth keeping.
	publicACLs = []string{"public-read", "public-read-write", "authenticated-read"}
	// kmsSettings name the setting for the key that a store reports.
	kmsSettings = map[string]string{"s3": "kms_key_id", "gcs": "kms_encryption_key"}
)

func isProtective(backendType, name string) bool {
	return slices.ContainsFunc(protectiveSettings[backendType], func(s protectiveSetting) bool { return s.name == name })
}

// CheckProtectionNames catches a typo in what the user has agreed to drop.
func CheckProtectionNames(names []string) error {
	known := []string{builtInLock}
	for _, settings := range protectiveSettings {
		for _, setting := range settings {
			known = append(known, setting.name)
		}
	}
	slices.Sort(known)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is no protection that can be dropped. Those are: %s", name, strings.Join(slices.Compact(known), ", "))
		}
	}
	return nil
}

// protection is one that a state has.
type protection struct {
	name    string
	purpose purpose
	// settings turn it on, spelled as in a URL. They may hold a key.
	settings url.Values
}

func (p protection) value() string { return p.settings.Get(p.name) }

type protections []protection

func (all protections) have(wanted purpose) bool {
	return slices.ContainsFunc(all, func(p protection) bool { return p.purpose == wanted })
}

func (all protections) named(name string) bool {
	return slices.ContainsFunc(all, func(p protection) bool { return p.name == name })
}

// protectionsOf returns what a target's backend and settings give its state.
func protectionsOf(target locate.Target) protections {
	var found protections
	if locksByItself(target) {
		found = append(found, protection{name: builtInLock, purpose: locking})
	}
	for _, setting := range protectiveSettings[target.Type] {
		values := setting.read(target.Settings)
		if len(values) > 0 && inEffect(target, setting, values.Get(setting.name)) {
			found = append(found, protection{name: setting.name, purpose: setting.purpose, settings: values})
		}
	}
	return found
}

func locksByItself(target locate.Target) bool {
	if target.Type == "consul" {
		return target.Settings.Bool("lock", true)
	}
	return !slices.ContainsFunc(protectiveSettings[target.Type], func(s protectiveSetting) bool { return s.purpose == locking })
}

// read returns nothing for a setting that is off.
func (p protectiveSetting) read(s *backend.Settings) url.Values {
	values := url.Values{}
	for member, value := range s.Map(p.name) {
		values.Set(p.name+"."+member, value)
	}
	text := s.Text(p.name, p.variables...)
	if p.purpose == accountCheck {
		text = strings.Join(s.List(p.name), ",")
	}
	if text != "" && !isOff(text) {
		values.Set(p.name, text)
	}
	return values
}

func isOff(text string) bool { return strings.EqualFold(text, "false") || text == "0" }

func inEffect(target locate.Target, setting protectiveSetting, value string) bool {
	s := target.Settings
	switch {
	case setting.purpose == access:
		return !slices.Contains(publicACLs, value)
	case setting.purpose == ownKey && target.Type == "s3":
		// Terraform uses a key only along with encrypt. In a URL, naming one is enough.
		return s.Bool("encrypt", s.Bare && s.Has(setting.name))
	case setting.name == "lock_address" && s.Bare && !s.Has(setting.name):
		return s.Getenv("TF_HTTP_ADDRESS") == s.Text("address") // The environment's lock may be another state's.
	}
	return true
}

// states reports whether a target's own settings say anything of the named one, if only that it is off.
func states(target locate.Target, name string) bool {
	return target.Settings != nil && (target.Settings.Has(name) || len(target.Settings.Map(name)) > 0)
}

// statesLocking reports a target that says how it locks, or that it does not.
func statesLocking(target locate.Target) bool {
	if u, err := url.Parse(target.URL); err == nil && u.Query().Has("lock") {
		return true
	}
	return states(target, "lock") || slices.ContainsFunc(protectiveSettings[target.Type], func(s protectiveSetting) bool {
		return s.purpose == locking && states(target, s.name)
	})
}

// sourceProtections are those of the named workspaces.
func (m *Migration) sourceProtections(ctx context.Context, workspaces []string) (protections, error) {
	source := m.source.Target
	if source.Settings == nil {
		return nil, nil // A file has no backend.
	}
	found := protectionsOf(source)
	setting := kmsSettings[source.Type]
	if !source.Settings.Bare || setting == "" || found.have(ownKey) {
		return found, nil
	}
	// Reading needs no KMS key, so a URL may well leave out the one that its objects have.
	for _, workspace := range workspaces {
		store, err := source.NativeWorkspaces().Store(cmp.Or(workspace, backend.DefaultWorkspace))
		if err != nil {
			return nil, err
		}
		keyed, ok := store.(backend.KMSEncrypted)
		if !ok {
			continue
		}
		key, err := keyed.KMSKey(ctx)
		if err != nil {
			return nil, err
		}
		if key != "" {
			return append(found, protection{name: setting, purpose: ownKey, settings: url.Values{setting: {key}}}), nil
		}
	}
	return found, nil
}
