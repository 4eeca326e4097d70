tfmigrate {
  migration_dir = "migrations"
  history {
    storage "gcs" {
      bucket = "states"
      name   = "history.json"
    }
  }
}
