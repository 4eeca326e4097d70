package consul

import (
	"strconv"

	"github.com/hashicorp/consul/api"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// configFromEnvironment adds the backend's own variables to those of the process, which are all that Consul's client reads.
func configFromEnvironment(s *backend.Settings) *api.Config {
	config := api.DefaultConfig()
	for variable, field := range map[string]*string{
		api.HTTPAddrEnvName:      &config.Address,
		api.HTTPTokenFileEnvName: &config.TokenFile,
		api.HTTPNamespaceEnvName: &config.Namespace,
		api.HTTPPartitionEnvName: &config.Partition,
		api.HTTPTLSServerName:    &config.TLSConfig.Address,
		api.HTTPCAFile:           &config.TLSConfig.CAFile,
		api.HTTPCAPath:           &config.TLSConfig.CAPath,
		api.HTTPClientCert:       &config.TLSConfig.CertFile,
		api.HTTPClientKey:        &config.TLSConfig.KeyFile,
	} {
		if s.Overrides(variable) {
			*field = s.Getenv(variable)
		}
	}
	if config.Address == "" {
		config.Address = "127.0.0.1:8500" // the client's default
	}
	if s.Overrides(api.HTTPSSLEnvName) {
		config.Scheme = "http"
		secure, _ := strconv.ParseBool(s.Getenv(api.HTTPSSLEnvName)) // The client too takes a bad value for false.
		if secure {
			config.Scheme = "https"
		}
	}
	if s.Overrides(api.HTTPSSLVerifyEnvName) {
		verify, err := strconv.ParseBool(s.Getenv(api.HTTPSSLVerifyEnvName))
		config.TLSConfig.InsecureSkipVerify = err == nil && !verify
	}
	return config
}
