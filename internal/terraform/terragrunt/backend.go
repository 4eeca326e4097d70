package terragrunt

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
)

// RemoteState is a unit's remote_state block.
type RemoteState struct {
	Backend    string
	Config     map[string]json.RawMessage
	Generate   *generatedFile
	Encryption map[string]json.RawMessage

	DisableInit                   bool `json:"disable_init"`
	DisableDependencyOptimization bool `json:"disable_dependency_optimization"`
}

// ownSettings are those with which Terragrunt sets a bucket up. It passes none of them to the backend.
var ownSettings = map[string][]string{
	"s3": {
		"accesslogging_bucket_name", "accesslogging_bucket_tags", "accesslogging_target_object_partition_date_source", "accesslogging_target_prefix",
		"bucket_sse_algorithm", "bucket_sse_kms_key_id", "disable_aws_client_checksums", "disable_bucket_update", "dynamodb_table_tags",
		"enable_lock_table_ssencryption", "s3_bucket_tags", "skip_accesslogging_bucket_acl", "skip_accesslogging_bucket_enforced_tls",
		"skip_accesslogging_bucket_public_access_blocking", "skip_accesslogging_bucket_ssencryption", "skip_bucket_accesslogging",
		"skip_bucket_enforced_tls", "skip_bucket_public_access_blocking", "skip_bucket_root_access", "skip_bucket_ssencryption", "skip_bucket_versioning",
	},
	"gcs": {"enable_bucket_policy_only", "gcs_bucket_labels", "location", "project", "skip_bucket_creation", "skip_bucket_versioning"},
}

// RemoteState returns nil for a unit that has no such block.
func (u *Unit) RemoteState() *RemoteState { return u.config.RemoteState }

// Settings are the arguments that the backend gets.
func (r *RemoteState) Settings() map[string]json.RawMessage {
	settings := map[string]json.RawMessage{}
	for key, value := range r.Config {
		if !slices.Contains(ownSettings[r.Backend], key) {
			settings[key] = value
		}
	}
	if table, given := settings["lock_table"]; given && r.Backend == "s3" {
		delete(settings, "lock_table")
		settings["dynamodb_table"] = table
	}
	return settings
}

// OwnSettings are the arguments that Terragrunt keeps to itself.
func (r *RemoteState) OwnSettings() map[string]json.RawMessage {
	own := maps.Clone(r.Config)
	maps.DeleteFunc(own, func(key string, _ json.RawMessage) bool { return !slices.Contains(ownSettings[r.Backend], key) })
	return own
}

// GeneratorOf returns the label of the generate block that writes the file of that name, or "".
func (u *Unit) GeneratorOf(name string) string {
	for label, file := range u.config.Generate {
		if !file.Disable && filepath.Clean(file.Path) == name {
			return label
		}
	}
	return ""
}

// generated lists the files that Terragrunt writes into the working copy, the backend's among them.
func (u *Unit) generated() (files []generatedFile) {
	for _, name := range slices.Sorted(maps.Keys(u.config.Generate)) {
		if file := u.config.Generate[name]; !file.Disable {
			files = append(files, file)
		}
	}
	if state := u.config.RemoteState; state != nil && state.Generate != nil {
		files = append(files, *state.Generate)
	}
	return files
}
