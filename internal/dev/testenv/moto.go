package testenv

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Moto is an empty AWS emulator on a loopback port. Its account is 123456789012.
type Moto struct {
	URL string

	server *Server
}

// StartMoto starts a moto that lives as long as the test.
func StartMoto(t testing.TB) *Moto {
	t.Helper()
	server := StartServer(t, Env(t), Tool(t, "moto_server"), "-H", "127.0.0.1", "-p", "0")
	return &Moto{URL: server.WaitFor(`Running on (http://127\.0\.0\.1:\d+)\D`)[1], server: server}
}

// Env returns the variables to append to Env or Project.Env so that AWS calls reach this moto.
func (m *Moto) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + m.URL,
		// The provider reads bucket tags from <account>.127.0.0.1, which moto serves as a proxy.
		"HTTP_PROXY=" + m.URL,
	}
}

// Python runs a script whose boto3 clients talk to this moto, and returns its
// output without surrounding space. boto3 and json are already imported.
func (m *Moto) Python(t testing.TB, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Tool(t, "python"), "-I", "-")
	cmd.Stdin = strings.NewReader("import boto3, json\n" + script)
	cmd.Env = append(Env(t), m.Env()...)
	return strings.TrimSpace(mustSucceed(t, cmd).Stdout)
}

var (
	colour      = regexp.MustCompile("\x1b\\[[0-9;]*m")
	requestLine = regexp.MustCompile(`"(\S+ \S+) HTTP/[\d.]+" (\d+)`)
)

// Requests returns the requests served so far, oldest first, as "PUT /bucket/key 200".
func (m *Moto) Requests() []string {
	var requests []string
	for _, match := range requestLine.FindAllStringSubmatch(colour.ReplaceAllString(m.server.Log(), ""), -1) {
		requests = append(requests, match[1]+" "+match[2])
	}
	return requests
}
