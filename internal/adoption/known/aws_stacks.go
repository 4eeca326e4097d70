package known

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
