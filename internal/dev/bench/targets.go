//go:build unix

package main

import "fmt"

// target is a limit on one case: on its CPU time as a multiple of another's or,
// with no other, on its memory as a multiple of the file's size plus memoryAllowance.
type target struct {
	name, against string
	factor        float64
}

const (
	memoryAllowance = 50 // MB
	// judgedFrom is the size for which limits are stated. Below it, start-up and fixed costs weigh too much.
	judgedFrom = 100000
	// smaller, as a target's against, is the same case at the size before.
	smaller = "the size before"
	// inMilliseconds, as a target's against, makes its factor a limit on the CPU time itself.
	inMilliseconds = "ms"
)

// linear limits the growth of the CPU time per instance. Quadratic work gives 10 for ten times the size.
func linear(name string) target { return target{name, smaller, 1.5} }

// report judges the last of columns.
func (t target) report(columns []column, anySize bool) {
	last := columns[len(columns)-1]
	own, measured := last.results[t.name]
	other, compared := last.results[t.against]
	switch {
	case !measured:
	case t.against == smaller && len(columns) > 1:
		before := columns[len(columns)-2]
		growth := own.cpu / before.results[t.name].cpu * float64(before.instances) / float64(last.instances)
		printTarget(fmt.Sprintf("%s: CPU per instance, %d ÷ %d", t.name, last.instances, before.instances), "%.2f", growth, t.factor)
	case t.against == inMilliseconds:
		printTarget(t.name+": CPU ms", "%.0f", 1000*own.cpu, t.factor)
	case last.instances < judgedFrom && !anySize:
	case t.against == "":
		printTarget(t.name+": peak MB", "%.0f", own.megabytes, t.factor*last.megabytes+memoryAllowance)
	case compared:
		printTarget(t.name+" ÷ "+t.against+": CPU", "%.3f", own.cpu/other.cpu, t.factor)
	}
}

const targetsHeading = "\n| Target | Measured | Limit | |\n|---|--:|--:|---|\n"

func printTarget(what, format string, got, limit float64) {
	verdict := "met"
	if got > limit {
		verdict = "MISSED"
	}
	fmt.Printf("| %s | "+format+" | "+format+" | %s |\n", what, got, limit, verdict)
}
