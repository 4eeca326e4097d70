// Package errtext recognises the errors of Terraform, OpenTofu and providers, which have no codes, by their wording.
// A release that rewords one is mended here. The files in testdata are what the real programs printed.
package errtext

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// saying makes a predicate. A space in the pattern also matches a line break, since the programs wrap their lines.
func saying(pattern string) func(text string) bool {
	expression := lazy.Regexp(strings.ReplaceAll(pattern, " ", `\s+`))
	return func(text string) bool { return expression().MatchString(text) }
}

// Errors about the working directory and the configuration.
var (
	// NeedsInit is a missing provider or module.
	NeedsInit = saying(`(terraform|tofu) (init|get)\b|unavailable provider|Plugin reinitialization required|` +
		`error satisfying plugin requirements|Inconsistent dependency lock file|Required plugins are not installed`)
	NeedsBackendInit      = saying(`Backend initialization required`)
	LacksVariable         = saying(`No value for required variable|Required variable not set`)
	ProviderBlockGone     = saying(`Provider configuration not present`)
	LegacyProviderInState = saying(`Invalid legacy provider address`)
	TargetsMissMove       = saying(`excluded by targeting`)
	UnknownType           = saying(`^Invalid (resource type|data source|ephemeral resource|action)|no schema (available|found)|un(supported|known) resource type`)
	UnmarkedOutput        = saying(`^Output refers to sensitive values`)
	// BadExpression takes a diagnostic's summary.
	BadExpression = saying(`^(Reference to undeclared|Self-referential|Unsupported attribute|Invalid (index|reference|template|function argument)|` +
		`Missing resource instance key|Unexpected resource instance key|Error in function call|Attempt to)`)
)

// Errors about a backend.
var (
	// CannotLock is every failure to lock, denied access included. Only with LockIsHeld does someone hold the lock.
	CannotLock        = saying(`acquiring the state lock|failed to lock`)
	LockIsHeld        = saying(`(?i)already locked|resource temporarily unavailable|ConditionalCheckFailed|OTSConditionCheckFail|PreconditionFailed|TagDuplicate`)
	CannotUnlock      = saying(`Error releasing the state lock`)
	RefusesOlderState = saying(`cannot (import state with|overwrite existing state with) (serial|lineage)`)
	NoWorkspaces      = saying(`workspaces not supported`)
)

// Errors about an encrypted state.
var (
	// CannotDecrypt means that keys were tried. LacksKey means that OpenTofu did not get as far as to have one.
	CannotDecrypt = saying(`decryption failed|no decryption key available`)
	LacksKey      = saying(`(?i)(required|for) variable|variable not set|Unable to compute static value|Unable to (fetch|build) encryption key|key provider`)
)

// Errors about what a provider talks to. Neither tells whether that is gone for good.
var (
	// NoAnswer includes a certificate that no longer fits, as when a cluster was replaced under its name.
	NoAnswer = saying(`(?i)connection refused|actively refused|no such host|no route to host|network is unreachable|i/o timeout|` +
		`handshake timeout|connection reset|connection timed out|server misbehaving|x509: |cluster unreachable|` +
		`no client config|no configuration has been provided|(status\s*code|code):? 50[234]|bad gateway|service unavailable`)
	NotAdmitted = saying(`(?i)unauthori[sz]ed|not authori[sz]ed|forbidden|(access|permission)\s*denied|(status\s*code|code|error):? 40[13]|` +
		`credentials|expired\s*token|token (has |is )?expired|InvalidClientTokenId|UnrecognizedClient|AuthFailure|authentication failed|invalid_grant|` +
		`SubscriptionNotFound|(account|subscription|project) \S* ?(is|has been|was) (closed|suspended|disabled|deleted)`)
)

// Errors about a provider's call.
var (
	// NeedsConfiguration is how a provider that was never configured declines a call.
	NeedsConfiguration = saying(`(?i)not (been )?configured|unconfigured|client config|REST client|from GVK|nil pointer|credentials|dial tcp`)
	// RefusesState is a stored object that the provider cannot use, or whose provider is not there.
	RefusesState = saying(`Provider configuration not present|Missing required provider|unavailable provider|newer provider version|` +
		`(?i:unable to (read previously saved|upgrade resource) state|failed to decode (current )?resource)|no schema available|` +
		`Error Decoding Private State|missing expected [{\[]|dynamic type descriptor|dynamically-typed value`)
	// ProviderCrashed and ProviderLost take a diagnostic's summary. The second only says that a call got no answer.
	ProviderCrashed = saying(`^Plugin did not respond$`)
	ProviderLost    = saying(`^(Plugin did not respond|Request cancelled|Plugin error)`)
	RefusesFlatmap  = saying(`(?i)flatmap`)
	NoImporter      = saying(`(?i)does(n't| not) support import|Import Not Implemented`)
	NoImportTarget  = saying(`import target does not exist|non-existent resource address`)
	// NothingThere is how a data source or an importer says that a folder or an account is empty.
	NothingThere    = saying(`(?i)no secrets? found|no matching [\w ]+ found|returned no results|no [\w ]+ found|is not subscribed|empty result`)
	ImportedNothing = saying(`non-existent remote object`)
)

// A schema has no validators or groups of arguments, so these are the SDKs' words for them.
var (
	ArgumentsConflict = saying(`conflicts with|only one of|cannot be specified when|cannot be configured together|\d+ attributes specified when`)
	ArgumentsTogether = saying(`all of .* must be specified|must be specified when|must be configured together`)
	OneArgumentNeeded = saying(`(?i)one of .* must be specified|no attribute specified when|one (of these attributes|attribute out of .*) must be`)
	ArgumentMissing   = saying(`is required, but no definition|Insufficient \w+ blocks|must have a configuration value|Must set a configuration value`)
)

var (
	notFound = saying(`(?i)not\s*found|nosuch[a-z]+|no such (file|entity|key|bucket|object|resource)|does\s*n[o']t\s*exist|` +
		`(couldn't|could not|cannot|unable to) find|status\s*code:? 404|empty result`)
	// A proxy's 404 page cannot be decoded, and a refusal may add "or it does not exist".
	unanswered = saying(`(?i)deserialization failed|failed to decode|(access|permission)\s*denied|not authori[sz]ed|status\s*code:? 40[13]`)
)

// ObjectAbsent reports that an object was looked for and not found. A refusal or a malformed request says nothing
// about existence. Take care in widening it: that a made-up object is absent is the proof that the real one exists.
func ObjectAbsent(text string) bool { return notFound(text) && !unanswered(text) }

var unconfiguredProvider = lazy.Regexp(`Provider\s+"([^"]+)"\s+requires\s+explicit\s+configuration`)

// UnconfiguredProvider returns the source of a provider that cannot do without the block that it lacks, or "".
func UnconfiguredProvider(detail string) string {
	if match := unconfiguredProvider().FindStringSubmatch(detail); match != nil {
		return match[1]
	}
	return ""
}
