resource "terraform_data" "same" { input = "a" }
resource "terraform_data" "edited" { input = { size = 2, password = "new-hunter2" } }
resource "terraform_data" "follower" { input = terraform_data.edited.output }
resource "terraform_data" "forced" { triggers_replace = "b" }
resource "terraform_data" "renamed" { input = "renamed" }
resource "terraform_data" "fresh" { input = "fresh" }
resource "terraform_data" "broken" {}
resource "terraform_data" "after" {}
moved {
  from = terraform_data.before
  to   = terraform_data.after
}
output "o" { value = 2 }
