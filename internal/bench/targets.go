//go:build unix

package main

import "fmt"

// target is a limit on one case: on its CPU time as a multiple of another's or,
// with no other, on its memory as a multiple of the file's size plus memoryAllowance.
type target struct {
	name, against string
	factor        float64
}

const memoryAllowance = 50 // MB

func (t target) report(results map[string]measurement, fileMegabytes float64) {
	own, measured := results[t.name]
	other, compared := results[t.against]
	switch {
	case measured && t.against == "":
		printTarget(t.name+": peak MB", "%.0f", own.megabytes, t.factor*fileMegabytes+memoryAllowance)
	case measured && compared:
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
