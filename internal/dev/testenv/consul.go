package testenv

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

// Consul is a new single-node cluster on loopback ports, with its data in memory.
type Consul struct {
	Address string // host:port of its HTTP API
	// Token is sent by Do. Set it if the configuration turns ACLs on.
	Token string
}

// StartConsul starts an agent that lives as long as the test. Each config is more of its HCL.
func StartConsul(t testing.TB, config ...string) *Consul {
	t.Helper()
	consul := Tool(t, "consul")
	// Consul cannot choose its own ports, and another process may take ours first.
	for range 5 {
		ports := freePorts(t, 3)
		args := []string{"agent", "-dev", "-bind", "127.0.0.1", "-client", "127.0.0.1", "-node", "test", "-hcl", fmt.Sprintf(
			"disable_update_check=true connect{enabled=false} ports{http=%d serf_lan=%d server=%d dns=-1 grpc=-1 serf_wan=-1}", ports[0], ports[1], ports[2])}
		for _, hcl := range config {
			args = append(args, "-hcl", hcl)
		}
		server := StartServer(t, Env(t), consul, args...)
		// A session needs the node's health check, which the leader registers when the node joins.
		if server.WaitFor(`(marking health alive)|address already in use`)[1] != "" {
			time.Sleep(100 * time.Millisecond) // That line comes just before.
			return &Consul{Address: fmt.Sprintf("127.0.0.1:%d", ports[0])}
		}
		t.Log(server.Log())
	}
	t.Fatal("Consul did not start")
	return nil
}

func freePorts(t testing.TB, count int) (ports []int) {
	t.Helper()
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// URL is tfsurgeon's name for the state at path.
func (c *Consul) URL(path string) string { return "consul://" + c.Address + "/" + path }

// Do calls the API below /v1/, and returns the answer's body, which is empty for a missing key.
func (c *Consul) Do(t testing.TB, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+c.Address+"/v1/"+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("X-Consul-Token", c.Token)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
		t.Fatalf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return string(answer)
}
