//go:build unix

package main

var cases = []benchCase{
	{name: "list", command: []string{"tfsurgeon", "list"}},
	{name: "terraform state list", command: []string{"terraform", "state", "list"}},
	{name: "tofu state list", command: []string{"tofu", "state", "list"}},
	{name: "jq list", command: []string{"jq", "-r", `.resources[] | "\(.module).\(.type).\(.name)[\(.instances[].index_key)]"`, "terraform.tfstate"}},
}

var targets = []target{
	{"list", "terraform state list", 1.0 / 4},
	{"list", "", 2},
}
