package known

import "strings"

// IsGlobal reports an object that belongs to no region, so that a stack in any may own it. Its ARN may be "".
func IsGlobal(resourceType, arn string) bool {
	parts := strings.Split(arn, ":")
	if len(parts) > 3 {
		// A bucket's ARN names no region, although it is in one.
		return parts[3] == "" && parts[2] != "s3"
	}
	services := []string{"aws_iam_*", "aws_cloudfront_*", "aws_organizations_*", "aws_route53_record", "aws_route53_zone*"}
	return Fits(services, resourceType)
}

// Stacks is the call that names the CloudFormation stacks of a region, nested ones included.
func Stacks() *Route {
	stacks := ask("", "cloudformation DescribeStacks", byNextToken, "Stacks.member").only("StackStatus", `!^DELETE_COMPLETE$`)
	return &stacks.route
}

// StackResources is the call that names what its parent, an item of Stacks, owns.
// A custom resource is left out, since it may give the ID of any object as its own.
func StackResources() *Route {
	resources := ask("", "cloudformation ListStackResources", byNextToken, "StackResourceSummaries.member").
		with("StackName", "{parent.StackName}").
		only("ResourceStatus", `!^DELETE_(COMPLETE|SKIPPED)$`).only("ResourceType", `!^Custom::|::CustomResource$`)
	return &resources.route
}
