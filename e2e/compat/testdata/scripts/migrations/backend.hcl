migration "backend" "one_workspace" {
  source       = "app"
  destination  = "s3://states/app"
  workspace    = "staging"
  to_workspace = "prod"
  overwrite    = true
  skip_plan    = true
}
