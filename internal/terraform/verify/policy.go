package verify

import "fmt"

// Policy says how good a candidate's plan must be. A *Policy is a flag value.
type Policy string

// The policies.
const (
	Clean   Policy = "clean"    // the plan changes nothing
	NoWorse Policy = "no-worse" // the plan adds nothing to the plan before
	Off     Policy = "off"      // nothing is planned
)

// ParsePolicy reads a policy's name.
func ParsePolicy(name string) (Policy, error) {
	switch p := Policy(name); p {
	case Clean, NoWorse, Off:
		return p, nil
	}
	return "", fmt.Errorf("%q is not a verification policy: use clean, no-worse or off", name)
}

// Set is ParsePolicy for a flag.
func (p *Policy) Set(name string) (err error) {
	*p, err = ParsePolicy(name)
	return err
}

func (p Policy) String() string { return string(p) }

// Type names the flag's value in help.
func (Policy) Type() string { return "POLICY" }
