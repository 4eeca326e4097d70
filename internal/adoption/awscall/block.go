package awscall

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// irrelevant are the provider's arguments that change neither where a call goes nor who makes it.
var irrelevant = []string{
	"default_tags", "ignore_tags", "tag_policy_compliance", "user_agent", "max_retries", "token_bucket_rate_limiter_capacity",
	"s3_use_path_style", "s3_us_east_1_regional_endpoint",
}

// block is a provider block, with its environment.
type block struct {
	settings *backend.Settings
	access   *awsaccess.Access
	// endpoints are those of its endpoints blocks.
	endpoints map[string]string
	// avoidsSTS means that the provider never asks whose credentials it has.
	avoidsSTS bool
}

func readBlock(provider Provider) (*block, error) {
	var arguments map[string]json.RawMessage
	var repeated struct {
		Roles     []json.RawMessage   `json:"assume_role"`
		Endpoints []map[string]string `json:"endpoints"`
	}
	if json.Unmarshal(provider.Block, &arguments) != nil || json.Unmarshal(provider.Block, &repeated) != nil {
		return nil, errors.New("the provider block has an unknown form")
	}
	for _, name := range append([]string{"assume_role", "endpoints"}, irrelevant...) {
		delete(arguments, name)
	}
	env, err := overridesFor(provider.Env)
	if err != nil {
		return nil, err
	}
	b := &block{settings: backend.NewSettings(arguments)}
	b.settings.Dir = provider.Dir
	b.settings.Env = env
	b.avoidsSTS = b.settings.Bool("skip_credentials_validation", false) && b.settings.Bool("skip_requesting_account_id", false)
	b.endpoints, err = mergeEndpoints(repeated.Endpoints)
	if err != nil {
		return nil, err
	}
	b.settings.Set("region", provider.Region)
	b.settings.Set("max_retries", "2") // Discovery goes on without these calls, so it does not wait long for them.
	b.settings.Set("endpoints.sts", b.namedEndpoint("STS", "sts"))
	b.settings.Set("endpoints.sso", b.namedEndpoint("SSO", "sso"))
	b.access, err = awsaccess.Read(b.settings, awsaccess.Quirks{})
	for _, role := range repeated.Roles {
		err = errors.Join(err, b.access.AddRole(backend.NewSettings(map[string]json.RawMessage{"assume_role": role})))
	}
	if err != nil {
		return nil, err
	}
	err = b.settings.Err("aws")
	if unread, isUnread := errors.AsType[*backend.UnimplementedError](err); isUnread {
		return nil, fmt.Errorf("tfsurgeon does not know the provider's setting %s", strings.Join(unread.Keys, ", "))
	}
	return b, err
}

// overridesFor turns the process's environment into the provider's, as backend.Settings.Env does.
func overridesFor(providerEnv map[string]string) (map[string]string, error) {
	overrides := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		overrides[name] = ""
		// The SDK would follow it while signing in.
		if strings.HasPrefix(name, "AWS_ENDPOINT_URL") && value != "" && providerEnv[name] == "" {
			return nil, fmt.Errorf("%s is set for tfsurgeon and not for the provider", name)
		}
	}
	for name, value := range providerEnv {
		overrides[name] = value
	}
	return overrides, nil
}

func mergeEndpoints(blocks []map[string]string) (map[string]string, error) {
	merged := map[string]string{}
	for _, endpoints := range blocks {
		for name, address := range endpoints {
			if address == "" {
				continue
			}
			if merged[name] != "" && merged[name] != address {
				return nil, fmt.Errorf("the provider block has two endpoints for %s", name)
			}
			merged[name] = address
		}
	}
	return merged, nil
}
