// Package crosscheck holds the checks of doctor that look beyond one file's syntax: at what a state
// means, at other states, at the configuration and schemas, and at how secrets are kept.
package crosscheck

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// NotChecked keeps a check that could not run from passing in silence.
var NotChecked = doctor.Register("not-checked", "A check was skipped, for want of a schema or a readable configuration.")

// StaleDigest is a fault of the store, not of the state, so the commands look for it themselves.
var StaleDigest = doctor.Register("stale-digest", "The digest in DynamoDB does not match the object in S3, so Terraform refuses to read it.")

// Codes for an encrypted state that OpenTofu does not open. Reading it fails, so the commands look for these too.
var (
	KeyProviderRenamed = doctor.Register("key-provider-renamed", "The state was encrypted under a key provider's name that the settings no longer have.")
	CannotDecrypt      = doctor.Register("cannot-decrypt", "OpenTofu cannot decrypt the state with the root module's settings, although its envelope is sound.")
)

// Setting is what is known around a state. With the zero Setting the state is judged alone.
type Setting struct {
	// Flags select the state in the commands that cures print.
	Flags   []string
	Secrets secret.Policy
	Others  []Other
	// Folders may be nil.
	Folders *Folders
	// RootDir is the state's root module, or "".
	RootDir string
	// Schema, Identities and Upgrade are used only in a root module, and may be nil.
	Schema     SchemaSource
	Identities IdentitySource
	Upgrade    Upgrader
	// NeedSchemas makes a schema that cannot be had a warning instead of a note.
	NeedSchemas bool
}

// Other is a state to compare with.
type Other struct {
	Name string
	// Location names it in a command, whatever the working directory.
	Location string
	State    *statefile.State
}

// Checks returns the checks of a state's meaning. They share what they have read, so use them from one goroutine.
func (s Setting) Checks() []doctor.Check {
	checks := []doctor.Check{
		doctor.StateCheck(s.legacy), doctor.StateCheck(s.lineages), doctor.StateCheck(s.owners), doctor.StateCheck(s.statuses),
	}
	if s.RootDir == "" || !hasConfiguration(s.RootDir) {
		return checks
	}
	checks = append(checks, doctor.StateCheck(s.missingProviders), doctor.StateCheck(s.providers), doctor.StateCheck(s.registries))
	if s.Schema != nil {
		checks = append(checks, doctor.StateCheck(newSchemaCheck(s).run))
	}
	return checks
}

// command is a tfsurgeon command line for this state.
func (s Setting) command(words ...string) string {
	return termtext.Command(slices.Concat([]string{"tfsurgeon"}, words, s.Flags)...)
}

// listed is how many names an explanation spells out.
const listed = 5
