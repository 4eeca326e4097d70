// Package typefacts is what we know about particular resource types, beyond what their schemas say.
// What a cloud makes by itself is known to cloudlist, and Kubernetes' defaults to kube.
package typefacts

import "strings"

// Facts are those of one type. The zero value is an ordinary type, whose objects exist in some cloud.
type Facts struct {
	// Generated is a value that its provider made up, so the state is its only copy. Unless it is Public, it may be a secret.
	Generated, Public bool
	// KnownByValue tells objects apart by what they hold, where they have no ID. An ID that they do have can be that value.
	KnownByValue bool
	// SharedID means that different objects often have one ID.
	SharedID bool
	// ConstantID means that every account's object has the same ID, such as a fixed word or the region's name.
	ConstantID bool
	// MadeUpID leads to nothing that could be left behind.
	MadeUpID bool
	// SecretID means that the import ID is the secret itself.
	SecretID bool
	// PrefixInID means that the results begin with the argument "prefix" only if the import ID does, as PREFIX,ID.
	PrefixInID bool
	// Clock holds the time of its creation.
	Clock bool
	// Job stands for no real object, so all that its creation does is run provisioners and actions.
	Job bool
	// Parameter has every value marked sensitive, although a plain one often only publishes a name.
	Parameter bool

	// NamedBy are the attributes that say which object this is, where one object can have several IDs.
	// An object has them all, and may have those of AlsoNamedBy.
	NamedBy, AlsoNamedBy []string
	// Dynamic are the attributes that have no fixed type.
	Dynamic []string
	// Forms are attributes that all stand for one value.
	Forms []string
	// Unmarked are credentials that the provider does not mark sensitive, and whose names do not give them away.
	Unmarked []string
}

// Of returns the facts of a resource type. A data source's has "data." before it. They must not be changed.
func Of(resourceType string) *Facts {
	if facts, known := types[resourceType]; known {
		return facts
	}
	provider, _, _ := strings.Cut(resourceType, "_")
	if facts, known := providers[provider]; known {
		return facts
	}
	if strings.HasSuffix(resourceType, "_password") {
		return password
	}
	return ordinary
}

var (
	ordinary = &Facts{}
	password = &Facts{SecretID: true}
)

// providers has the facts of those of a provider's types that have no entry of their own.
var providers = map[string]*Facts{
	"random":    {Generated: true, KnownByValue: true},
	"time":      {SharedID: true},
	"template":  {SharedID: true},
	"archive":   {SharedID: true},
	"cloudinit": {SharedID: true},
}

var certificateForms = []string{"id", "cert_pem", "validity_start_time", "validity_end_time"}

var types = map[string]*Facts{
	"terraform_data": {MadeUpID: true, Job: true, Dynamic: []string{"input", "output", "triggers_replace"}, Forms: []string{"input", "output"}},
	"null_resource":  {MadeUpID: true, Job: true},

	"random_password": {Generated: true, KnownByValue: true, SharedID: true, SecretID: true, Forms: []string{"result", "bcrypt_hash"}},
	"random_bytes":    {Generated: true, KnownByValue: true, SecretID: true, Forms: []string{"base64", "hex"}},
	"random_id":       {Generated: true, KnownByValue: true, PrefixInID: true, Forms: []string{"id", "b64", "b64_url", "b64_std", "hex", "dec"}},
	"random_pet":      {Generated: true, KnownByValue: true, Public: true},
	"random_integer":  {Generated: true, KnownByValue: true, Public: true, SharedID: true},
	"random_shuffle":  {Generated: true, KnownByValue: true, Public: true, SharedID: true},

	"time_static": {
		Generated: true, Public: true, SharedID: true,
		Forms: []string{"id", "rfc3339", "unix", "year", "month", "day", "hour", "minute", "second"},
	},
	"time_offset":   {SharedID: true, Clock: true},
	"time_rotating": {SharedID: true, Clock: true},
	"time_sleep":    {SharedID: true, Job: true},

	"tls_private_key": {Generated: true, Forms: []string{
		"id", "private_key_pem", "private_key_pem_pkcs8", "private_key_openssh",
		"public_key_pem", "public_key_openssh", "public_key_fingerprint_md5", "public_key_fingerprint_sha256",
	}},
	"tls_self_signed_cert":    {Generated: true, Forms: certificateForms},
	"tls_locally_signed_cert": {Generated: true, Forms: certificateForms},
	"tls_cert_request":        {SharedID: true},

	"aws_iam_access_key": {Forms: []string{"secret", "ses_smtp_password_v4", "encrypted_secret", "encrypted_ses_smtp_password_v4"}},
	"aws_ssm_parameter":  {Parameter: true},

	"aws_iam_group_policy_attachment": {NamedBy: []string{"group", "policy_arn"}},
	"aws_iam_role_policy_attachment":  {NamedBy: []string{"role", "policy_arn"}},
	"aws_iam_user_policy_attachment":  {NamedBy: []string{"user", "policy_arn"}},
	"aws_route53_record":              {NamedBy: []string{"zone_id", "fqdn", "type"}, AlsoNamedBy: []string{"set_identifier"}},
	"aws_s3_bucket_object":            {NamedBy: []string{"bucket", "key"}},
	"aws_s3_object":                   {NamedBy: []string{"bucket", "key"}},

	"aws_api_gateway_account":                       {ConstantID: true},
	"aws_auditmanager_account_registration":         {ConstantID: true},
	"aws_backup_region_settings":                    {ConstantID: true},
	"aws_config_retention_configuration":            {ConstantID: true},
	"aws_ebs_snapshot_block_public_access":          {ConstantID: true},
	"aws_ec2_image_block_public_access":             {ConstantID: true},
	"aws_emr_block_public_access_configuration":     {ConstantID: true},
	"aws_iam_account_password_policy":               {ConstantID: true},
	"aws_iot_event_configurations":                  {ConstantID: true},
	"aws_iot_indexing_configuration":                {ConstantID: true},
	"aws_iot_logging_options":                       {ConstantID: true},
	"aws_sagemaker_servicecatalog_portfolio_status": {ConstantID: true},
	"aws_spot_datafeed_subscription":                {ConstantID: true},
	"aws_vpc_block_public_access_options":           {ConstantID: true},
	"aws_xray_encryption_config":                    {ConstantID: true},

	// A role that binds no secret ID logs in with its role ID alone.
	"vault_approle_auth_backend_role":         {Unmarked: []string{"role_id"}},
	"vault_approle_auth_backend_login":        {Unmarked: []string{"role_id"}},
	"data.vault_approle_auth_backend_role_id": {Unmarked: []string{"role_id"}},
}
