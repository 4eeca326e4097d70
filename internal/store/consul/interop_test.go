package consul_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// startWithACLs returns a cluster that denies everything to those without its token.
func startWithACLs(t *testing.T) *testenv.Consul {
	const token = "5b0c7a52-9d6e-4f0a-8f53-1c2d3e4f5a6b"
	server := testenv.StartConsul(t, fmt.Sprintf(`acl { enabled=true default_policy="deny" tokens { master=%q agent=%[1]q } }`, token))
	server.Token = token
	return server
}

func TestInterop(t *testing.T) {
	t.Parallel()
	server := startWithACLs(t)
	backendtest.Interop(t, backendtest.Remote{
		Block: fmt.Sprintf("backend \"consul\" {\naddress = %q\npath = \"team/app\"\n}", server.Address),
		URL:   server.URL("team/app"), Pattern: server.URL("team/**"), Prefix: server.URL("team/moved/"),
		Env: []string{"CONSUL_HTTP_TOKEN=" + server.Token}, Secrets: []string{server.Token},
	})
}

func TestFormatsWithTerraform(t *testing.T) {
	t.Parallel()
	server := testenv.StartConsul(t)
	for _, c := range []struct {
		gzip          bool
		words, chunks int
	}{{gzip: true, words: 1}, {words: 12_000, chunks: 2}, {gzip: true, words: 20_000, chunks: 2}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			t.Parallel()
			path, text := rand.Text(), new(strings.Builder)
			for range c.words { // The state holds it twice, as input and output.
				text.WriteString(rand.Text())
			}
			const resource = `resource "terraform_data" %q { input = file("text") }`
			p := testenv.NewProject(t, "terraform", map[string]string{
				"backend.tf": fmt.Sprintf("terraform {\nbackend \"consul\" {\naddress = %q\npath = %q\ngzip = %t\n}\n}\n", server.Address, path, c.gzip),
				"main.tf":    fmt.Sprintf(resource, "old"),
				"text":       text.String(),
			})
			wantFormat := func(writer string) {
				t.Helper()
				first, chunks := path, chunkKeys(t, server, path)
				if len(chunks) > 0 {
					first = chunks[0]
				}
				if gzipped := isGzipped(t, server, first); gzipped != c.gzip || len(chunks) != c.chunks {
					t.Fatalf("%s left gzip=%t and the chunks %q", writer, gzipped, chunks)
				}
			}
			p.Init()
			p.MustRun("apply", "-auto-approve", "-no-color")
			wantFormat("Terraform")
			if !strings.Contains(p.MustSurgeon("pull").Stdout, text.String()) {
				t.Fatal("we did not read what Terraform wrote")
			}
			p.Write("main.tf", fmt.Sprintf(resource, "new"))
			// The URL does not mention gzip, so the state stays as it is stored.
			p.MustSurgeon("mv", "terraform_data.old", "terraform_data.new", "--yes", "--state", server.URL(path))
			wantFormat("tfsurgeon")
			p.MustRun("plan", "-detailed-exitcode", "-no-color")
		})
	}
}
