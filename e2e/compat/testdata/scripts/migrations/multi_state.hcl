migration "multi_state" "every_action" {
  from_dir             = "app"
  to_dir               = "data"
  from_workspace       = "staging"
  to_workspace         = "prod"
  from_skip_plan       = true
  to_skip_plan         = true
  force                = true
  allow_output_changes = true
  actions              = ["mv t.a t.a", "xmv t.* t.$1", "move t.* module.m.t.$1"]
}
