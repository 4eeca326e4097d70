package cloudlist

import "testing"

func TestAChildOfAStacksObjectIsToldFromOneThatRefersToIt(t *testing.T) {
	t.Parallel()
	const group = "sg-0123456789abcdef0"
	const network = "vpc-0123456789abcdef0"
	const table = "rtb-0123456789abcdef0"
	resources := stackResources{
		group: {"AWS::EC2::SecurityGroup"}, network: {"AWS::EC2::VPC"}, table: {"AWS::EC2::RouteTable"},
		"app": {"AWS::IAM::Role"}, "job": {"AWS::Lambda::Function"},
	}
	for _, test := range []struct {
		resourceType, attribute, value string
		parents                        map[string]string
		want                           bool
	}{
		{"aws_vpc_security_group_ingress_rule", "security_group_id", group, nil, true},
		{"aws_iam_role_policy", "role", "app", nil, true},
		{"aws_route", "route_table_id", table, map[string]string{"route_table_id": "aws_route_table"}, true},
		{"aws_lambda_alias", "function_name", "job", map[string]string{"aws_lambda_function": "aws_lambda_function"}, true},
		{"aws_vpc_security_group_ingress_rule", "referenced_security_group_id", group, nil, false},
		{"aws_vpc_endpoint", "vpc_id", network, nil, false},
		{"aws_iam_user_policy", "user", "app", nil, false},
	} {
		o := Object{Type: test.resourceType, Values: []byte(`{"` + test.attribute + `":"` + test.value + `"}`)}
		if got := resources.holdParent(o, test.parents); got != test.want {
			t.Errorf("%s with %s: got %t", o.Type, o.Values, got)
		}
	}
}
