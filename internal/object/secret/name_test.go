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
		tunnel1_preshared_key ses_smtp_password_v4 password2 password_1 bcrypt_hash credentials db_pass Authorization`) {
		if !Name(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for _, name := range strings.Fields(`key key_name secret_arn secret_id secret_name password_length token_validity
		access_token_validity kms_key_id public_key public_key_pem hash_key range_key partition_key id name value data
		password_reset_required manage_master_user_password http_tokens creation_token bypass access_key_id
		private_ip token_endpoint user_data connection_type password_wo_version _ 1`) {
		if Name(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}
