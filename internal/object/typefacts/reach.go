package typefacts

import (
	"slices"
	"strings"
)

// perServer are the providers that talk to one server, cluster or machine, which their objects do not name.
var perServer = []string{
	"argocd", "consul", "docker", "elasticsearch", "elasticstack", "flux", "grafana", "helm", "kafka", "keycloak", "kubectl", "kubernetes",
	"local", "mssql", "mysql", "nomad", "opensearch", "postgresql", "rabbitmq", "redshift", "snowflake", "vault",
}

// IsPerServer reports a type whose IDs are names that any other server may have too.
func IsPerServer(resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	return slices.Contains(perServer, provider)
}

var spanningRegions = []string{"aws_cloudfront_", "aws_iam_", "aws_organizations_", "aws_route53_", "aws_s3_"}

// SpansRegions reports a type whose IDs mean the same in every region.
func SpansRegions(resourceType string) bool {
	return slices.ContainsFunc(spanningRegions, func(prefix string) bool { return strings.HasPrefix(resourceType, prefix) })
}
