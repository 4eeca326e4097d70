tfmigrate {
  migration_dir              = "migrations"
  is_backend_terraform_cloud = true
  history {
    storage "local" {
      path = "history.json"
    }
  }
}
