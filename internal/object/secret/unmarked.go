package secret

// unmarked has the credentials that their provider does not mark sensitive, and whose names do not give them away.
var unmarked = map[string][]string{
	// A role that binds no secret ID logs in with this alone.
	"vault_approle_auth_backend_role":         {"role_id"},
	"vault_approle_auth_backend_login":        {"role_id"},
	"data.vault_approle_auth_backend_role_id": {"role_id"},
}

// Unmarked names the attributes of a type that are secrets although its provider does not say so.
func Unmarked(typeName string) []string { return unmarked[typeName] }
