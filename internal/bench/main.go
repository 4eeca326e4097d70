//go:build unix

// Command bench measures tfsurgeon beside its peers, and prints Markdown tables. Run it with `make bench`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func main() {
	sizes := flag.String("sizes", "10000,100000", "numbers of instances")
	runs := flag.Int("runs", 5, "runs of each of our commands; the median is reported")
	only := flag.String("only", "", "run only the cases whose names match this regular expression")
	objects := flag.Int("objects", 1000, "number of objects in the case named adopt")
	flag.Parse()
	if err := run(*sizes, *runs, *objects, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(sizes string, runs, objects int, only string) error {
	filter, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	for size := range strings.SplitSeq(sizes, ",") {
		if !anyCase(filter) && !filter.MatchString("tui") {
			break
		}
		instances, err := strconv.Atoi(size)
		if err != nil {
			return err
		}
		bench, err := newWorkbench(instances)
		if err != nil {
			return err
		}
		if anyCase(filter) {
			err = bench.report(filter, runs)
		}
		if err == nil && filter.MatchString("tui") {
			err = bench.reportTUI(runs)
		}
		if err := errors.Join(err, os.RemoveAll(bench.dir)); err != nil {
			return err
		}
	}
	if filter.MatchString("adopt") {
		return benchAdoption(objects)
	}
	return nil
}

func anyCase(filter *regexp.Regexp) bool {
	return slices.ContainsFunc(cases, func(c benchCase) bool { return filter.MatchString(c.name) })
}

func (w *workbench) report(filter *regexp.Regexp, runs int) error {
	fmt.Printf("\n### %d instances, %.0f MB\n\n| Command | CPU s | Wall s | Peak MB |\n|---|--:|--:|--:|\n", w.instances, w.megabytes)
	results := map[string]measurement{}
	for _, c := range cases {
		if !filter.MatchString(c.name) {
			continue
		}
		m, err := w.measure(c, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		results[c.name] = m
		fmt.Printf("| %s | %.3f | %.3f | %.0f |\n", c.name, m.cpu, m.wall, m.megabytes)
	}
	fmt.Print(targetsHeading)
	for _, t := range targets {
		t.report(results, w.megabytes)
	}
	return nil
}
