package testenv

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"
)

// What the stand-in for HCP Terraform answers to. The host's name never resolves, so only a host block leads there.
const (
	HCPHost         = "tfe.invalid"
	HCPOrganization = "acme"
	HCPProject      = "platform"
	HCPToken        = "dummy-hcp-token"
	// HCPOtherToken is another user's.
	HCPOtherToken = "dummy-other-token"
	// HCPBlindToken sees workspaces, but neither their states nor their variables.
	HCPBlindToken = "dummy-blind-token"
)

// HCP stands in for HCP Terraform's API, as far as states go. It runs no plans.
type HCP struct {
	// Address is the host and port, once it is started.
	Address string

	mu         sync.Mutex
	routes     *http.ServeMux
	workspaces map[string]*HCPWorkspace
	versions   []*hcpVersion
	intercept  func(http.ResponseWriter, *http.Request) bool
}

// HCPWorkspace is a workspace of HCPOrganization.
type HCPWorkspace struct {
	Name, Mode, TerraformVersion string
	Tags                         []string // NAME, or KEY=VALUE
	InProject                    bool
	Variables                    []HCPVariable
	Sets                         []HCPVariableSet
	// LockedBy is a user's ID, or "".
	LockedBy, LockReason string
	// Outputs are as the last upload described them.
	Outputs string

	current, pending *hcpVersion
}

// State is the current version's content, or nil.
func (w *HCPWorkspace) State() []byte {
	if w.current == nil {
		return nil
	}
	return w.current.content
}

// HCPVariable is a Terraform variable, unless Env is set.
type HCPVariable struct {
	Key, Value          string
	Env, HCL, Sensitive bool
}

// HCPVariableSet applies to its workspace alone, unless it is Global.
type HCPVariableSet struct {
	Name             string
	Global, Priority bool
	Variables        []HCPVariable
}

// NewHCP returns an organization with no workspaces.
func NewHCP() *HCP {
	h := &HCP{routes: http.NewServeMux(), workspaces: map[string]*HCPWorkspace{}}
	h.routeWorkspaces()
	h.routeStates()
	return h
}

// StartHCP starts a stand-in that lives as long as the test.
func StartHCP(t testing.TB) *HCP {
	h := NewHCP()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	h.Address = server.Listener.Addr().String()
	return h
}

// HCPConfig is a CLI configuration that leads HCPHost to address, with HCPToken.
func HCPConfig(address string) string {
	return fmt.Sprintf(`host %[1]q {
  services = { "tfe.v2" = %[2]q, "tfe.v2.1" = %[2]q, "state.v2" = %[2]q }
}
credentials %[1]q {
  token = %[3]q
}
`, HCPHost, "http://"+address+"/api/v2/", HCPToken)
}

// HCPEnv returns the variables to append to Env so that HCPHost is the stand-in at address.
func HCPEnv(t testing.TB, address string) []string {
	t.Helper()
	path := Getenv(Env(t), "TF_CLI_CONFIG_FILE")
	mirror, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, append(mirror, HCPConfig(address)...), 0o600))
	return []string{"TF_CLI_CONFIG_FILE=" + path}
}

// HCPURL names a workspace's state.
func HCPURL(workspace string) string {
	return "tfe://" + HCPHost + "/" + HCPOrganization + "/" + workspace
}

// HCPBlock is a block of the kind "cloud" or "remote", with the given arguments in its workspaces block.
func HCPBlock(kind, workspaces string) string {
	if kind == "remote" {
		kind = `backend "remote"`
	}
	return fmt.Sprintf("%s {\nhostname = %q\norganization = %q\nworkspaces {\n%s\n}\n}", kind, HCPHost, HCPOrganization, workspaces)
}

// Workspace creates a workspace if need be, and hands it to use, unless that is nil.
func (h *HCP) Workspace(name string, use func(*HCPWorkspace)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	w := h.ensure(name)
	if use != nil {
		use(w)
	}
}

// Has reports whether a workspace exists.
func (h *HCP) Has(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.workspaces[name] != nil
}

// Put stores a state, whoever holds the lock.
func (h *HCP) Put(name string, state []byte) {
	h.Workspace(name, func(w *HCPWorkspace) {
		w.current = h.newVersion(w)
		w.current.fill(slices.Clone(state))
		w.current.status = "finalized"
	})
}

// Intercept shows each request to a function, which reports whether it has answered. nil ends that.
func (h *HCP) Intercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intercept = intercept
}

func (h *HCP) ensure(name string) *HCPWorkspace {
	if h.workspaces[name] == nil {
		h.workspaces[name] = &HCPWorkspace{Name: name, Mode: "local", TerraformVersion: "latest"}
	}
	return h.workspaces[name]
}

func (h *HCP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	intercept := h.intercept
	h.mu.Unlock()
	if intercept == nil || !intercept(w, r) {
		h.routes.ServeHTTP(w, r)
	}
}

// Answer serves a request past any interception.
func (h *HCP) Answer(w http.ResponseWriter, r *http.Request) { h.routes.ServeHTTP(w, r) }
