package consul_test

import (
	"crypto/rand"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

func resolve(t *testing.T, url string) locate.Target {
	t.Helper()
	target, err := locate.Resolve(locate.Options{Dir: t.TempDir(), State: url, Create: true})
	must(t, err)
	return target
}

func open(t *testing.T, url string) backend.Store {
	t.Helper()
	return resolve(t, url).Store
}

var must = backendtest.Must

func TestConformance(t *testing.T) {
	t.Parallel()
	server := testenv.StartConsul(t)
	for name, query := range map[string]string{"plain": "", "gzip": "?gzip=true"} {
		t.Run(name, func(t *testing.T) {
			backendtest.Run(t, func(t *testing.T) backendtest.Subject {
				path := "team/" + rand.Text()
				return backendtest.Subject{
					Open:   func() backend.Store { return open(t, server.URL(path)+query) },
					Tamper: func(data []byte) { server.Do(t, "PUT", "kv/"+path, string(data)) },
				}
			})
		})
	}
}
