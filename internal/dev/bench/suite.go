//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// suite is some cases on one shape of state.
type suite struct {
	title    string
	generate func(w *workbench, path string) error
	cases    []benchCase
	targets  []target
	// anySize judges the targets however few instances there are.
	anySize bool
}

// column is a suite's results at one size.
type column struct {
	instances int
	megabytes float64
	results   map[string]measurement
}

// report prints one table of figures and one of targets, with a column for each size.
func (s suite) report(sizes []int, filter *regexp.Regexp, runs int) error {
	s.cases = slices.DeleteFunc(slices.Clone(s.cases), func(c benchCase) bool { return !filter.MatchString(c.name) })
	if len(s.cases) == 0 || len(sizes) == 0 {
		return nil
	}
	var columns []column
	for _, instances := range sizes {
		err := s.withState(instances, func(w *workbench) (err error) {
			results := map[string]measurement{}
			for _, c := range s.cases {
				fmt.Fprintf(os.Stderr, "%s, %d instances: %s\n", s.title, instances, c.name)
				if results[c.name], err = w.measure(c, runs); err != nil {
					return fmt.Errorf("%s: %w", c.name, err)
				}
			}
			columns = append(columns, column{instances, w.megabytes, results})
			return nil
		})
		if err != nil {
			return err
		}
	}
	fmt.Printf("\n### %s\n\n| Command |", s.title)
	for _, at := range columns {
		fmt.Printf(" CPU s, %d (%.0f MB) | Peak MB |", at.instances, at.megabytes)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|--:|", len(columns)))
	for _, c := range s.cases {
		fmt.Printf("| %s |", c.name)
		for _, at := range columns {
			fmt.Printf(" %.3f | %.0f |", at.results[c.name].cpu, at.results[c.name].megabytes)
		}
		fmt.Println()
	}
	fmt.Print(targetsHeading)
	for _, t := range s.targets {
		t.report(columns, s.anySize)
	}
	return nil
}

func (s suite) withState(instances int, use func(*workbench) error) (err error) {
	w, err := newEmptyWorkbench()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.dir)) }()
	w.instances = instances
	if err := s.generate(w, w.original()); err != nil {
		return fmt.Errorf("generating the state: %w", err)
	}
	if err := w.weigh(); err != nil {
		return err
	}
	return use(w)
}
