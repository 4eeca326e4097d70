package typefacts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

var versionSuffix = lazy.Regexp(`_v\d+((alpha|beta)\d+)?$`)

// Family is the same for types that stand for the same objects, such as a deprecated one and its successor.
func Family(resourceType string) string {
	switch resourceType {
	case "null_resource":
		return "terraform_data"
	case "random_string":
		return "random_password"
	case "kubernetes_daemonset":
		return "kubernetes_daemon_set"
	case "aws_s3_bucket_object":
		return "aws_s3_object"
	}
	if rest, isALB := strings.CutPrefix(resourceType, "aws_alb"); isALB {
		return "aws_lb" + rest
	}
	if !strings.Contains(resourceType, "_v") {
		return resourceType
	}
	return versionSuffix().ReplaceAllString(resourceType, "")
}

// GeneralTypes maps a type to the one that can manage all its objects too. It must not be changed.
var GeneralTypes = map[string]string{
	"aws_s3_bucket_object":            "aws_s3_object",
	"aws_alb":                         "aws_lb",
	"aws_alb_listener":                "aws_lb_listener",
	"aws_alb_listener_rule":           "aws_lb_listener_rule",
	"aws_alb_target_group":            "aws_lb_target_group",
	"aws_alb_target_group_attachment": "aws_lb_target_group_attachment",
	"aws_default_vpc":                 "aws_vpc",
	"aws_default_subnet":              "aws_subnet",
	"aws_default_route_table":         "aws_route_table",
	"aws_default_security_group":      "aws_security_group",
	"aws_default_network_acl":         "aws_network_acl",
	"aws_default_vpc_dhcp_options":    "aws_vpc_dhcp_options",
	"aws_elasticsearch_domain":        "aws_opensearch_domain",
}

// twins are sets of types that manage the same objects, under the same IDs.
var twins = [][]string{
	{"aws_ses_domain_identity", "aws_ses_email_identity", "aws_sesv2_email_identity"},
	{"aws_ses_configuration_set", "aws_sesv2_configuration_set"},
	{"aws_api_gateway_domain_name", "aws_apigatewayv2_domain_name"},
	{"aws_dms_endpoint", "aws_dms_s3_endpoint"},
}

// WithTwins returns a type and the others that can manage its objects.
func WithTwins(resourceType string) []string {
	for _, set := range twins {
		if slices.Contains(set, resourceType) {
			return set
		}
	}
	return []string{resourceType}
}

// Kind is the same for types that can hold one object. It is wider than Family: every default VPC is a VPC, but not the reverse.
func Kind(resourceType string) string {
	family := Family(cmp.Or(GeneralTypes[resourceType], WithTwins(resourceType)[0]))
	if family == "kubernetes_default_service_account" {
		return "kubernetes_service_account"
	}
	return family
}

// RenamedArguments maps the arguments of one type to the names that they have in another.
func RenamedArguments(fromType, toType string) map[string]string {
	switch [2]string{fromType, toType} {
	case [2]string{"null_resource", "terraform_data"}:
		return map[string]string{"triggers": "triggers_replace"}
	case [2]string{"terraform_data", "null_resource"}:
		return map[string]string{"triggers_replace": "triggers"}
	}
	return nil
}

// RenamedReadings maps the attributes of one type to those that hold the same value in another.
func RenamedReadings(fromType, toType string) map[string]string {
	if fromType == "random_string" && toType == "random_password" {
		return map[string]string{"id": "result"} // A password's ID is always "none".
	}
	return RenamedArguments(fromType, toType)
}
