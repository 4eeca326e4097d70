//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Limits on the shapes.
const (
	larger     = 10 // times the size
	mostGrowth = 12 // times the CPU time, at that size
)

// growth is one case on one shape, at the two sizes.
type growth struct {
	name         string
	small, large float64 // CPU seconds
}

func (g growth) factor() float64 { return g.large / g.small }

// reportShapes prints a row for each shape, and a target for each case that grows too fast.
// The filter is matched against names such as "shape outputs: rm, many".
func reportShapes(filter *regexp.Regexp, runs int) error {
	var rows []string
	var all []growth
	var failures []error
	for _, s := range shapes {
		results, megabytes, err := s.measure(filter, runs)
		failures = append(failures, err)
		if len(results) == 0 {
			continue
		}
		steepest := slices.MaxFunc(results, byFactor)
		slowest := slices.MaxFunc(results, func(a, b growth) int { return cmp.Compare(a.large, b.large) })
		rows = append(rows, fmt.Sprintf("| %s | %d | %.1f | %s | %.1f | %s | %.2f |\n",
			s.name, larger*s.size, megabytes, steepest.name, steepest.factor(), slowest.name, slowest.large))
		for _, result := range results {
			result.name = s.name + ": " + result.name
			all = append(all, result)
		}
	}
	if len(all) == 0 {
		return errors.Join(failures...)
	}
	fmt.Print("\n### Shapes\n\n| Shape | Size | MB | Steepest | Growth | Slowest | CPU s |\n|---|--:|--:|---|--:|---|--:|\n")
	fmt.Print(strings.Join(rows, ""), targetsHeading)
	printTarget(fmt.Sprintf("the steepest of %d cases: growth", len(all)), "%.1f", slices.MaxFunc(all, byFactor).factor(), mostGrowth)
	for _, result := range all {
		if result.factor() > mostGrowth {
			printTarget(result.name+": growth", "%.1f", result.factor(), mostGrowth)
		}
	}
	return errors.Join(failures...)
}

func byFactor(a, b growth) int { return cmp.Compare(a.factor(), b.factor()) }

// measure goes on after a case that fails. The size in megabytes is the larger one.
func (s shape) measure(filter *regexp.Regexp, runs int) (results []growth, megabytes float64, err error) {
	small, err := newEmptyWorkbench()
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(small.dir)
	smallCases, err := s.prepare(small, s.size)
	if err != nil {
		return nil, 0, err
	}
	fullName := func(c benchCase) string { return "shape " + s.name + ": " + c.name }
	wanted := func(c benchCase) bool { return filter.MatchString(fullName(c)) }
	if !slices.ContainsFunc(smallCases, wanted) {
		return nil, 0, nil
	}
	large, err := newEmptyWorkbench()
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(large.dir)
	largeCases, err := s.prepare(large, larger*s.size)
	if err != nil {
		return nil, 0, err
	}

	var failures []error
	for i, c := range smallCases {
		if !wanted(c) {
			continue
		}
		// One size follows the other at once, since a machine's speed drifts.
		first, firstErr := small.measure(c, runs)
		second, secondErr := large.measure(largeCases[i], runs)
		if err := cmp.Or(firstErr, secondErr); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", fullName(c), err)
			failures = append(failures, fmt.Errorf("%s failed", fullName(c)))
			continue
		}
		result := growth{c.name, first.cpu, second.cpu}
		fmt.Fprintf(os.Stderr, "%s\t%.3f\t%.3f\t%.1f\n", fullName(c), result.small, result.large, result.factor())
		results = append(results, result)
	}
	return results, large.megabytes, errors.Join(failures...)
}

// prepare writes the two versions of a sample, and returns the cases for it.
func (s shape) prepare(w *workbench, size int) ([]benchCase, error) {
	later := newSample(size, true)
	s.build(later)
	if err := later.write(filepath.Join(w.dir, "later")); err != nil {
		return nil, err
	}
	original := newSample(size, false)
	s.build(original)
	if err := original.write(w.original()); err != nil {
		return nil, err
	}
	return shapeCases(original), w.weigh()
}

// besideLongStrings compares a small edit with Terraform's, in a state that is nearly all strings of 5 MB.
var besideLongStrings = suite{
	title: "Beside long strings",
	generate: func(_ *workbench, path string) error {
		s := newSample(5000, false)
		longStrings(s)
		return s.write(path)
	},
	cases: []benchCase{
		{name: "rm", command: surgery("rm", "aws_thing."+numbered(0))},
		{name: "rm, a small object", command: surgery("rm", anchor)},
		{name: "terraform state rm", command: []string{"terraform", "state", "rm", anchor}},
	},
	anySize: true,
	targets: []target{{"rm", "terraform state rm", 1.0 / 4}, {"rm, a small object", "terraform state rm", 1.0 / 4}},
}
