package cloudlist

import (
	"encoding/json"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
)

// This file holds what is known of particular providers and that no schema tells.

const (
	madeWithParent = "made by the cloud along with its parent"
	madeByService  = "managed by the cloud's own services"
	onlyDefaults   = "only states defaults"
	partOfParent   = "part of its parent's configuration"
)

// rules say which objects nobody would adopt. A type may end in *.
var rules = []struct {
	types, reason string
	applies       func(subject) bool
}{
	{"aws_security_group", madeWithParent, matches("name", `^default$`)},
	{"aws_db_subnet_group", madeWithParent, matches("name", `^default(-vpc-\w+)?$`)},
	{"aws_route_table", madeWithParent, untaggedInHidden("vpc_id", "aws_vpc")}, // the default VPC is never listed
	{"aws_internet_gateway", madeWithParent, untaggedInHidden("vpc_id", "aws_vpc")},
	{"aws_route_table_association", madeWithParent, func(s subject) bool { return s.values.text("subnet_id")+s.values.text("gateway_id") == "" }},
	{"aws_route", madeWithParent, matches("gateway_id", `^local$`)},
	{"aws_route53_record", madeWithParent, matches("type", `^SOA$`)},
	{"aws_route53_record", madeWithParent, isApexNS},
	{"aws_lb_listener_rule", madeWithParent, matches("priority", `^99999$`)},
	{"aws_api_gateway_resource", madeWithParent, matches("path", `^/$`)},

	{"aws_kms_alias", madeByService, matches("name", `^alias/aws/`)},
	{"aws_kms_key", madeByService, matches("description", `^Default (master )?key that protects my `)},
	{"aws_iam_role", madeByService, matches("path", `^/aws-(service-role|reserved)/`)},
	{"aws_iam_role_policy*", madeByService, matches("role", `^AWS(ServiceRoleFor|ReservedSSO_)`)},
	{"aws_*", madeByService, matches("arn", `^arn:[^:]+:(iam::aws:|ssm:[^:]*::)`)},
	{"aws_route53_resolver_rule*", madeByService, matches("id", `^rslvr-autodefined-`)},

	{"aws_s3_bucket_versioning", onlyDefaults, matches("versioning_configuration", `"status":"Disabled"`)},
	{"aws_s3_bucket_acl", onlyDefaults, func(s subject) bool {
		return strings.Count(string(s.values["access_control_policy"]), `"permission":`) <= 1
	}},
	{"aws_s3_bucket_ownership_controls", onlyDefaults, matches("rule", `"BucketOwnerEnforced"`)},
	{"aws_s3_bucket_server_side_encryption_configuration", onlyDefaults, matches("rule", `"sse_algorithm":"AES256"`)},
	{"aws_sns_topic_policy", partOfParent, always},
	{"aws_sqs_queue_policy", partOfParent, always},
	{"aws_route", partOfParent, always},
	{"aws_route53_zone_association", partOfParent, always},
	{"aws_dynamodb_global_secondary_index", partOfParent, always},
	{"aws_vpc_security_group_*", partOfParent, always},
	{"aws_ebs_volume", partOfParent, within("id", "aws_instance", "root_block_device")},
	{"aws_volume_attachment", partOfParent, within("volume_id", "aws_instance", "root_block_device")},
	{"aws_s3_directory_bucket", "another type's object", not(matches("bucket", `--x-s3$`))},
}

func isApexNS(s subject) bool {
	zone := s.values.text("zone_id")
	name := strings.TrimSuffix(s.values.text("name"), ".")
	for _, o := range s.owners.w.objects[kind{s.Provider, "aws_route53_zone"}] {
		if s.values.text("type") == "NS" && fields(o.Identity).text("zone_id") == zone {
			return strings.TrimSuffix(fieldsOf(o.Values).text("name"), ".") == name
		}
	}
	return false
}

// respell drops the final dot that a record's name is listed with, and that configurations and states lack.
func respell(resourceType string, f fields) fields {
	if name, dotted := strings.CutSuffix(f.text("name"), "."); dotted && resourceType == "aws_route53_record" {
		f["name"], _ = json.Marshal(name) // A string always encodes.
	}
	return f
}

var (
	// witnesses are the types that must be listed to tell a type's defaults.
	witnesses = map[string][]string{"aws_route_table": {"aws_vpc"}, "aws_internet_gateway": {"aws_vpc"}, "aws_ebs_volume": {"aws_instance"}}
	// contents are data rather than infrastructure, and can run to millions.
	contents = []string{"aws_s3_object"}
	// byAccount are listed through a filter on their owner.
	byAccount = []string{"aws_vpc"}
	// places has a name here, since many variables are called identity.
	places = identity.Places
	// synonyms turn a type into the one that its objects are listed as.
	synonyms = strings.NewReplacer("aws_alb", "aws_lb", "aws_default_", "aws_")
)
