package locate_test

import (
	"net/url"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

func TestEachBackendLaysOutATreeItsOwnWay(t *testing.T) {
	blue := url.Values{"workspace": {"blue"}}
	for _, c := range []struct {
		container, below string
		listed           backend.Stored
	}{
		{"s3://b/new", "s3://b/new/net/terraform.tfstate", backend.Stored{Name: "env:/blue/net/terraform.tfstate"}},
		{"s3://b?workspace_key_prefix=ws", "s3://b/net/terraform.tfstate?workspace_key_prefix=ws", backend.Stored{Name: "ws/blue/net/terraform.tfstate"}},
		{"azurerm://a/c/new/", "azurerm://a/c/new/net/terraform.tfstate", backend.Stored{Name: "net/terraform.tfstateenv:blue"}},
		{"gs://b/new", "gs://b/new/net", backend.Stored{Name: "net/blue.tfstate", Path: "net", Query: blue}},
		{"consul://h/new", "consul://h/new/net/terraform.tfstate", backend.Stored{Name: "net/terraform.tfstate-env:blue", Path: "net/terraform.tfstate", Query: blue}},
		{"pg://h/db/new", "pg://h/db?schema_name=new_net", backend.Stored{Name: "net/blue", Query: blue}},
	} {
		container, err := locate.ContainerOf(locate.Options{State: c.container})
		if err != nil {
			t.Fatal(err)
		}
		want := backend.Spot{Path: "net/terraform.tfstate", Workspace: "blue"}
		if got := container.SpotOf(c.listed); got != want {
			t.Errorf("%s in %s: got %v", c.listed.Name, c.container, got)
		}
		stored, err := container.Below(want.Path)
		if got := container.URL(stored); err != nil || got != c.below {
			t.Errorf("below %s: want %s, got %s, %v", c.container, c.below, got, err)
		}
	}
}
