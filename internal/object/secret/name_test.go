package secret

import (
	"strings"
	"testing"
)

func TestName(t *testing.T) {
	for _, name := range strings.Fields(`password master_password DB_PASSWORD PGPASSWORD adminPassword password_hash
		token auth_token GITHUB_TOKEN secret client_secret secret_string secret_binary secret_key secret_access_key
		private_key private_key_pem private_key_pem_pkcs8 private_key_openssh api_key x-api-key apiKey primary_access_key
		primary_connection_string connectionString kube_config kube_config_raw kube_admin_config_raw kubeconfig
		tunnel1_preshared_key ses_smtp_password_v4 password2 password_1 bcrypt_hash credentials db_pass Authorization
		DB_PASSWORD_PROD DB_PASSWORD_READONLY API_KEY_STRIPE JWT_SECRET_PREVIOUS TOKEN_GITHUB dbpass adminpwd AZDO_PAT activation_code`) {
		if !Name(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for _, name := range strings.Fields(`key key_name secret_arn secret_id secret_name password_length token_validity
		access_token_validity kms_key_id public_key public_key_pem hash_key range_key partition_key id name value data
		password_reset_required manage_master_user_password http_tokens creation_token bypass access_key_id
		private_ip token_endpoint user_data connection_type password_wo_version _ 1
		token_ttl TOKEN_TABLE PASSWORD_PARAM PASSWORD_MIN_LEN secret_suffix private_key_algorithm GIT_ASKPASS existingSecret checksum/secret`) {
		if Name(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

func TestAQualifiedNameGoesByItsValue(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        bool
	}{
		{"DB_PASSWORD_PROD", "changeme", true},
		{"DB_PASSWORD_BILLING", "changeme", true},
		{"db_password_read_only", "changeme", true},
		{"apiKeyStripe", generated, true},
		{"token_github_ci", "summer2024", true},
		{"token_flavour", "short-lived", false},
		{"token_refresh", "3600", false},
		{"secret_seen", "2024-01-02T03:04:05Z", false},
		{"token_exchange", "https://h/" + generated, false},
		{"private_key_fingerprint", generated, false},
	} {
		if got := Named(c.name, c.value); got != c.want {
			t.Errorf("%s = %s: got %v", c.name, c.value, got)
		}
	}
}
