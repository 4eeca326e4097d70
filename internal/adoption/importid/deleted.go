package importid

import (
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// IsDeleted reports a KV v2 secret whose current version is deleted or destroyed. Vault keeps
// the version's metadata, so the provider reads it as if it were there.
func IsDeleted(resourceType string, values attr.Object) bool {
	document := attr.Text(values["data_json"])
	switch resourceType {
	case "vault_kv_secret_v2":
		metadata, _ := values["metadata"].(attr.Object)
		// A deletion may also be set for a time to come.
		deletion, err := time.Parse(time.RFC3339, attr.Text(metadata["deletion_time"]))
		isDue := err == nil && !deletion.After(time.Now())
		return isDue || attr.Text(metadata["destroyed"]) == "true" || document == "null"
	case "vault_generic_secret":
		// With no data to unwrap, the provider takes Vault's whole answer for the secret.
		answer, _ := attr.Decoded([]byte(document)).(attr.Object)
		metadata, _ := answer["metadata"].(attr.Object)
		data, hasData := answer["data"]
		return hasData && data == nil && metadata["deletion_time"] != nil
	}
	return false
}
