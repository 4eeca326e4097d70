package cloudlist

import (
	"encoding/json"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
)

// This file holds what is known of particular types and takes more than one object to tell. The rest is in package known.

// relations say which objects nobody would adopt.
var relations = []struct {
	resourceType, reason string
	applies              func(subject) bool
}{
	{"aws_route_table", known.MadeWithParent, untaggedInHidden("vpc_id", "aws_vpc")}, // the default VPC is never listed
	{"aws_internet_gateway", known.MadeWithParent, untaggedInHidden("vpc_id", "aws_vpc")},
	{"aws_route53_record", known.MadeWithParent, isApexNS},
	{"aws_ebs_volume", known.PartOfParent, within("id", "aws_instance", "root_block_device")},
	{"aws_volume_attachment", known.PartOfParent, within("volume_id", "aws_instance", "root_block_device")},
	{"aws_network_interface", known.PartOfParent, within("id", "aws_instance", "primary_network_interface_id")},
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
	witnesses = map[string][]string{
		"aws_route_table": {"aws_vpc"}, "aws_internet_gateway": {"aws_vpc"}, "aws_ebs_volume": {"aws_instance"},
		"aws_network_interface": {"aws_instance"},
	}
	// byAccount are listed through a filter on their owner.
	byAccount = []string{"aws_vpc"}
	// places has a name here, since many variables are called identity.
	places = identity.Places
)
