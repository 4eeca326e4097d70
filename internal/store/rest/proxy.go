package rest

import (
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Proxies returns those that the backend's environment names.
func Proxies(s *backend.Settings) httpproxy.Config {
	return httpproxy.Config{
		HTTPProxy:  s.Getenv("HTTP_PROXY", "http_proxy"),
		HTTPSProxy: s.Getenv("HTTPS_PROXY", "https_proxy"),
		NoProxy:    s.Getenv("NO_PROXY", "no_proxy"),
	}
}

// Through returns an http.Transport's Proxy function.
func Through(proxies httpproxy.Config) func(*http.Request) (*url.URL, error) {
	choose := proxies.ProxyFunc()
	return func(request *http.Request) (*url.URL, error) { return choose(request.URL) }
}
