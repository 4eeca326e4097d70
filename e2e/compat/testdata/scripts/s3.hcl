tfmigrate {
  migration_dir = "migrations"
  history {
    storage "s3" {
      bucket                      = "states"
      key                         = "history.json"
      region                      = "us-east-1"
      endpoint                    = "http://s3.invalid"
      access_key                  = "testing"
      secret_key                  = "testing"
      profile                     = "ci"
      role_arn                    = "arn:aws:iam::123456789012:role/ci"
      kms_key_id                  = "alias/states"
      skip_credentials_validation = true
      skip_metadata_api_check     = true
      force_path_style            = true
    }
  }
}
