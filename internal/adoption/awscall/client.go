// Package awscall makes the calls of known.Calls, as an aws provider block would: with its credentials, to its endpoints.
//
// It refuses a block with a setting that it cannot honour, and one whose account is not that of our own credentials.
// The accounts are not compared for a block that opts out of STS.
// No error holds a credential.
package awscall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
)

// Provider is what a Client must agree with.
type Provider struct {
	providercall.Setup
	// Region is the one that the provider has settled on.
	Region string
	// Account asks the provider whose credentials it has.
	Account func() (string, error)
}

// Client is safe for concurrent use.
type Client struct {
	// Account is "" where the block keeps the provider from asking for it.
	Account           string
	Partition, Region string

	credentials aws.CredentialsProvider
	http        *http.Client
	// endpoints are by the keys of known.APIs.
	endpoints   map[string]endpoint
	staysOffAWS bool
}

// Open signs in. Unless region is "", the calls go there in place of the provider's own region.
func Open(ctx context.Context, provider Provider, region string) (*Client, error) {
	block, err := readBlock(provider)
	if err != nil {
		return nil, err
	}
	cfg, err := block.access.Load(ctx)
	if err != nil {
		return nil, errors.New("the AWS configuration cannot be loaded") // The SDK's error may quote a file of credentials.
	}
	c := &Client{Region: cmp.Or(region, provider.Region), credentials: cfg.Credentials}
	c.Partition, err = partitionOf(c.Region)
	if err != nil {
		return nil, err
	}
	c.endpoints, err = block.resolveAll(ctx, cfg, c.Partition, c.Region)
	if err != nil {
		return nil, err
	}
	c.http, err = awsaccess.ClientWithoutRedirects(cfg)
	if err != nil {
		return nil, err
	}
	if block.avoidsSTS {
		if _, err := c.credentials.Retrieve(ctx); err != nil {
			return nil, signInFailure(err)
		}
		c.staysOffAWS = len(block.endpoints) > 0
		for _, at := range c.endpoints {
			c.staysOffAWS = c.staysOffAWS || at.isCustom
		}
		return c, nil
	}
	identity, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)
	if err != nil {
		return nil, signInFailure(err)
	}
	c.Account = aws.ToString(identity.Account)
	theirs, err := provider.Account()
	if err != nil || theirs == "" {
		return nil, errors.New("the provider cannot tell which account it uses")
	}
	if theirs != c.Account {
		return nil, fmt.Errorf("the provider uses account %s, but its settings lead tfsurgeon to account %s", theirs, c.Account)
	}
	return c, nil
}

// signInFailure keeps only the code, since the SDK's error may quote what a credential_process printed.
func signInFailure(err error) error {
	if refusal, isRefusal := errors.AsType[smithy.APIError](err); isRefusal {
		return fmt.Errorf("signing in was refused: %s", refusal.ErrorCode())
	}
	return errors.New("no credentials were found, or STS did not answer")
}

// withoutSecrets keeps the first line alone, since AWS goes on to quote a request whose signature it rejects.
func withoutSecrets(message string, credentials aws.Credentials) string {
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	for _, secret := range []string{credentials.SessionToken, credentials.SecretAccessKey, credentials.AccessKeyID} {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "(sensitive)")
		}
	}
	return message
}
