migration "state" "every_action" {
  dir                  = "app"
  workspace            = env.STAGE
  force                = true
  skip_plan            = true
  to_skip_plan         = true
  allow_output_changes = true
  actions = [
    "mv t.a 't.b[\"key\"]'",
    "xmv t.* module.m.t.$${1}",
    "rm t.a t.b",
    "import t.a id",
    "replace-provider registry.terraform.io/-/null hashicorp/null",
    "move t.a t.b t.b t.a",
    "move t.a[*] t.a --key-from name",
    "forget t.* --all-deposed",
    "forget t.a --deposed 1a2b3c4d",
    "rebind aws aws.west t.a",
    "set t.a name text --as-string --add --deposed 1a2b3c4d",
    "set t.a tags {} --as-json",
    "set t.a name --value-env VALUE --sensitive",
    "set t.a name --value-file value.txt --keep-newline",
    "set t.a name --sensitive",
    "set --field -- t.a schema_version 1",
    "unset t.a name --remove --deposed 1a2b3c4d",
    "unset t.a private --field",
    "unset t.a name --sensitive",
    "taint t.a t.b",
    "untaint t.a t.b",
    "promote t.a --deposed 1a2b3c4d",
    "adopt t.a id --mode skeleton --provider aws.west --set name=text --like t.b --out more.tf",
    "adopt t.a id --max-rounds 3 --allow-unverified --allow-duplicate --unset-variables",
    "upgrade --provider github=integrations/github --flat",
  ]
}
