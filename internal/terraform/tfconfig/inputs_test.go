package tfconfig_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestInputsAreFollowedThroughLocalsAndModules(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.tf": `
locals {
  name  = "${local.stage}-app"
  stage = var.stage
  fixed = "x"
}
data "x_zones" "all" { region = var.region }
module "app" {
  source   = "./app"
  for_each = var.apps
  name     = local.name
}
resource "x_net" "a" {
  count = length(data.x_zones.all.names)
  name  = local.fixed
  peer  = module.app["one"].name
  dynamic "rule" {
    for_each = var.rules
    content { port = rule.value }
  }
  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}`,
		"app/main.tf.json": `{"resource": {"x_vm": {"a": {"name": "${var.name}", "size": "${var.size}"}}}, "output": {"name": {"value": "${x_vm.a.name}"}}}`,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := config.Graph()
	if err != nil {
		t.Fatal(err)
	}
	block := func(address string) *tfconfig.ResourceBlock {
		addr, _ := statefile.ParseAddr(address)
		return graph.Resources[addr.Config()]
	}
	net := block("x_net.a")
	vm := block(`module.app["one"].x_vm.a`)
	for _, c := range []struct {
		got  []tfconfig.Input
		want string
	}{
		{net.InstanceInputs(), "[data.x_zones.all var.region]"},
		{net.Inputs("name"), "[]"},
		{net.Inputs("peer"), "[var.stage]"},
		{net.Inputs("rule"), "[var.rules]"},
		{vm.InstanceInputs(), "[var.apps]"},
		{vm.Inputs("size"), "[]"},
		{vm.AllInputs(), "[var.stage]"},
	} {
		if got := fmt.Sprint(c.got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	if net.CreateProvisioner || !net.DestroyProvisioner {
		t.Errorf("the provisioner runs only on destroy: %+v", net)
	}
}
