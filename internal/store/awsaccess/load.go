package awsaccess

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
)

// Load gives the SDK's configuration. Credentials are fetched when they are first used.
func (a *Access) Load(ctx context.Context) (aws.Config, error) {
	options := append(slices.Clone(a.options),
		config.WithDefaultRegion("us-east-1"), // its answer names the right one
		config.WithHTTPClient(a.network.client(a.IdleLimit)),
		config.WithRetryer(a.retryer),
		config.WithLogger(logging.Nop{}),
		config.WithServiceOptions(a.configureService),
		// Uploads bring their own checksum. Many compatible stores refuse the SDK's.
		config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired),
	)
	if a.network.caBundle != "" {
		bundle, err := os.ReadFile(a.network.caBundle)
		if err != nil {
			return aws.Config{}, fmt.Errorf("custom_ca_bundle: %w", err)
		}
		options = append(options, config.WithCustomCABundle(bytes.NewReader(bundle)))
	}
	cfg, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return cfg, err
	}
	cfg.HTTPClient = BodiesWithoutWriteTo{cfg.HTTPClient} // only now, since a CA bundle needs the SDK's own client
	cfg.Credentials = a.webIdentity.credentials(cfg)
	for _, role := range a.roles {
		cfg.Credentials = role.credentials(cfg)
	}
	return cfg, nil
}

// configureService also reaches the clients that the credential chain builds for itself.
func (a *Access) configureService(_ string, options any) {
	switch o := options.(type) {
	case *s3.Options:
		o.BaseEndpoint = a.endpoint(a.Endpoints.S3, o.BaseEndpoint)
		o.UsePathStyle = a.pathStyle
	case *dynamodb.Options:
		o.BaseEndpoint = a.endpoint(a.Endpoints.DynamoDB, o.BaseEndpoint)
	case *sts.Options:
		o.BaseEndpoint = a.endpoint(a.Endpoints.STS, o.BaseEndpoint)
		o.Region = cmp.Or(a.stsRegion, o.Region)
		if o.BaseEndpoint != nil { // The SDK refuses both together, and Terraform lets the endpoint win.
			o.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
		}
	case *sso.Options:
		o.BaseEndpoint = a.endpoint(a.Endpoints.SSO, o.BaseEndpoint)
	}
}

// endpoint chooses between ours and what the SDK found by itself, in a profile or the process's variables.
func (a *Access) endpoint(ours string, found *string) *string {
	if ours != "" || a.ignoresEndpointURLs {
		return Optional(ours)
	}
	return found
}

func (a *Access) retryer() aws.Retryer {
	standard := func(o *retry.StandardOptions) {
		o.MaxAttempts = a.MaxRetries + 1
		o.RateLimiter = ratelimit.None // an unlock must not find the budget spent
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return backoff.Usual.Delay(attempt), nil })
	}
	if a.adaptiveRetries {
		return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) { o.StandardOptions = append(o.StandardOptions, standard) })
	}
	return retry.NewStandard(standard)
}

// Optional is nil for "", which the SDK would otherwise send.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
