//go:build unix

// Command bench measures tfsurgeon beside its peers, and prints Markdown tables. Run it with `make bench`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

func main() {
	sizes := flag.String("sizes", "10000,100000", "numbers of instances")
	runs := flag.Int("runs", 5, "runs of each of our commands; the median is reported")
	only := flag.String("only", "", "run only the cases whose names match this regular expression")
	flag.Parse()
	if err := run(*sizes, *runs, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(sizes string, runs int, only string) error {
	filter, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	for size := range strings.SplitSeq(sizes, ",") {
		instances, err := strconv.Atoi(size)
		if err != nil {
			return err
		}
		bench, err := newWorkbench(instances)
		if err != nil {
			return err
		}
		if err := errors.Join(bench.report(filter, runs), os.RemoveAll(bench.dir)); err != nil {
			return err
		}
	}
	return nil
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
	fmt.Printf("\n| Target | Measured | Limit | |\n|---|--:|--:|---|\n")
	for _, t := range targets {
		t.report(results, w.megabytes)
	}
	return nil
}
