package doctor

import (
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
)

// Codes for a state that OpenTofu has encrypted.
var (
	Encrypted      = Register("encrypted", "The state is encrypted and no key is at hand, so only its envelope was checked.")
	BrokenEnvelope = Register("broken-envelope", "The envelope of an encrypted state is damaged, so no key can open it.")
)

// ExamineEnvelope says what can be told of an encrypted state without its key.
func ExamineEnvelope(data []byte) Finding {
	sealed, err := envelope.Read(data)
	if err != nil {
		return Finding{
			Code: BrokenEnvelope, Severity: Error, Explanation: sentence("OpenTofu cannot decrypt this state, since " + err.Error()),
			Cure: "Put back an encrypted copy, from the journal or the store's versions: tfsurgeon migrate COPY LOCATION --overwrite",
		}
	}
	known := []string{fmt.Sprint("serial ", sealed.Serial)}
	if sealed.Lineage != "" {
		known = append(known, "lineage "+sealed.Lineage)
	}
	known = append(known, sealed.KeyProviders...)
	return Finding{
		Code: Encrypted, Severity: Note,
		Explanation: "The envelope is sound (" + strings.Join(known, ", ") + "). Only the key can show that the ciphertext is intact, and what it holds.",
		Cure:        "Run doctor in the state's root module, with its encryption block or TF_ENCRYPTION.",
	}
}
