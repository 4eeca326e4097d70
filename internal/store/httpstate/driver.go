package httpstate

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// Driver is the http backend.
var Driver = backend.Driver{
	Type: "http", Schemes: []string{"https", "http"}, FromURL: fromURL, Open: open,
	Secrets: []string{"password", "client_private_key_pem", "headers"},
}

func fromURL(u *url.URL) (*backend.Settings, error) {
	s := backend.NewSettings(nil)
	address := *u
	address.User = nil
	s.Set("address", address.String())
	if u.User != nil {
		s.Set("username", u.User.Username())
	}
	if password, set := u.User.Password(); set {
		s.Set("password", password)
	}
	return s, nil
}

func variable(key string) string { return "TF_HTTP_" + strings.ToUpper(key) }

func open(s *backend.Settings) (backend.Workspaces, error) {
	text := func(key string) string { return s.Text(key, variable(key)) }
	seconds := func(key string, fallback int) time.Duration {
		return time.Duration(s.Int(key, fallback, variable(key))) * time.Second
	}
	c := &client{
		username: text("username"), password: text("password"), headers: s.Map("headers"),
		retries: s.Int("retry_max", 2, variable("retry_max")), waitMin: seconds("retry_wait_min", 1), waitMax: seconds("retry_wait_max", 30),
		idleLimit: time.Minute, proxies: rest.Proxies(s),
	}
	state := &store{client: c}
	var errs [4]error
	state.update, errs[0] = newEndpoint("address", text("address"), cmp.Or(text("update_method"), http.MethodPost))
	if state.update.url == nil {
		return nil, cmp.Or(errs[0], errors.New("address is not set, nor is TF_HTTP_ADDRESS"))
	}
	lockAddress := text
	if s.Bare && !sameState(s.Getenv(variable("address")), state.update.url) {
		lockAddress = func(key string) string { return s.Text(key) } // The environment's lock is another state's.
	}
	state.lock, errs[1] = newEndpoint("lock_address", lockAddress("lock_address"), cmp.Or(text("lock_method"), "LOCK"))
	state.unlock, errs[2] = newEndpoint("unlock_address", lockAddress("unlock_address"), cmp.Or(text("unlock_method"), "UNLOCK"))
	c.tls, errs[3] = tlsConfig(s.Bool("skip_cert_verification", false), text("client_ca_certificate_pem"), text("client_certificate_pem"), text("client_private_key_pem"))
	if s.Bare {
		switch lock := s.Take("lock"); {
		case lock == "":
			state.lockingUnstated = state.lock.url == nil
		case lock != "false" || state.lock.url != nil:
			return nil, errors.New("give either lock_address and unlock_address, or lock=false")
		}
	}
	return single{state}, errors.Join(errs[:]...)
}

// endpoint has no url if it is not configured.
type endpoint struct {
	method string
	url    *url.URL
}

func newEndpoint(key, address, method string) (endpoint, error) {
	if address == "" {
		return endpoint{}, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return endpoint{}, fmt.Errorf("%s must be a whole http:// or https:// URL", key)
	}
	return endpoint{method, u}, nil
}

func sameState(address string, u *url.URL) bool {
	other, err := url.Parse(address)
	return err == nil && location(other) == location(u)
}

// location is the address in one spelling, without credentials. A location's query holds
// settings, so an address with a query of its own is repeated there.
func location(address *url.URL) string {
	u := secret.PublicURL(address)
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
	u.Path = cmp.Or(u.Path, "/")
	u.Fragment = ""
	u.ForceQuery = false
	if u.RawQuery != "" {
		u.RawQuery = url.Values{"address": {u.String()}}.Encode()
	}
	return u.String()
}

func tlsConfig(skipVerification bool, ca, certificate, key string) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: skipVerification}
	if ca != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(ca)) {
			return nil, errors.New("client_ca_certificate_pem holds no PEM certificate")
		}
	}
	if certificate != "" || key != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
		if err != nil {
			return nil, fmt.Errorf("client_certificate_pem and client_private_key_pem must be a matching pair: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// single is the backend's one workspace.
type single struct{ state *store }

func (single) List(context.Context) ([]string, error) { return []string{backend.DefaultWorkspace}, nil }

func (s single) Store(workspace string) (backend.Store, error) {
	if workspace != backend.DefaultWorkspace {
		return nil, fmt.Errorf("the http backend keeps one state, so it cannot have a workspace %q", workspace)
	}
	return s.state, nil
}
