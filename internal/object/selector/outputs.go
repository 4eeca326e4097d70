package selector

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/sieve"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Outputs answers arguments of the form output.NAME. It is not safe for concurrent use.
type Outputs struct {
	// Names are those of all the outputs.
	Names     []string
	addresses sieve.Sieve
}

// NewOutputs indexes outputs, whose order the results keep.
func NewOutputs(outputs []statefile.Output) *Outputs {
	x := &Outputs{}
	var addresses []string
	for _, output := range outputs {
		x.Names = append(x.Names, output.Name)
		addresses = append(addresses, "output."+output.Name)
	}
	x.addresses.Add(addresses...)
	return x
}

// Find returns the names of the outputs whose addresses fit a pattern, as Text judges it.
func (x *Outputs) Find(pattern string) (names []string) {
	fits := Fitting(pattern)
	for _, i := range x.addresses.Holding(slices.DeleteFunc(literals(pattern), mayStandForOtherBytes)...) {
		if fits(x.addresses.Texts()[i]) {
			names = append(names, x.Names[i])
		}
	}
	return names
}
