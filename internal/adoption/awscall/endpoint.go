package awscall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
)

// endpoint is where an API's requests go, and the region that they are signed for.
type endpoint struct {
	url, region string
	// isCustom means that the user chose it.
	isCustom bool
}

var standardRegion = lazy.Regexp(`^((us|eu|ap|sa|ca|me|af|il|mx)|(us-gov)|(cn))-[a-z]+-\d+$`)

func partitionOf(region string) (string, error) {
	parts := standardRegion().FindStringSubmatch(region)
	switch {
	case parts == nil:
		return "", fmt.Errorf("tfsurgeon does not know the endpoints of region %q", region)
	case parts[2] != "":
		return "aws", nil
	}
	return "aws-" + parts[1], nil
}

// resolveAll finds the endpoint of every API, in the provider's order: its block, its variables, the profile, and AWS's own.
func (b *block) resolveAll(ctx context.Context, cfg aws.Config, partition, region string) (map[string]endpoint, error) {
	profile := profileOf(cfg)
	usesFIPS := b.isOn("use_fips_endpoint", profile.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled)
	usesDualStack := b.isOn("use_dualstack_endpoint", profile.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled)
	if usesDualStack {
		return nil, errors.New("tfsurgeon does not know the endpoints for use_dualstack_endpoint")
	}
	realm := known.Realm(partition)
	if usesFIPS {
		realm += " fips"
	}
	endpoints := map[string]endpoint{}
	for name, api := range known.APIs() {
		host, isKnown := api.HostIn(realm)
		if !isKnown {
			return nil, fmt.Errorf("tfsurgeon does not know the FIPS endpoints of region %q", region)
		}
		standard := "https://" + cmp.Or(host.NameIn[region], strings.ReplaceAll(host.Name, "{region}", region))
		custom := cmp.Or(b.namedEndpoint(api.ID, api.Settings...), b.sharedEndpoint(ctx, api.ID, profile))
		address, err := awsaccess.ParseEndpoint(name, cmp.Or(custom, standard))
		if err != nil {
			return nil, err
		}
		endpoints[name] = endpoint{address, cmp.Or(host.Region, region), custom != ""}
	}
	return endpoints, nil
}

// CanReach reports whether a region is in the client's partition.
func (c *Client) CanReach(region string) bool {
	partition, _ := partitionOf(region) // An unknown region is in none.
	return partition == c.Partition
}

// IsOutOfBounds reports an API that would be asked at AWS itself, although the block keeps away from it: it avoids STS, and has endpoints of its own.
func (c *Client) IsOutOfBounds(api string) bool {
	return c.staysOffAWS && !c.endpoints[api].isCustom
}

func profileOf(cfg aws.Config) config.SharedConfig {
	for _, source := range cfg.ConfigSources {
		if profile, isProfile := source.(config.SharedConfig); isProfile {
			return profile
		}
	}
	return config.SharedConfig{}
}

// isOn reads a switch as the provider does, to which false in the block means unset.
func (b *block) isOn(setting string, inProfile bool) bool {
	variable := b.settings.Getenv("AWS_" + strings.ToUpper(setting))
	if b.settings.Bool(setting, false) {
		return true
	}
	if variable != "" {
		return strings.EqualFold(variable, "true")
	}
	return inProfile
}

// withOlderVariables are the services for which the provider reads variables of its own.
var withOlderVariables = []string{"IAM", "STS"}

// namedEndpoint is one that the provider itself reads, or "".
func (b *block) namedEndpoint(id string, settings ...string) string {
	for _, setting := range settings {
		if b.endpoints[setting] != "" {
			return b.endpoints[setting]
		}
	}
	if slices.Contains(withOlderVariables, id) {
		return b.settings.Getenv(endpointVariable(id), "TF_AWS_"+id+"_ENDPOINT", "AWS_"+id+"_ENDPOINT")
	}
	return ""
}

// sharedEndpoint is one that the provider's SDK reads, or "".
func (b *block) sharedEndpoint(ctx context.Context, id string, profile config.SharedConfig) string {
	isIgnored := b.isOn("ignore_configured_endpoint_urls", aws.ToBool(profile.IgnoreConfiguredEndpoints))
	if isIgnored {
		return ""
	}
	ofService, _, _ := profile.GetServiceBaseEndpoint(ctx, id) // It only looks into a map.
	return cmp.Or(b.settings.Getenv(endpointVariable(id), "AWS_ENDPOINT_URL"), ofService, profile.BaseEndpoint)
}

func endpointVariable(id string) string {
	return "AWS_ENDPOINT_URL_" + strings.ToUpper(strings.ReplaceAll(id, " ", "_"))
}
