package consul_test

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/consul"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

func TestLocation(t *testing.T) {
	for _, c := range []struct {
		url, want string
		env       []string
	}{
		{url: "consul://me:pw@KV.test:8500/a/b?access_token=t&gzip=true&lock=false", want: "consul://kv.test:8500/a/b"},
		{url: "consul:///a%20b", env: []string{"CONSUL_HTTP_ADDR=https://kv.test:8501"}, want: "consul://kv.test:8501/a%20b?scheme=https"},
		{url: "consul://kv.test/a", env: []string{"CONSUL_HTTP_SSL=true", "CONSUL_NAMESPACE=n"}, want: "consul://kv.test/a?namespace=n&scheme=https"},
		{url: "consul://kv.test/a?workspace=w&datacenter=d", want: "consul://kv.test/a?datacenter=d&workspace=w"},
		{url: "consul:///a?address=https://kv.test/prefix", want: "consul:///a?address=https%3A%2F%2Fkv.test%2Fprefix"},
	} {
		t.Run(c.url, func(t *testing.T) {
			testenv.Setenv(t, c.env)
			for _, url := range []string{c.url, c.want} {
				if got := open(t, url).Location(); got != c.want {
					t.Errorf("%s is at %s, want %s", url, got, c.want)
				}
			}
		})
	}
}

func TestOwnEnvironment(t *testing.T) {
	testenv.Setenv(t, []string{"CONSUL_HTTP_ADDR=process.test:1"})
	s := backendtest.BlockSettings(t, `{"path":"a"}`, backend.Tool{})
	s.Env = map[string]string{"CONSUL_HTTP_ADDR": "unit.test:2", "CONSUL_HTTP_SSL": "true"}
	if got, err := backendtest.Location(consul.Driver, s); got != "consul://unit.test:2/a?scheme=https" {
		t.Error(got, err)
	}
}

func TestBadSettings(t *testing.T) {
	for url, want := range map[string]string{
		"consul://kv.test":                       "needs a path",
		"consul://kv.test//a":                    "slash",
		"consul://kv.test/a?scheme=ftp":          "http or https",
		"consul://kv.test/a?lock=maybe":          "true or false",
		"consul://kv.test/a?dc=x":                "does not implement",
		"consul:///a?address=me:hunter2@kv.test": "http_auth",
	} {
		if _, err := locate.Resolve(locate.Options{State: url}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v; want %q", url, err, want)
		}
	}
}
