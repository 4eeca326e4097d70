package s3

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
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

type clients struct {
	s3       *s3.Client
	dynamodb *dynamodb.Client
}

// connect builds the clients at first use. A failure is not remembered.
func (b *bucket) connect(ctx context.Context) (*clients, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.clients != nil {
		return b.clients, nil
	}
	cfg, err := b.access.load(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot load the AWS configuration: %w", err)
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, failure("get AWS credentials", err)
	}
	if err := b.access.checkAccount(ctx, cfg); err != nil {
		return nil, err
	}
	b.clients = &clients{s3.NewFromConfig(cfg), dynamodb.NewFromConfig(cfg)}
	return b.clients, nil
}

func (a access) load(ctx context.Context) (aws.Config, error) {
	options := append(slices.Clone(a.options),
		config.WithDefaultRegion("us-east-1"), // its answer names the right one
		config.WithHTTPClient(a.network.client()),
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
	cfg.HTTPClient = bodiesWithoutWriteTo{cfg.HTTPClient} // only now, since a CA bundle needs the SDK's own client
	cfg.Credentials = a.webIdentity.credentials(cfg)
	cfg.Credentials = a.role.credentials(cfg)
	return cfg, nil
}

// configureService also reaches the clients that the credential chain builds for itself.
func (a access) configureService(_ string, options any) {
	switch o := options.(type) {
	case *s3.Options:
		o.BaseEndpoint = a.endpoint(a.endpoints.s3, o.BaseEndpoint)
		o.UsePathStyle = a.pathStyle
	case *dynamodb.Options:
		o.BaseEndpoint = a.endpoint(a.endpoints.dynamodb, o.BaseEndpoint)
	case *sts.Options:
		o.BaseEndpoint = a.endpoint(a.endpoints.sts, o.BaseEndpoint)
		o.Region = cmp.Or(a.stsRegion, o.Region)
	case *sso.Options:
		o.BaseEndpoint = a.endpoint(a.endpoints.sso, o.BaseEndpoint)
	}
}

// endpoint chooses between ours and what the SDK found by itself, in a profile or the process's variables.
func (a access) endpoint(ours string, found *string) *string {
	if ours != "" || a.ignoresEndpointURLs {
		return optional(ours)
	}
	return found
}

func (a access) retryer() aws.Retryer {
	standard := func(o *retry.StandardOptions) {
		o.MaxAttempts = a.maxRetries + 1
		o.RateLimiter = ratelimit.None // an unlock must not find the budget spent
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return backoff.Usual.Delay(attempt), nil })
	}
	if a.adaptiveRetries {
		return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) { o.StandardOptions = append(o.StandardOptions, standard) })
	}
	return retry.NewStandard(standard)
}

func (a access) checkAccount(ctx context.Context, cfg aws.Config) error {
	if len(a.allowedAccounts)+len(a.forbiddenAccounts) == 0 {
		return nil
	}
	identity, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)
	if err != nil {
		return failure("learn which AWS account the credentials belong to", err)
	}
	switch account := aws.ToString(identity.Account); {
	case slices.Contains(a.forbiddenAccounts, account):
		return fmt.Errorf("%w: the credentials belong to AWS account %s, which is in forbidden_account_ids", backend.ErrDenied, account)
	case len(a.allowedAccounts) > 0 && !slices.Contains(a.allowedAccounts, account):
		return fmt.Errorf("%w: the credentials belong to AWS account %s, which is not in allowed_account_ids", backend.ErrDenied, account)
	}
	return nil
}
