package s3

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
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
	cfg, err := b.access.Load(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot load the AWS configuration: %w", err)
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, failure("get AWS credentials", err)
	}
	if err := checkAccount(ctx, b.access, cfg); err != nil {
		return nil, err
	}
	b.clients = &clients{s3.NewFromConfig(cfg), dynamodb.NewFromConfig(cfg)}
	return b.clients, nil
}

func checkAccount(ctx context.Context, a *awsaccess.Access, cfg aws.Config) error {
	if len(a.AllowedAccounts)+len(a.ForbiddenAccounts) == 0 {
		return nil
	}
	identity, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)
	if err != nil {
		return failure("learn which AWS account the credentials belong to", err)
	}
	switch account := aws.ToString(identity.Account); {
	case slices.Contains(a.ForbiddenAccounts, account):
		return fmt.Errorf("%w: the credentials belong to AWS account %s, which is in forbidden_account_ids", backend.ErrDenied, account)
	case len(a.AllowedAccounts) > 0 && !slices.Contains(a.AllowedAccounts, account):
		return fmt.Errorf("%w: the credentials belong to AWS account %s, which is not in allowed_account_ids", backend.ErrDenied, account)
	}
	return nil
}
