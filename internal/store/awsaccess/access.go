// Package awsaccess reads how AWS is reached, and as whom, from the settings that the s3 backend and the aws provider share.
package awsaccess

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// Access is how the services are reached, and as whom.
type Access struct {
	// Endpoints are "" where the settings and their variables name none.
	Endpoints                          struct{ S3, DynamoDB, STS, SSO string }
	MaxRetries                         int
	AllowedAccounts, ForbiddenAccounts []string
	// IdleLimit is how long a connection may be silent. A whole request has no limit, since states can be large.
	IdleLimit time.Duration

	options             []func(*config.LoadOptions) error
	ignoresEndpointURLs bool
	stsRegion           string
	pathStyle           bool
	adaptiveRetries     bool
	network             network
	webIdentity         role
	// roles are assumed in order, each with the credentials of the one before.
	roles []role
}

// Quirks tell how older tools read the settings. Each is asked only where it matters, since it may have to run the tool. Nil means no.
type Quirks struct {
	// IgnoresEndpointURLs is about AWS_ENDPOINT_URL and its kin.
	IgnoresEndpointURLs func() bool
	// KeysOutrankProfile is about keys in the environment and the block's profile.
	KeysOutrankProfile func() bool
}

// Read takes the settings, and makes no request.
func Read(s *backend.Settings, quirks Quirks) (*Access, error) {
	// These turn off checks that we do not make, and signing in never calls IAM.
	s.Ignore("skip_credentials_validation", "skip_region_validation", "skip_requesting_account_id", "endpoints.iam", "iam_endpoint")
	a := &Access{
		stsRegion:       s.Text("sts_region"),
		pathStyle:       s.Bool("use_path_style", s.Bool("force_path_style", false)),
		MaxRetries:      max(s.Int("max_retries", 5), 0),
		AllowedAccounts: s.List("allowed_account_ids"), ForbiddenAccounts: s.List("forbidden_account_ids"),
		IdleLimit: 20 * time.Second,
	}
	return a, errors.Join(a.readEndpoints(s, quirks), a.readOptions(s, quirks), a.network.read(s), a.AddRole(s), a.webIdentity.readWebIdentity(s))
}

// AddRole puts the settings' assume_role, if they have one, at the end of the chain.
func (a *Access) AddRole(s *backend.Settings) error {
	var assumed role
	err := assumed.readAssumed(s)
	a.roles = append(a.roles, assumed)
	return err
}

func (a *Access) readEndpoints(s *backend.Settings, quirks Quirks) error {
	if s.Getenv("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL_DYNAMODB", "AWS_ENDPOINT_URL_STS") != "" {
		a.ignoresEndpointURLs = quirks.IgnoresEndpointURLs != nil && quirks.IgnoresEndpointURLs()
	}
	var errs [4]error
	a.Endpoints.S3, errs[0] = a.readEndpoint(s, "s3", s.Text("endpoint"))
	a.Endpoints.DynamoDB, errs[1] = a.readEndpoint(s, "dynamodb", s.Text("dynamodb_endpoint"))
	a.Endpoints.STS, errs[2] = a.readEndpoint(s, "sts", s.Text("sts_endpoint"))
	a.Endpoints.SSO, errs[3] = a.readEndpoint(s, "sso", "")
	return errors.Join(errs[:]...)
}

// readEndpoint returns one spelling for each endpoint, since that of S3 is part of a location.
func (a *Access) readEndpoint(s *backend.Settings, service, olderSetting string) (string, error) {
	name := strings.ToUpper(service)
	variables := []string{"AWS_ENDPOINT_URL_" + name, "AWS_" + name + "_ENDPOINT", "AWS_ENDPOINT_URL"}
	switch {
	case a.ignoresEndpointURLs:
		variables = variables[1:2]
	case strings.EqualFold(s.Getenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"), "true"):
		variables = variables[:2]
	}
	return ParseEndpoint(service, cmp.Or(s.Text("endpoints."+service), olderSetting, s.Getenv(variables...)))
}

// ParseEndpoint gives a URL with no final slash, or "" for "".
func ParseEndpoint(service, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || (u.Scheme != "http" && u.Scheme != "https") {
		return "", fmt.Errorf("the %s endpoint must be an http or https URL without a user or a query", service)
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + host + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// readOptions takes the settings that the SDK's own loader understands. It reads the process's variables itself, but not s.Env.
func (a *Access) readOptions(s *backend.Settings, quirks Quirks) error {
	when := func(given bool, option config.LoadOptionsFunc) {
		if given {
			a.options = append(a.options, option)
		}
	}
	when(true, config.WithRegion(s.Text("region", "AWS_REGION", "AWS_DEFAULT_REGION")))
	when(true, config.WithEC2IMDSEndpoint(s.Text("ec2_metadata_service_endpoint", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_METADATA_URL")))
	when(s.Bool("skip_metadata_api_check", false) || strings.EqualFold(s.Getenv("AWS_EC2_METADATA_DISABLED"), "true"), config.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	when(s.Bool("use_fips_endpoint", false, "AWS_USE_FIPS_ENDPOINT"), config.WithUseFIPSEndpoint(aws.FIPSEndpointStateEnabled))
	when(s.Bool("use_dualstack_endpoint", false, "AWS_USE_DUALSTACK_ENDPOINT"), config.WithUseDualStackEndpoint(aws.DualStackEndpointStateEnabled))
	files := filePaths(s, "shared_config_files", s.Getenv("AWS_SHARED_CONFIG_FILE", "AWS_CONFIG_FILE"))
	when(files != nil, config.WithSharedConfigFiles(files))
	files = filePaths(s, "shared_credentials_files", s.Text("shared_credentials_file", "AWS_SHARED_CREDENTIALS_FILE"))
	when(files != nil, config.WithSharedCredentialsFiles(files))

	identity, err := readIdentity(s, quirks)
	if err != nil {
		return err
	}
	a.options = append(a.options, identity...)
	switch strings.ToLower(s.Text("ec2_metadata_service_endpoint_mode")) {
	case "":
	case "ipv4":
		when(true, config.WithEC2IMDSEndpointMode(imds.EndpointModeStateIPv4))
	case "ipv6":
		when(true, config.WithEC2IMDSEndpointMode(imds.EndpointModeStateIPv6))
	default:
		return errors.New("ec2_metadata_service_endpoint_mode must be IPv4 or IPv6")
	}
	mode, err := aws.ParseRetryMode(cmp.Or(s.Text("retry_mode", "AWS_RETRY_MODE"), "standard"))
	if err != nil {
		return errors.New("retry_mode must be standard or adaptive")
	}
	a.adaptiveRetries = mode == aws.RetryModeAdaptive
	return nil
}

func filePaths(s *backend.Settings, key, fallback string) (paths []string) {
	names := s.List(key)
	if len(names) == 0 && fallback != "" {
		names = []string{fallback}
	}
	for _, name := range names {
		paths = append(paths, filePath(s, name))
	}
	return paths
}

// filePath expands variables and a leading "~", as Terraform does for these settings.
func filePath(s *backend.Settings, name string) string {
	return rest.FilePath(s.Dir, os.Expand(name, func(variable string) string { return s.Getenv(variable) }))
}

func readDuration(s *backend.Settings, key string) (time.Duration, error) {
	duration, err := time.ParseDuration(cmp.Or(s.Text(key), "0"))
	if err != nil {
		return 0, fmt.Errorf(`%s must be a duration, such as "1h"`, key)
	}
	return duration, nil
}
