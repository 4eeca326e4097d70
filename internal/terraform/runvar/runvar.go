// Package runvar describes the input variables that a remote workspace gives to its runs.
package runvar

import "context"

// Rank says which of the user's own values a variable overrides. Each rank overrides all that the one before it does.
type Rank int

// The ranks, in rising order.
const (
	// OverDefault is a TF_VAR_* in the workspace's environment.
	OverDefault Rank = iota
	// OverFiles overrides terraform.tfvars and *.auto.tfvars.
	OverFiles
	// OverEnvironment overrides the user's own TF_VAR_*.
	OverEnvironment
	// OverArguments overrides -var and -var-file.
	OverArguments
)

// Variable is the value that wins among the workspace's own and those of its variable sets.
type Variable struct {
	Value string
	// HCL means that Value is an expression, and not a string.
	HCL bool
	// Sensitive means that the server keeps Value to itself.
	Sensitive bool
	Rank      Rank
}

// Set is what a workspace gives to its runs.
type Set struct {
	ByName map[string]Variable
	// Incomplete means that the runs may get any other value too.
	Incomplete bool
}

// Source is a store whose server also runs the plans.
type Source interface {
	RunVariables(ctx context.Context) (Set, error)
}
